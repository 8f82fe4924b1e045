#include "binary/dwarf/units.h"

#include "base/paths.h"
#include "model/names.h"

#include <dwarf.h>
#include <elfutils/version.h>
#include <unistd.h>

static uint64_t lowest_code_address(const struct mp_image *image)
{
	uint64_t lowest = UINT64_MAX;
	MP_EACH(section, &image->sections)
		if (section->is_code)
			lowest = MP_MIN(lowest, section->address);
	return MP_MAX(lowest, 1);
}

static struct mp_error *add_handle(struct mp_units *units, Dwarf_CU *handle, size_t unit)
{
	uint32_t id;
	MP_TRY(MP_RESIZE(&units->unit_of_handle, units->handles.list.count + 1));
	MP_TRY(mp_keys_add(&units->handles, (uintptr_t)handle, &id));
	units->unit_of_handle.items[id] = (uint32_t)unit;
	return NULL;
}

static const char *dwo_name_of(Dwarf_Die *root)
{
	Dwarf_Attribute name;
	bool has_one = dwarf_attr(root, DW_AT_dwo_name, &name) || dwarf_attr(root, DW_AT_GNU_dwo_name, &name);
	return has_one ? dwarf_formstring(&name) : NULL;
}

// clang writes no .debug_aranges, so units are found by their own ranges.
static struct mp_error *add_unit(struct mp_units *units, Dwarf_Die root)
{
	size_t ranges_before = units->ranges.count;
	MP_TRY(mp_entry_ranges(&root, units->code_start, (uint32_t)units->list.count, &units->ranges));
	MP_TRY(add_handle(units, root.cu, units->list.count));
	struct mp_unit unit = {root, .is_split = dwo_name_of(&root), .has_code = units->ranges.count > ranges_before};
	return MP_PUSH(&units->list, unit);
}

struct mp_error *mp_units_open(struct mp_units *units, struct mp_image *image, bool keeps_discarded)
{
	MP_TRY(mp_image_inflate_dwarf(image));
	units->code_start = keeps_discarded ? 0 : lowest_code_address(image);
	units->sections = (struct mp_line_sections){
		.path = image->path,
		.line = mp_image_section_bytes(image, ".debug_line"),
		.line_str = mp_image_section_bytes(image, ".debug_line_str"),
		.str = mp_image_section_bytes(image, ".debug_str"),
	};
	units->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
	if (!units->dwarf)
		return mp_libdw_error();

	Dwarf_CU *handle = NULL;
	Dwarf_Die root;
	uint8_t type;
	int status;
	while ((status = dwarf_get_units(units->dwarf, handle, &handle, NULL, &type, &root, NULL)) == 0) {
		if (!root.addr)
			return mp_fail(MP_NOWHERE, "a unit of the debug information is of an unknown version or kind; if the "
									   "binary is sound, build with -gdwarf-5");
		if (type != DW_UT_type && type != DW_UT_split_type)
			MP_TRY(add_unit(units, root));
	}
	return status < 0 ? mp_libdw_error() : mp_flatten_spans(&units->ranges, MP_LOWEST_OWNER_WINS);
}

void mp_units_deinit(struct mp_units *units)
{
	MP_EACH(unit, &units->list) {
		mp_unit_drop_index(unit);
		mp_line_table_deinit(&unit->lines);
		MP_VEC_FREE(&unit->paths_plus_one);
	}
	MP_VEC_FREE(&units->list);
	MP_VEC_FREE(&units->ranges);
	mp_keys_deinit(&units->handles);
	MP_VEC_FREE(&units->unit_of_handle);
	mp_keys_deinit(&units->function_entries);
	MP_VEC_FREE(&units->functions);
	mp_strings_deinit(&units->paths);
	dwarf_end(units->dwarf);
}

static struct mp_error *missing_split_unit(const struct mp_units *units, struct mp_unit *unit)
{
	MP_AUTO(mp_buffer) package = {0};
	mp_printf(&package, "%s.dwp", units->sections.path);
	MP_TRY(mp_buffer_error(&package));
	if (!_ELFUTILS_PREREQ(0, 191) && access(mp_buffer_text(&package), F_OK) == 0)
		return mp_fail_as(MP_UNSUPPORTED, MP_FILE(mp_buffer_text(&package)),
						  "reading a .dwp package needs libdw 0.191, and mpconv was built with 0.%d; build it with a "
						  "newer elfutils, or keep the .dwo files",
						  _ELFUTILS_VERSION);

