// The entries that -gsplit-dwarf keeps out of the binary: in a package, a .dwo file or the object file itself.
#ifndef MP_BINARY_DWARF_SPLIT_H
#define MP_BINARY_DWARF_SPLIT_H

#include "binary/dwarf/dwarf.h"

/** It must not move. */
struct mp_split_unit {
	const struct mp_unit *unit;
	struct mp_dwarf_file file;
	struct mp_image image; // empty for a unit of the package
};

/** Finds the unit that has the skeleton's id, or says where we looked. Release it after a failure too. */
MP_MUST_USE struct mp_error *mp_split_unit_open(struct mp_split_unit *split, const struct mp_dwarf *dwarf,
												const struct mp_unit *skeleton);
void mp_split_unit_deinit(struct mp_split_unit *split);

/** Link-time optimisation writes one file for a row of units, which may refer to each other. This opens each such file
 * once, and gives the skeletons their `joint_part`. */
MP_MUST_USE struct mp_error *mp_open_joint_files(struct mp_dwarf *dwarf);

#endif
