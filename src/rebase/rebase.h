// Carries a profile over to a later build, with no new run. docs/rebasing.md states the rules.
#ifndef MP_REBASE_REBASE_H
#define MP_REBASE_REBASE_H

#include "match/builds.h"
#include "rebase/fates.h"

struct mp_rebase {
	struct mp_builds *builds;
	const struct mp_thresholds *thresholds; // NULL for clang's defaults
	struct mp_fates *fates;                 // empty; gets the result
	struct mp_log *log;
};

/** After a failure the profile has the contents that it had. */
MP_MUST_USE struct mp_error *mp_rebase_profile(struct mp_profile *profile, const struct mp_rebase *job);

// Its two cases. The builds are read, and the fates have their kind.
MP_MUST_USE struct mp_error *mp_rebase_heap(struct mp_profile *profile, const struct mp_rebase *job);
MP_MUST_USE struct mp_error *mp_rebase_samples(struct mp_profile *profile, const struct mp_rebase *job);

#endif
