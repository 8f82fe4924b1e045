// The build that profiles are held against and, if it is known, the one that they were made with.
#ifndef MP_MATCH_BUILDS_H
#define MP_MATCH_BUILDS_H

#include "match/sources.h"

/** Each part is read once, however many profiles it then serves. Set `binaries`, and the sources' directories. */
struct mp_build {
	struct mp_binaries *binaries; // NULL or empty if it is not given
	struct mp_inventory inventory;
	struct mp_sources sources;
};

struct mp_builds {
	struct mp_build before, after;
	/** Set this for several profiles. Otherwise only what the one profile needs is kept. */
	bool serves_many;
	bool are_unreadable; // so no further profile can be judged
};

static inline bool mp_is_given(const struct mp_build *build)
{
	return build->binaries && build->binaries->list.count;
}

/** Refuses directories of sources that are not there, or that no earlier build goes with. */
MP_MUST_USE struct mp_error *mp_check_builds(const struct mp_builds *builds);
/** Reads what a profile of this kind needs, unless an earlier call has. `log` gets the warnings each time. */
MP_MUST_USE struct mp_error *mp_read_builds(struct mp_builds *builds, enum mp_profile_kind kind, struct mp_log *log);
void mp_builds_deinit(struct mp_builds *builds);

#endif
