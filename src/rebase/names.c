#include "rebase/names.h"

// The profile keeps its names for the modules, whatever the new files are called, since its lost frames go by those.
struct modules {
	struct mp_keys binaries;
	MP_VEC(struct mp_str) names; // beside those
};

static void modules_deinit(struct modules *modules)
{
	mp_keys_deinit(&modules->binaries);
	MP_VEC_FREE(&modules->names);
}

static struct mp_error *find_module(struct modules *modules, const struct mp_binary *binary, struct mp_str *name)
{
	uint32_t number;
	MP_TRY(mp_keys_add(&modules->binaries, (uintptr_t)binary, &number));
	if (number == modules->names.count)
		MP_TRY(MP_PUSH(&modules->names, *name));
	*name = modules->names.items[number];
	return NULL;
}

static struct mp_error *take_name(struct mp_names *names, struct modules *modules, const struct mp_inventory *build,
								  uint32_t function, struct mp_str old_module)
{
	struct mp_function now = mp_inventory_name(build, function);
	struct mp_str module = old_module.size ? old_module : now.module;
	if (!now.name.size || !mp_has_frames(&build->functions.items[function]))
		return NULL;
	MP_TRY(find_module(modules, build->functions.items[function].binary, &module));
	now.module = old_module.size ? old_module : module;
	return mp_names_replace(names, build->guids.list.items[function], &now);
}

struct mp_error *mp_carry_names(struct mp_names *names, const struct mp_stack_carrier *carrier, bool has_changed)
{
	const struct mp_view *view = carrier->frames.view;
	const struct mp_pairing *pairing = &carrier->frames.states->pairing;
	MP_AUTO(modules) modules = {0};
	MP_AUTO(mp_strings) given = {0};
	// The user's functions come first, since the library's may be in any module.
	for (unsigned takes_own = 2; takes_own-- > 0;) {
		for (mp_frame_id id = 0; id < carrier->frames.list.count; id++) {
			const struct mp_carried_frame *frame = &carrier->frames.list.items[id];
			uint32_t partner = pairing->partners.items[view->frame_functions.items[id]];
			if (partner == MP_NO_ID || frame->is_unjudged || frame->is_own != takes_own)
				continue;
			MP_TRY(take_name(names, &modules, pairing->after, partner, mp_frame_label(view, id)->module));
			MP_TRY(mp_strings_add(&given, mp_frame_label(view, id)->module, &(mp_string_id){0}));
		}
	}
	MP_EACH(step, &carrier->legs.finder.steps)
		if (!pairing->is_taken.items[step->function])
			MP_TRY(take_name(names, &modules, pairing->after, step->function, mp_str("")));
	MP_EACH(module, &names->modules)
		if (has_changed && mp_strings_find(&given, module->name) != MP_NO_ID)
			module->build_id = mp_str("");
	return NULL;
}
