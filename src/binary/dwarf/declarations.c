#include "binary/dwarf/declarations.h"

#include "base/paths.h"
#include "model/names.h"

// Real chains have three entries: a copy, its abstract origin and the declaration in a class.
enum { MAX_DECLARATION_CHAIN = 16 };

struct mp_file_list {
	bool is_read;
	struct mp_str build; // the directory that the paths are relative to
	mp_line_file_vec files;
	mp_u32_vec paths_plus_one; // string ids, beside `files`
};

static void empty_file_list(struct mp_file_list *list)
{
	MP_VEC_FREE(&list->files);
	MP_VEC_FREE(&list->paths_plus_one);
	list->is_read = false;
}

void mp_describer_deinit(struct mp_describer *describer)
{
	MP_EACH(list, &describer->file_lists) {
		empty_file_list(*list);
		free(*list);
	}
	MP_VEC_FREE(&describer->file_lists);
	mp_keys_deinit(&describer->file_list_keys);
	mp_strings_deinit(&describer->paths);
	mp_keys_deinit(&describer->names);
	MP_VEC_FREE(&describer->guids);
	mp_class_lines_deinit(&describer->class_lines);
}

// After dwz, thousands of units share one table.
static uint64_t file_list_key(const struct mp_unit *unit, struct mp_str build)
{
	return mp_hash_pair(mp_hash_pair((uintptr_t)unit->file, unit->line_table), (uintptr_t)build.data);
}

void mp_describer_forget(struct mp_describer *describer, const struct mp_unit *unit)
{
	uint32_t id = mp_keys_find(&describer->file_list_keys, file_list_key(unit->skeleton, unit->skeleton->directory));
	if (id != MP_NO_ID)
		empty_file_list(describer->file_lists.items[id]);
	describer->last_unit = NULL;
}

static struct mp_error *read_file_list(struct mp_file_list *list, const struct mp_unit *unit, struct mp_str build)
{
	struct mp_line_header header;
	if (unit->line_table != MP_NO_OFFSET) {
		MP_TRY(mp_read_line_header(&header, &unit->file->sections, unit->line_table));
		MP_TRY(mp_read_line_files(&header, &list->files));
	}
	MP_TRY(MP_RESIZE(&list->paths_plus_one, list->files.count));
	// dwz spells out the directory of compilation, where a compiler leaves it out.
	MP_EACH(file, &list->files)
		if (!unit->directory.size && mp_str_equal(file->directory, build))
			file->directory.size = 0;
	list->build = build;
	list->is_read = true;
	return NULL;
}

static struct mp_error *find_file_list(struct mp_describer *describer, const struct mp_unit *unit, struct mp_str build,
									   struct mp_file_list **list)
{
	uint32_t id = mp_keys_find(&describer->file_list_keys, file_list_key(unit, build));
	if (id == MP_NO_ID) {
		MP_AUTO_FREE struct mp_file_list *added = NULL;
		MP_TRY(MP_ALLOCATE(&added, 1));
		MP_TRY(MP_RESERVE(&describer->file_lists, describer->file_lists.count + 1));
		MP_TRY(mp_keys_add(&describer->file_list_keys, file_list_key(unit, build), &id));
		describer->file_lists.items[describer->file_lists.count++] = added;
		added = NULL;
	}
	*list = describer->file_lists.items[id];
	return (*list)->is_read ? NULL : read_file_list(*list, unit, build);
}

// Paths end up in profiles, which are passed on, so they are relative to the build where they can be.
static struct mp_error *intern_path(struct mp_strings *paths, const struct mp_line_file *file, struct mp_str build,
									mp_string_id *id)
{
	MP_AUTO(mp_buffer) path = {0}, relative = {0};
	mp_put_str(&path, file->directory);
	if (path.size && !mp_str_ends(file->directory, "/"))
		mp_put_char(&path, '/');
	mp_put_str(&path, file->name);
	MP_TRY(mp_buffer_error(&path));
	mp_put_relative_path(&relative, mp_buffer_str(&path), build);
	MP_TRY(mp_buffer_error(&relative));
	return mp_strings_add(paths, mp_buffer_str(&relative), id);
}

static struct mp_error *find_path(struct mp_describer *describer, struct mp_file_list *list, uint32_t file,
								  struct mp_str *path)
{
	mp_string_id id = 0;
	if (file < list->paths_plus_one.count) {
		uint32_t *known = &list->paths_plus_one.items[file];
		if (!*known) {
			MP_TRY(intern_path(&describer->paths, &list->files.items[file], list->build, &id));
			*known = id + 1;
		}
		id = *known - 1;
	}
	*path = mp_strings_get(&describer->paths, id);
	return NULL;
}

