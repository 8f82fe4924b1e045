// The invariants of a sample profile, and whether it has samples enough, as findings.
#include "verify/checks.h"

#include "base/units.h"
#include "formats/sample_binary/sample_binary.h"
#include "model/sample/summary.h"
#include "model/view/labels.h"

#include <math.h>

enum { FIRST_CLANG_WITH_VTABLES = 22 };

struct checker {
	const struct mp_profile *profile;
	struct mp_place place;
	struct mp_log *log;
	struct mp_labels labels;
	bool has_samples, has_vtables;
};

static void checker_deinit(struct checker *checker)
{
	mp_labels_deinit(&checker->labels);
}

static struct mp_error *warn_about(struct checker *checker, enum mp_rule_id rule, const struct mp_sample_node *node,
								   const char *predicate)
{
	uint32_t number;
	MP_TRY(mp_labels_add(&checker->labels, &checker->profile->names, node->function, &number));
	return mp_warn(checker->log, rule, checker->place, "%s%.*s %s", node->depth ? "an inlined copy of " : "",
				   MP_SHOW(checker->labels.list.items[number].full), predicate);
}

// A total is not the sum of the counts in general: it may be scaled by code size, and a count may be raised to that of
// its calls afterwards. But it always covers the totals of the inlinees.
static struct mp_error *check_node(struct checker *checker, const struct mp_sample_node *node)
{
	uint64_t greatest = 0, inlined = 0;
	MP_EACH(record, &node->records)
		greatest = MP_MAX(greatest, record->count);
	MP_EACH(call, &node->inlinees) {
		inlined = mp_saturating_add(inlined, call->inlinee->total);
		MP_TRY(check_node(checker, call->inlinee));
	}
	checker->has_samples |= greatest > 0;
	checker->has_vtables |= node->vtables != NULL;

	if (node->total < inlined)
		MP_TRY(warn_about(checker, MP_RULE_TOTAL_TOO_SMALL, node,
						  "has a total below that of the functions inlined into it, so clang will underrate it; "
						  "correct the total, or make the profile again"));
	if (MP_MAX(greatest, node->total) == UINT64_MAX)
		MP_TRY(warn_about(checker, MP_RULE_SATURATED_COUNT, node,
						  "has a count that has reached the limit of 64 bits; merge again with smaller weights"));
	if (checker->profile->samples.has_probes && greatest && !node->checksum)
		MP_TRY(warn_about(checker, MP_RULE_NO_PROBE_CHECKSUM, node,
						  "has no checksum in a profile by probes, so clang will take it as stale; do not join "
						  "profiles by probe and by line"));
	return NULL;
}

struct mp_error *mp_check_samples(const struct mp_profile *profile, uint64_t clangs, struct mp_log *log)
{
	int clang = (int)mp_oldest_clang(clangs);
	MP_AUTO(checker) checker = {profile, MP_FILE(profile->origin.path), log};
	MP_EACH(root, &profile->samples.roots)
		MP_TRY(check_node(&checker, *root));
	if (clang && profile->samples.gcc_release)
		MP_TRY(mp_report(log, MP_ERROR, MP_RULE_WRONG_COMPILER, checker.place,
						 "clang-%d cannot read a profile for GCC; make one from a build by clang, as extbinary",
						 clang));
	if (clang && clang < FIRST_CLANG_WITH_VTABLES && checker.has_vtables)
		MP_TRY(mp_report(log, MP_ERROR, MP_RULE_WRONG_COMPILER, checker.place,
						 "clang-%d cannot read vtable counts, which came with %d; make the profile without them", clang,
						 FIRST_CLANG_WITH_VTABLES));
	if (clang && clang < MP_FIRST_CLANG_WITH_SAMPLE_104 && profile->origin.version == MP_NEWEST_SAMPLE_VERSION)
		MP_TRY(mp_report(log, MP_ERROR, MP_RULE_WRONG_COMPILER, checker.place,
						 "clang-%d cannot read version %u, which came with %d; 'mpconv convert' writes %d", clang,
						 profile->origin.version, MP_FIRST_CLANG_WITH_SAMPLE_104, MP_SAMPLE_VERSION));
	if (!checker.has_samples)
		return mp_warn(log, MP_RULE_EMPTY_PROFILE, checker.place,
					   "there are no samples, so clang has nothing to go by; check that the recording is of the binary "
					   "that the profile was made with");

	double density;
	MP_TRY(mp_sample_density(&profile->samples, MP_HOT_CUTOFF, &density));
	if (density >= (double)MP_ENOUGH_DENSITY)
		return NULL;
	return mp_warn(
		log, MP_RULE_TOO_FEW_SAMPLES, checker.place,
		"the density is %s, and LLVM advises %d; record about %.0f times as many samples, by a longer run or "
		"a higher frequency, or merge several recordings",
		mp_fixed(density, 1).text, MP_ENOUGH_DENSITY, ceil((double)MP_ENOUGH_DENSITY / MP_MAX(density, 0.1)));
}
