#include "binary/dwarf/dwarf.h"

#include "binary/dwarf/split.h"

static struct mp_error *open_supplement(struct mp_dwarf *dwarf, struct mp_image *image, unsigned threads)
{
	MP_TRY(mp_find_supplement(image, &dwarf->places, &dwarf->supplement_image));
	if (!dwarf->supplement_image.path)
		return NULL;
	dwarf->main.supplement = &dwarf->supplement;
	MP_TRY(mp_load_dwarf_sections(&dwarf->supplement.sections, &dwarf->supplement_image, false, threads));
	return mp_read_units(&dwarf->supplement, threads);
}

static struct mp_error *open_package(struct mp_dwarf *dwarf, unsigned threads)
{
	bool is_wanted = dwarf->places.package;
	MP_EACH(unit, &dwarf->main.units)
		is_wanted |= unit->is_skeleton;
	if (is_wanted)
		MP_TRY(mp_find_package(dwarf->image, &dwarf->places, &dwarf->package_image, &dwarf->packages_tried));
	return dwarf->package_image.path ? mp_load_dwarf_sections(&dwarf->package, &dwarf->package_image, true, threads)
									 : NULL;
}

struct mp_error *mp_dwarf_open(struct mp_dwarf *dwarf, struct mp_image *image, const struct mp_debug_places *places,
							   unsigned threads)
{
	dwarf->image = image;
	dwarf->places = *places;
	MP_TRY(open_supplement(dwarf, image, threads));
	MP_TRY(mp_load_dwarf_sections(&dwarf->main.sections, image, false, threads));
	MP_TRY(mp_read_units(&dwarf->main, threads));
	MP_TRY(open_package(dwarf, threads));
	return mp_open_joint_files(dwarf);
}

void mp_dwarf_deinit(struct mp_dwarf *dwarf)
{
	MP_EACH(split, &dwarf->joint_files) {
		if (*split)
			mp_split_unit_deinit(*split);
		free(*split);
	}
	MP_VEC_FREE(&dwarf->joint_files);
	mp_dwarf_file_deinit(&dwarf->main);
	mp_dwarf_file_deinit(&dwarf->supplement);
	mp_image_deinit(&dwarf->supplement_image);
	mp_image_deinit(&dwarf->package_image);
	mp_buffer_deinit(&dwarf->packages_tried);
}
