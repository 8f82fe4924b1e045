// Names for a profile's GUIDs, from binaries.
#ifndef MP_SYMBOLIZE_NAMING_H
#define MP_SYMBOLIZE_NAMING_H

#include "binary/binaries.h"
#include "model/profile.h"

/** Adds the name, module, file and first line of each function that the profile does not yet place in a module and
 * that is in one of the binaries, of whatever build. `binaries` may be NULL or empty. */
MP_MUST_USE struct mp_error *mp_name_functions(struct mp_profile *profile, struct mp_binaries *binaries,
											   struct mp_log *log);

#endif
