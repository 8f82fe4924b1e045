// Checks a profile in layers: its bytes, their meaning, whether a compiler reads it, and whether it still fits a
// binary. The readers check the bytes, and jobs/verify.h runs them. base/rules.def lists the rules.
#ifndef MP_VERIFY_VERIFY_H
#define MP_VERIFY_VERIFY_H

#include "budgets/spending.h"
#include "formats/load_options.h"
#include "formats/registry.h"
#include "hints/prediction.h"
#include "verify/freshness.h"
#include "verify/muting.h"

/** All zeros is the default. */
struct mp_verify_options {
	struct mp_load_options load;
	uint64_t clangs;                  // a bit for each release that must read the file
	double min_hinted, min_match;     // in percent; 0 for no gate
	const struct mp_budgets *budgets; // may be NULL
	bool is_strict;                   // warnings fail too
	struct mp_muting muting;
};

struct mp_verdict {
	const char *path; // as messages name it
	bool is_ok;
	enum mp_format format;
	struct mp_log log; // only the findings that are not ignored; nothing more may be reported to it
	bool is_unchecked; // it could not be opened, or the options do not apply to it
	bool has_account, has_freshness, has_hints;
	struct mp_account account; // of a heap profile
	struct mp_needs needs;     // likewise
	struct mp_view view;       // that the rest refer to, as they do to the builds
	struct mp_frame_states states;
	struct mp_freshness freshness;
	struct mp_hints hints;
	mp_spending spending;
};

void mp_verify_options_deinit(struct mp_verify_options *options);
/** Refuses options that make no sense. */
MP_MUST_USE struct mp_error *mp_check_verify_options(const struct mp_verify_options *options,
													 const struct mp_builds *builds);
/** What a heap profile's file says besides its contents: its checksum, summary and versions. */
MP_MUST_USE struct mp_error *mp_check_heap_file(const struct mp_profile *profile,
												const struct mp_verify_options *options, struct mp_log *log);
/** Whether the compilers could read the file as it is stored. Call it once the reader has spoken to `log`. */
MP_MUST_USE struct mp_error *mp_check_packaging(const struct mp_profile *profile, bool is_compressed, uint64_t clangs,
												struct mp_log *log);
/** Meaning, budgets and, if a build is given and read, hints and freshness. */
MP_MUST_USE struct mp_error *mp_check_contents(struct mp_verdict *verdict, const struct mp_profile *profile,
											   struct mp_builds *builds, const struct mp_verify_options *options);
/** Drops the findings that are ignored, and decides. */
MP_MUST_USE struct mp_error *mp_conclude(struct mp_verdict *verdict, const struct mp_verify_options *options);
void mp_verdict_deinit(struct mp_verdict *verdict);

/** 0 if there is none. */
static inline unsigned mp_oldest_clang(uint64_t clangs)
{
	return clangs ? (unsigned)__builtin_ctzll(clangs) : 0;
}

static inline bool mp_finding_fails(const struct mp_finding *finding, bool is_strict)
{
	return finding->severity >= (is_strict ? MP_WARNING : MP_ERROR);
}

#endif
