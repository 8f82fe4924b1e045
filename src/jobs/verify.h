// Checks a profile in layers: its bytes, their meaning, whether a compiler reads it, and whether it still fits a
// binary. The readers are those of every other job, told to read past faults. verify/rules.h lists the rules.
#ifndef MP_JOBS_VERIFY_H
#define MP_JOBS_VERIFY_H

#include "jobs/load.h"
#include "verify/freshness.h"

/** All zeros is the default. */
struct mp_verify_options {
	struct mp_load_options load; // with binaries, freshness is measured
	int clang;                   // the release that must read the file, or 0
	double min_match;            // in percent; 0 for no gate
	bool is_strict;              // warnings fail too
	const char *const *ignored;  // each the name of a rule, or several with commas between
	size_t ignored_count;
	const struct mp_thresholds *thresholds; // NULL for clang's defaults
};

struct mp_verdict {
	bool is_ok;
	const char *format; // its name in the registry; NULL for a profile in memory
	struct mp_log log;  // only the findings that are not ignored; nothing more may be reported to it
	bool has_freshness;
	struct mp_freshness freshness;
	struct mp_view view; // that `freshness` refers to
};

// A fault of the profile is a finding. An error means that the job could not be done. `verdict` must be empty, apart
// from the progress callback of its log.

/** Refuses options that make no sense. The functions below do so too. */
MP_MUST_USE struct mp_error *mp_check_verify_options(const struct mp_verify_options *options);
/** All layers, on an input of which nothing has been consumed. */
MP_MUST_USE struct mp_error *mp_verify_input(struct mp_verdict *verdict, struct mp_input *input,
											 const struct mp_verify_options *options);
/** The layers that need no file: meaning and freshness. */
MP_MUST_USE struct mp_error *mp_verify_profile(struct mp_verdict *verdict, const struct mp_profile *profile,
											   const struct mp_verify_options *options);
void mp_verdict_deinit(struct mp_verdict *verdict);

static inline bool mp_finding_fails(const struct mp_finding *finding, bool is_strict)
{
	return finding->severity >= (is_strict ? MP_WARNING : MP_ERROR);
}

#endif
