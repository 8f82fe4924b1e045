// Names for GUIDs, from binaries.
#ifndef MP_SYMBOLIZE_NAMING_H
#define MP_SYMBOLIZE_NAMING_H

#include "binary/binaries.h"

/** A function as the debug information of `binary` describes it. The text is not copied. */
struct mp_function mp_function_in(const struct mp_binary *binary, const struct mp_source_function *function);
/** Adds the name, module, file and first line of each wanted function that is in one of the binaries, of whatever
 * build. Each binary is read once, so a job asks once for all its inputs. */
MP_MUST_USE struct mp_error *mp_name_functions(struct mp_names *names, const struct mp_keys *wanted,
											   struct mp_binaries *binaries, struct mp_log *log);

#endif
