// Names for GUIDs, from binaries.
#ifndef MP_SYMBOLIZE_NAMING_H
#define MP_SYMBOLIZE_NAMING_H

#include "binary/binaries.h"

/** A function as the debug information of `binary` describes it. The text is not copied. */
struct mp_function mp_function_in(const struct mp_binary *binary, const struct mp_source_function *function);
struct mp_namer {
	struct mp_names *names;
	const struct mp_keys *wanted; // NULL for every function
	const struct mp_binary *binary;
};

static inline bool mp_is_wanted(const struct mp_namer *namer, uint64_t guid)
{
	return !namer->wanted || mp_keys_find(namer->wanted, guid) != MP_NO_ID;
}

/** For a survey whose context starts with a namer. */
MP_MUST_USE struct mp_error *mp_name_if_wanted(void *context, const struct mp_source_function *found);
/** Adds the name, module, file and first line of each wanted function that is in one of the binaries, of whatever
 * build. Each binary is read once, so a job asks once for all its inputs. */
MP_MUST_USE struct mp_error *mp_name_functions(struct mp_names *names, const struct mp_keys *wanted,
											   struct mp_binaries *binaries, struct mp_log *log);

#endif