	Dwarf_Attribute attribute;
	const char *directory = dwarf_formstring(dwarf_attr(&unit->root, DW_AT_comp_dir, &attribute));
	return mp_fail_as(MP_NOT_FOUND, MP_NOWHERE,
					  "part of its debug information is in %s, which is missing, unreadable or from another build; we "
					  "looked in the binary's directory and in %s, so put it there, or give the package %s",
					  dwo_name_of(&unit->root), directory ? directory : ".", mp_buffer_text(&package));
}

struct mp_error *mp_unit_find_entries(struct mp_units *units, struct mp_unit *unit)
{
	if (unit->entries.addr)
		return NULL;
	Dwarf_Die root = unit->root;
	if (unit->is_split) {
		// To libdw a missing file is no failure.
		if (dwarf_cu_info(unit->root.cu, NULL, NULL, NULL, &root, NULL, NULL, NULL) != 0 || !root.addr)
			return missing_split_unit(units, unit);
		MP_TRY(add_handle(units, root.cu, (size_t)(unit - units->list.items)));
	}
	unit->entries = root;
	return NULL;
}

static struct mp_error *read_files(const struct mp_units *units, struct mp_unit *unit)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset;
	if (unit->has_files || !dwarf_attr(&unit->root, DW_AT_stmt_list, &attribute))
		return NULL;
	if (dwarf_formudata(&attribute, &offset) != 0)
		return mp_libdw_error();
	mp_line_table_deinit(&unit->lines);
	MP_TRY(mp_line_table_open(&unit->lines, &units->sections, offset));
	MP_TRY(MP_RESIZE(&unit->paths_plus_one, unit->lines.files.count));
	unit->has_files = true;
	return NULL;
}

// Paths end up in profiles, which are passed on, so they are relative to the build where they can be.
static struct mp_error *intern_path(struct mp_units *units, struct mp_unit *unit, const struct mp_line_file *file,
									mp_string_id *id)
{
	MP_AUTO(mp_buffer) path = {0}, relative = {0};
	mp_put_str(&path, file->directory);
	if (path.size && !mp_str_ends(file->directory, "/"))
		mp_put_char(&path, '/');
	mp_put_str(&path, file->name);
	MP_TRY(mp_buffer_error(&path));
	Dwarf_Attribute attribute;
	const char *build = dwarf_formstring(dwarf_attr(&unit->root, DW_AT_comp_dir, &attribute));
	mp_put_relative_path(&relative, mp_buffer_str(&path), mp_str(build ? build : ""));
	MP_TRY(mp_buffer_error(&relative));
	return mp_strings_add(&units->paths, mp_buffer_str(&relative), id);
}

struct mp_error *mp_unit_path(struct mp_units *units, struct mp_unit *unit, uint32_t file, struct mp_str *path)
{
	mp_string_id id = 0;
	MP_TRY(read_files(units, unit));
	if (file < unit->paths_plus_one.count) {
		uint32_t *known = &unit->paths_plus_one.items[file];
		if (!*known) {
			MP_TRY(intern_path(units, unit, &unit->lines.files.items[file], &id));
			*known = id + 1;
		}
		id = *known - 1;
	}
	*path = mp_strings_get(&units->paths, id);
	return NULL;
}

struct mp_error *mp_describe_function_uncached(struct mp_units *units, Dwarf_Die entry,
											   struct mp_source_function *function)
{
	struct mp_declaration declaration;
	MP_TRY(mp_read_declaration(entry, &declaration));
	*function = (struct mp_source_function){mp_str(declaration.name ? declaration.name : ""), .file = mp_str(""),
											.line = declaration.line};
	function->is_better_known_by_symbol =
		!declaration.has_linkage_name && !(declaration.has_origin && declaration.line);
	function->guid = mp_heap_guid(function->name.size ? function->name : mp_str("<invalid>"));
	// After link-time optimisation the declaration may be in another unit, which numbers its files differently.
	uint32_t handle = mp_keys_find(&units->handles, (uintptr_t)declaration.file_unit);
	if (handle == MP_NO_ID)
		return NULL;
	return mp_unit_path(units, &units->list.items[units->unit_of_handle.items[handle]], declaration.file,
						&function->file);
}