struct mp_error *mp_describe_file(struct mp_describer *describer, const struct mp_unit *unit, uint32_t file,
								  struct mp_str *path)
{
	if (unit != describer->last_unit) {
		describer->last_unit = NULL;
		MP_TRY(find_file_list(describer, unit->skeleton, unit->skeleton->directory, &describer->last_list));
		describer->last_unit = unit;
	}
	return find_path(describer, describer->last_list, file, path);
}

static struct mp_error *take_nearest(struct mp_declaration *found, const struct mp_entry *entry)
{
	if (!found->has_linkage_name && mp_entry_has(entry, MP_ATTR_LINKAGE_NAME)) {
		found->has_linkage_name = true;
		MP_TRY(mp_entry_text(entry, MP_ATTR_LINKAGE_NAME, &found->name));
	}
	if (!found->name.data)
		MP_TRY(mp_entry_text(entry, MP_ATTR_NAME, &found->name));
	if (!found->has_line)
		MP_TRY(mp_entry_u32(entry, MP_ATTR_LINE, &found->line));
	found->has_line |= mp_entry_has(entry, MP_ATTR_LINE);
	if (!found->file_unit && mp_entry_has(entry, MP_ATTR_FILE)) {
		found->file_unit = entry->unit;
		MP_TRY(mp_entry_u32(entry, MP_ATTR_FILE, &found->file));
	}
	found->has_origin |= mp_entry_has(entry, MP_ATTR_ORIGIN);
	return NULL;
}

struct mp_error *mp_read_declaration(struct mp_entry_link link, struct mp_declaration *found)
{
	struct mp_entry entry;
	*found = (struct mp_declaration){0};
	for (unsigned length = 0; link.unit; length++) {
		MP_TRY(mp_read_entry(link.unit, link.offset, &entry));
		if (!(entry.traits & (MP_IS_FUNCTION | MP_IS_INLINED)))
			return mp_dwarf_damaged(mp_entry_place(&entry), "is referred to as a function, and is none");
		if (length == MAX_DECLARATION_CHAIN)
			return mp_dwarf_damaged(mp_entry_place(&entry), "is in a circle of references");
		MP_TRY(take_nearest(found, &entry));
		found->first = link;
		link.unit = NULL;
		MP_TRY(mp_entry_link(&entry, mp_entry_has(&entry, MP_ATTR_ORIGIN) ? MP_ATTR_ORIGIN : MP_ATTR_SPECIFICATION,
							 &link));
	}
	if (!found->name.data)
		found->name = mp_str("");
	return NULL;
}

static struct mp_error *find_guid(struct mp_describer *describer, struct mp_str name, uint64_t *guid)
{
	uint32_t id;
	MP_TRY(MP_RESERVE(&describer->guids, describer->guids.count + 1));
	MP_TRY(mp_keys_add(&describer->names, (uintptr_t)name.data, &id));
	if (id == describer->guids.count)
		describer->guids.items[describer->guids.count++] = mp_heap_guid(name.size ? name : mp_str("<invalid>"));
	*guid = describer->guids.items[id];
	return NULL;
}

struct mp_error *mp_describe_function(struct mp_describer *describer, const struct mp_unit *user, bool is_by_gcc,
									  struct mp_entry_link entry, struct mp_source_function *function)
{
	struct mp_declaration declaration;
	MP_TRY(mp_read_declaration(entry, &declaration));
	*function = (struct mp_source_function){declaration.name, .file = mp_str(""), .line = declaration.line};
	function->is_better_known_by_symbol =
		!declaration.has_linkage_name && !(declaration.has_origin && declaration.line);
	if (is_by_gcc && !declaration.line)
		MP_TRY(mp_class_line_of(&describer->class_lines, declaration.first, &function->line_of_class));
	MP_TRY(find_guid(describer, function->name, &function->guid));
	if (!declaration.file_unit)
		return NULL;
	// The units that dwz makes for several binaries have no directory.
	const struct mp_unit *unit = declaration.file_unit->skeleton;
	struct mp_file_list *list;
	MP_TRY(find_file_list(describer, unit, unit->directory.size ? unit->directory : user->skeleton->directory, &list));
	return find_path(describer, list, declaration.file, &function->file);
}
