#include "binary/dwarf/split.h"

#include "binary/dwarf/package.h"
#include "binary/dwarf/values.h"

struct finder {
	struct mp_split_unit *split;
	const struct mp_unit *skeleton;
};

static struct mp_error *look_in_file(const struct finder *finder)
{
	struct mp_split_unit *split = finder->split;
	mp_dwarf_file_deinit(&split->file);
	MP_TRY(mp_read_units(&split->file, 1));
	MP_EACH(unit, &split->file.units) {
		unit->skeleton = finder->skeleton;
		if (!split->unit && unit->dwo_id == finder->skeleton->dwo_id)
			split->unit = unit;
	}
	return NULL;
}

// With -fdebug-types-section, each type has a section of the same name as the unit's.
static struct mp_error *judge_dwo(void *context, struct mp_image *image, const char **objection)
{
	const struct finder *finder = context;
	struct mp_dwarf_sections *sections = &finder->split->file.sections;
	MP_TRY(mp_load_dwarf_sections(sections, image, true, 1));
	*objection = sections->bytes[MP_DEBUG_INFO].size ? "of another build" : "with no split DWARF";
	MP_EACH(section, &image->sections) {
		if (strcmp(section->name, mp_section_name(sections, MP_DEBUG_INFO)) != 0)
			continue;
		sections->bytes[MP_DEBUG_INFO] = section->bytes;
		MP_TRY(look_in_file(finder));
		if (finder->split->unit) {
			*objection = NULL;
			break;
		}
	}
	return NULL;
}

static struct mp_error *look_in_package(const struct finder *finder, const struct mp_dwarf_sections *package)
{
	struct mp_dwarf_sections *share = &finder->split->file.sections;
	MP_TRY(mp_find_in_package(package, finder->skeleton->dwo_id, share));
	return share->path ? look_in_file(finder) : NULL;
}

struct mp_error *mp_split_unit_open(struct mp_split_unit *split, const struct mp_dwarf *dwarf,
									const struct mp_unit *skeleton)
{
	struct finder finder = {split, skeleton};
	MP_AUTO(mp_file_search) search = {&split->image, judge_dwo, &finder, .takes_objects = true};
	if (dwarf->package.path) {
		MP_TRY(look_in_package(&finder, &dwarf->package));
		if (split->unit)
			return NULL;
		mp_printf(&search.tried, "%s (of another build, or without it)", dwarf->package.path);
	}
	struct mp_entry root;
	struct mp_str name = mp_str("");
	MP_TRY(mp_read_entry(skeleton, skeleton->root, &root));
	MP_TRY(mp_entry_text(&root, MP_ATTR_DWO_NAME, &name));
	MP_TRY(mp_find_dwo(&search, dwarf->image, &dwarf->places, skeleton->directory.size ? skeleton->directory.data : ".",
					   name.data));
	if (split->unit)
		return NULL;
	return mp_fail_as(MP_NOT_FOUND, MP_FILE(dwarf->image->path),
					  "part of its debug information is in %s, which is missing; we looked at %s, so put it in one of "
					  "those places, or give the package %s.dwp",
					  name.data, mp_buffer_text(&search.tried), dwarf->image->path);
}

void mp_split_unit_deinit(struct mp_split_unit *split)
{
	mp_dwarf_file_deinit(&split->file);
	mp_image_deinit(&split->image);
	split->unit = NULL;
}
