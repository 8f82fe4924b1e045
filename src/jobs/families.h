// Raw profiles of a process and of those that it forked. Each repeats what was allocated before the fork, and nothing
// in them says what that was: workers that do the same at the same time afterwards look just alike.
#ifndef MP_JOBS_FAMILIES_H
#define MP_JOBS_FAMILIES_H

#include "base/log.h"
#include "model/heap/addresses.h"

struct mp_family_member {
	uint64_t layout, contents; // hashes
	const char *path;
};

typedef MP_VEC(struct mp_family_member) mp_families;

/** `path` must outlive `families`. */
MP_MUST_USE struct mp_error *mp_families_add(mp_families *families, const struct mp_addresses *run, const char *path);
/** Copies of one file are no family. Sorts `families`. */
MP_MUST_USE struct mp_error *mp_warn_of_families(mp_families *families, struct mp_log *log);

#endif
