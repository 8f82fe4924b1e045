// What becomes of each function of a sample profile in the later build, and the refusals that follow from that.
#ifndef MP_REBASE_SAMPLE_PLAN_H
#define MP_REBASE_SAMPLE_PLAN_H

#include "match/line_moves.h"
#include "rebase/rebase.h"

struct mp_course {
	uint64_t guid;    // that it has from now on
	const char *loss; // why its counts are all lost, and go; or NULL
	/** The same by probes, where they stay: clang tells them by their checksum, and salvages what it can. */
	const char *staleness;
	bool is_gone;     // so nothing calls it any more
	bool is_unjudged; // so it stays as it is, with all that is inlined into it
	bool is_of_other_build;
	uint64_t samples; // its own, in all its nodes
	struct mp_line_moves moves;
};

/** It refers to itself and to the builds, so neither may move. */
struct mp_sample_plan {
	struct mp_keys functions;         // the GUIDs of all that the profile mentions
	MP_VEC(struct mp_course) courses; // beside those
	struct mp_inventory profiled;
	struct mp_pairing pairing; // of the two builds; by probes, of `profiled` and the later build
	uint8_t gcc_release;       // that made the later build; 0 for another compiler
};

MP_MUST_USE struct mp_error *mp_plan_samples(struct mp_sample_plan *plan, const struct mp_profile *profile,
											 const struct mp_rebase *job);
void mp_sample_plan_deinit(struct mp_sample_plan *plan);

static inline const struct mp_course *mp_course_of(const struct mp_sample_plan *plan, uint64_t guid)
{
	return &plan->courses.items[mp_keys_find(&plan->functions, guid)];
}

#endif
