// Which of the given binaries each mapping of a raw profile came from.
#ifndef MP_SYMBOLIZE_MODULES_H
#define MP_SYMBOLIZE_MODULES_H

#include "binary/binaries.h"
#include "model/heap/addresses.h"

struct mp_module_match {
	struct mp_binary *binary; // NULL if none was given for the mapping
	uint64_t start;           // the address in the binary of the mapping's first byte
};

typedef MP_VEC(struct mp_module_match) mp_module_matches;

/** Fills `matches`, beside the mappings. Fails, with no place, if none matches. `binaries` may be NULL. */
MP_MUST_USE struct mp_error *mp_match_modules(const struct mp_addresses *addresses, const struct mp_binaries *binaries,
											  mp_module_matches *matches);

/** For the one raw file at `path`: fails as mp_match_modules does, and warns if only libraries match. */
MP_MUST_USE struct mp_error *mp_check_modules(const struct mp_addresses *addresses, const struct mp_binaries *binaries,
											  const char *path, struct mp_log *log);

#endif
