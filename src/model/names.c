#include "model/names.h"

#include "base/hash.h"
#include "base/paths.h"

static struct mp_str cut_last_suffix(struct mp_str name, const char *marker)
{
	const char *last_dot = name.size ? memrchr(name.data, '.', name.size) : NULL;
	struct mp_str head = {name.data, last_dot ? (size_t)(last_dot + 1 - name.data) : 0};
	return mp_str_ends(head, marker) ? (struct mp_str){name.data, head.size - strlen(marker)} : name;
}

struct mp_str mp_shorten_function_name(struct mp_str name)
{
	return cut_last_suffix(cut_last_suffix(name, ".llvm."), ".part.");
}

uint64_t mp_guid(struct mp_str name)
{
	return mp_md5_64(name.data, name.size);
}

uint64_t mp_heap_guid(struct mp_str name)
{
	return mp_guid(mp_shorten_function_name(name));
}

static int known_fields(const struct mp_function *function)
{
	return 4 * (function->name.size > 0) + (function->module.size > 0) + (function->file.size > 0) +
		   (function->line > 0);
}

// A total order, so that merging gives one result in any order.
static bool is_better(const struct mp_function *a, const struct mp_function *b)
{
	int order = known_fields(b) - known_fields(a);
	order = order ? order : mp_str_compare(a->name, b->name);
	order = order ? order : mp_str_compare(a->module, b->module);
	order = order ? order : mp_str_compare(a->file, b->file);
	return order ? order < 0 : a->line < b->line;
}

static struct mp_error *keep_text(struct mp_names *names, struct mp_str *text, mp_string_id *id)
{
	MP_TRY(mp_strings_add(&names->strings, *text, id));
	*text = mp_strings_get(&names->strings, *id);
	return NULL;
}

static struct mp_error *add_function(struct mp_names *names, uint64_t guid, const struct mp_function *function)
{
	const struct mp_function *known = mp_names_find(names, guid);
	if (known && !is_better(function, known))
		return NULL;

	struct mp_function kept = *function;
	uint32_t id;
	MP_TRY(keep_text(names, &kept.name, &id));
	MP_TRY(keep_text(names, &kept.module, &id));
	MP_TRY(keep_text(names, &kept.file, &id));
	MP_TRY(MP_RESERVE(&names->functions, names->functions.count + 1));
	MP_TRY(mp_keys_add(&names->guids, guid, &id));
	names->functions.count = names->guids.list.count;
	names->functions.items[id] = kept;
	return NULL;
}

struct mp_error *mp_names_add(struct mp_names *names, uint64_t guid, const struct mp_function *function)
{
	size_t home = function->file.data ? mp_home_length(function->file) : 0;
	if (!home)
		return add_function(names, guid, function);
	MP_AUTO(mp_buffer) path = {0};
	mp_put_char(&path, '~');
	mp_put_str(&path, mp_str_after(function->file, home));
	MP_TRY(mp_buffer_error(&path));
	struct mp_function anonymous = *function;
	anonymous.file = mp_buffer_str(&path);
	return add_function(names, guid, &anonymous);
}

struct mp_error *mp_names_replace(struct mp_names *names, uint64_t guid, const struct mp_function *function)
{
	uint32_t id = mp_keys_find(&names->guids, guid);
	if (id != MP_NO_ID)
		names->functions.items[id] = (struct mp_function){.name = names->functions.items[id].name};
	return mp_names_add(names, guid, function);
}

struct mp_error *mp_sample_guid(struct mp_names *names, struct mp_str name, uint64_t *guid)
{
	mp_u64_vec *known = &names->guid_of_string;
	mp_string_id id;
	MP_TRY(mp_strings_add(&names->strings, name, &id));
	if (id >= known->count)
		MP_TRY(MP_RESIZE(known, (size_t)id + 1));
	if (!known->items[id]) {
		uint64_t hash = mp_guid(name);
		MP_TRY(mp_names_add(names, hash, &(struct mp_function){.name = name}));
		known->items[id] = hash;
	}
	*guid = known->items[id];
	return NULL;
}

const struct mp_function *mp_names_find(const struct mp_names *names, uint64_t guid)
{
	uint32_t id = mp_keys_find(&names->guids, guid);
	return id == MP_NO_ID ? NULL : &names->functions.items[id];
}

struct mp_error *mp_names_add_module(struct mp_names *names, struct mp_module module)
{
	uint32_t name, build_id, id;
	MP_TRY(keep_text(names, &module.name, &name));
	MP_TRY(keep_text(names, &module.build_id, &build_id));
	MP_TRY(MP_RESERVE(&names->modules, names->modules.count + 1));
	MP_TRY(mp_keys_add(&names->module_keys, (uint64_t)name << 32 | build_id, &id));
	names->modules.count = names->module_keys.list.count;
	names->modules.items[id] = module;
	return NULL;
}

struct mp_error *mp_names_add_all(struct mp_names *names, const struct mp_names *other)
{
	for (size_t i = 0; i < other->functions.count; i++)
		MP_TRY(mp_names_add(names, other->guids.list.items[i], &other->functions.items[i]));
	MP_EACH(module, &other->modules)
		MP_TRY(mp_names_add_module(names, *module));
	return NULL;
}

void mp_names_deinit(struct mp_names *names)
{
	mp_strings_deinit(&names->strings);
	mp_keys_deinit(&names->guids);
	MP_VEC_FREE(&names->functions);
	mp_keys_deinit(&names->module_keys);
	MP_VEC_FREE(&names->modules);
	MP_VEC_FREE(&names->guid_of_string);
}
