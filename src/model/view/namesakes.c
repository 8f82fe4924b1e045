#include "model/view/namesakes.h"

#include "base/demangle.h"
#include "base/hash.h"

// What namesakes can differ in. The later ones change more often from build to build.
enum trait { MODULE, FILE_NAME, LINE, TRAIT_COUNT };

// The linker makes one function of all that have such a name, wherever they are declared.
static bool is_linked_by_name(struct mp_str name)
{
	return mp_is_mangled(name) && !mp_str_starts(name, "_ZL") && !mp_str_find(name, "_GLOBAL__N");
}

static uint64_t trait_of(const struct mp_function *function, enum trait trait)
{
	if (trait != MODULE && is_linked_by_name(function->name))
		return 0;
	struct mp_str text = trait == MODULE ? function->module : mp_base_name(function->file);
	return trait == LINE ? function->line : mp_hash_bytes(text.data, text.size);
}

struct mp_error *mp_add_namesake(struct mp_names *functions, const struct mp_function *function, uint64_t *key)
{
	*key = mp_hash_bytes(function->name.data, function->name.size);
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
		*key = mp_hash_pair(*key, trait_of(function, trait));
	return mp_names_add(functions, *key, function);
}

// Where the functions of one GUID differ in the trait, it becomes a part of their GUIDs.
static struct mp_error *part_by(const struct mp_names *functions, enum trait trait, mp_u64_vec *guids)
{
	MP_AUTO(mp_keys) seen = {0}, shared = {0};
	MP_AUTO_FREE mp_u64_vec first_traits = {0}; // beside `seen`
	for (size_t i = 0; i < guids->count; i++) {
		uint64_t own = trait_of(&functions->functions.items[i], trait);
		uint32_t number;
		MP_TRY(mp_keys_add(&seen, guids->items[i], &number));
		if (number == first_traits.count)
			MP_TRY(MP_PUSH(&first_traits, own));
		else if (first_traits.items[number] != own)
			MP_TRY(mp_keys_add(&shared, guids->items[i], NULL));
	}
	for (size_t i = 0; i < guids->count; i++)
		if (mp_keys_find(&shared, guids->items[i]) != MP_NO_ID)
			guids->items[i] = mp_hash_pair(guids->items[i], trait_of(&functions->functions.items[i], trait));
	return NULL;
}

struct mp_error *mp_settle_namesakes(const struct mp_names *functions, struct mp_stacks *frames, struct mp_names *names)
{
	MP_AUTO_FREE mp_u64_vec guids = {0};
	MP_EACH(function, &functions->functions)
		MP_TRY(MP_PUSH(&guids, mp_guid(function->name)));
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
		MP_TRY(part_by(functions, trait, &guids));
	for (size_t i = 0; i < guids.count; i++)
		MP_TRY(mp_names_add(names, guids.items[i], &functions->functions.items[i]));
	MP_EACH(frame, &frames->frames)
		frame->function = guids.items[mp_keys_find(&functions->guids, frame->function)];
	return NULL;
}
