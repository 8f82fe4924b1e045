#include "binary/dwarf/split.h"

#include "binary/dwarf/package.h"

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
		if (unit->dwo_id == finder->skeleton->dwo_id) {
			unit->skeleton = finder->skeleton;
			split->unit = unit;
			break;
		}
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
	} else {
		mp_put_str(&search.tried, mp_buffer_str(&dwarf->packages_tried));
	}
	MP_TRY(mp_find_dwo(&search, dwarf->image, &dwarf->places, skeleton->directory.size ? skeleton->directory.data : ".",
					   skeleton->dwo_name.data));
	if (split->unit)
		return NULL;
	return mp_fail_as(MP_NOT_FOUND, MP_FILE(dwarf->image->path),
					  "part of its debug information is in %s, which is missing; we looked at %s, so put it or the "
					  "package of this build in one of those places",
					  skeleton->dwo_name.data, mp_buffer_text(&search.tried));
}

void mp_split_unit_deinit(struct mp_split_unit *split)
{
	mp_dwarf_file_deinit(&split->file);
	mp_image_deinit(&split->image);
	split->unit = NULL;
}

static struct mp_error *pair_units(struct mp_dwarf_file *file, struct mp_unit *first, const struct mp_unit *end)
{
	MP_AUTO(mp_keys) ids = {0};
	MP_AUTO_FREE mp_u32_vec units = {0}; // beside them
	MP_EACH(unit, &file->units) {
		MP_TRY(mp_keys_add(&ids, unit->dwo_id, NULL));
		if (units.count < ids.list.count)
			MP_TRY(MP_PUSH(&units, (uint32_t)(unit - file->units.items)));
	}
	for (struct mp_unit *skeleton = first; skeleton < end; skeleton++) {
		uint32_t id = skeleton->is_skeleton ? mp_keys_find(&ids, skeleton->dwo_id) : MP_NO_ID;
		if (id >= units.count)
			continue;
		struct mp_unit *unit = &file->units.items[units.items[id]];
		// An object that is linked twice has two skeletons of one id, and the second needs a copy of its own.
		if (unit->skeleton == unit || unit->skeleton == skeleton) {
			unit->skeleton = skeleton;
			skeleton->joint_part = unit;
		}
	}
	return NULL;
}

static struct mp_error *open_joint_file(struct mp_dwarf *dwarf, struct mp_unit *first, const struct mp_unit *end)
{
	MP_TRY(MP_RESIZE(&dwarf->joint_files, dwarf->joint_files.count + 1));
	struct mp_split_unit **split = &dwarf->joint_files.items[dwarf->joint_files.count - 1];
	MP_TRY(MP_ALLOCATE(split, 1));
	// A file that is missing or damaged is an error only for a job that asks about one of its units.
	struct mp_error *error = mp_split_unit_open(*split, dwarf, first);
	return error ? mp_only_out_of_memory(error) : pair_units(&(*split)->file, first, end);
}

struct mp_error *mp_open_joint_files(struct mp_dwarf *dwarf)
{
	struct mp_unit *units = dwarf->main.units.items;
	for (size_t first = 0, end = 0; first < dwarf->main.units.count; first = end) {
		bool is_joint = false;
		for (end++; units[first].is_skeleton && end < dwarf->main.units.count; end++) {
			if (units[end].is_skeleton && !mp_str_equal(units[end].dwo_name, units[first].dwo_name))
				break;
			is_joint |= units[end].is_skeleton;
		}
		if (is_joint)
			MP_TRY(open_joint_file(dwarf, units + first, units + end));
	}
	return NULL;
}
