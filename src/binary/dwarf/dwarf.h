// All the DWARF of one binary, in whichever files it lies. Nothing here changes once it is open.
#ifndef MP_BINARY_DWARF_DWARF_H
#define MP_BINARY_DWARF_DWARF_H

#include "binary/dwarf/units.h"
#include "binary/elf/debug_files.h"

/** It must not move. */
struct mp_dwarf {
	const struct mp_image *image;
	struct mp_debug_places places;
	struct mp_dwarf_file main;

	struct mp_image supplement_image; // what dwz found common to several binaries
	struct mp_dwarf_file supplement;

	struct mp_image package_image; // empty if there is none, or no unit is split
	struct mp_dwarf_sections package;
	struct mp_buffer packages_tried;

	MP_VEC(struct mp_split_unit *) joint_files; // see split.h; one may be NULL
};

/** Reads the roots of the units and nothing below them. `image` and what `places` points at must outlive it. */
MP_MUST_USE struct mp_error *mp_dwarf_open(struct mp_dwarf *dwarf, struct mp_image *image,
										   const struct mp_debug_places *places, unsigned threads);
void mp_dwarf_deinit(struct mp_dwarf *dwarf);

#endif