struct mp_error *mp_scope_find_function(struct mp_units *units, const struct mp_unit *unit, struct mp_scope *scope)
{
	if (scope->function != MP_NO_ID)
		return NULL;
	Dwarf_Die entry = {.addr = scope->entry, .cu = unit->entries.cu};
	if (scope->caller != MP_NO_ID)
		MP_TRY(mp_follow_to_origin(&entry));
	uint32_t id = mp_keys_find(&units->function_entries, (uintptr_t)entry.addr);
	if (id == MP_NO_ID) {
		MP_TRY(MP_RESERVE(&units->functions, units->functions.count + 1));
		MP_TRY(mp_describe_function_uncached(units, entry, &units->functions.items[units->functions.count]));
		MP_TRY(mp_keys_add(&units->function_entries, (uintptr_t)entry.addr, &id));
		units->functions.count++;
	}
	scope->function = id;
	return NULL;
}

// A scope around the entry that the walk is at.
struct open_scope {
	size_t depth;
	uint32_t scope; // MP_NO_ID if it has no code
};

struct indexer {
	struct mp_unit *unit;
	MP_VEC(struct open_scope) open;
	bool saw_full_description;
};

static void indexer_deinit(struct indexer *indexer)
{
	MP_VEC_FREE(&indexer->open);
}

static struct mp_error *add_scope(void *context, struct mp_scope_entry *found)
{
	struct indexer *indexer = context;
	struct mp_unit *unit = indexer->unit;
	indexer->saw_full_description |= found->is_fully_described;
	while (indexer->open.count && indexer->open.items[indexer->open.count - 1].depth >= found->closed_depth)
		indexer->open.count--;

	uint32_t caller = MP_NO_ID;
	if (found->is_inlined && indexer->open.count)
		caller = indexer->open.items[indexer->open.count - 1].scope;
	// What was inlined into a discarded function is at an offset from 0, which may be the address of other code.
	if (found->is_inlined ? caller == MP_NO_ID : !found->ranges.count)
		return MP_PUSH(&indexer->open, (struct open_scope){found->depth, MP_NO_ID});

	uint32_t id = (uint32_t)unit->scopes.count;
	MP_TRY(MP_PUSH(&unit->scopes, (struct mp_scope){found->entry.addr, caller, MP_NO_ID, found->call_file,
													found->call_line, found->call_column, found->discriminator}));
	MP_EACH(range, &found->ranges)
		MP_TRY(MP_PUSH(&unit->innermost, (struct mp_span){range->start, range->end, id}));
	return MP_PUSH(&indexer->open, (struct open_scope){found->depth, id});
}

// For a unit that describes no function in full. Assembly never does, and after link-time optimisation the
// descriptions may all be in other units.
static struct mp_error *judge_terseness(struct mp_units *units, struct mp_unit *unit)
{
	unit->is_terse = dwarf_srclang(&unit->entries) != DW_LANG_Mips_Assembler;
	if (unit->is_terse && unit->scopes.count) {
		MP_TRY(mp_scope_find_function(units, unit, &unit->scopes.items[0]));
		unit->is_terse = !units->functions.items[unit->scopes.items[0].function].line;
	}
	return NULL;
}

struct mp_error *mp_unit_index(struct mp_units *units, struct mp_unit *unit)
{
	if (unit->is_indexed)
		return NULL;
	mp_unit_drop_index(unit);
	MP_TRY(mp_unit_find_entries(units, unit));
	MP_TRY(read_files(units, unit));
	if (unit->has_files)
		MP_TRY(mp_line_table_decode(&unit->lines, units->code_start));

	MP_AUTO(indexer) indexer = {unit};
	struct mp_scope_walk walk = {units->code_start, .visit = add_scope, .context = &indexer};
	MP_TRY(mp_walk_scopes(unit->entries, &walk));
	MP_TRY(mp_flatten_spans(&unit->innermost, MP_HIGHEST_OWNER_WINS));
	if (!indexer.saw_full_description)
		MP_TRY(judge_terseness(units, unit));
	unit->is_indexed = true;
	return NULL;
}

void mp_unit_drop_index(struct mp_unit *unit)
{
	mp_line_table_drop_rows(&unit->lines);
	MP_VEC_FREE(&unit->scopes);
	MP_VEC_FREE(&unit->innermost);
	unit->is_indexed = false;
}
