// The verdicts of `verify` in words. The forms only lay them out, and escape them.
#ifndef MP_OUTPUT_VERIFY_FACTS_H
#define MP_OUTPUT_VERIFY_FACTS_H

#include "verify/losses.h"

enum { MP_LISTED_LOSSES = 10 };

/** The verdicts so far, taken together. Set the first field. */
struct mp_outcome {
	const struct mp_verify_options *options;
	size_t files, failed_files, unchecked_files;
	bool failed_on[MP_RULE_COUNT];
	bool fails_on_warnings; // as only --strict makes it
	bool is_measured[MP_LOSS_KINDS];
	double least_percent[MP_LOSS_KINDS];
};

void mp_count_verdict(struct mp_outcome *outcome, const struct mp_verdict *verdict);
/** "The gate fails on few-hints: 1 of 3 files failed", or "The gate passes: ..." with what was measured. */
void mp_put_outcome(struct mp_buffer *out, const struct mp_outcome *outcome);

static inline unsigned mp_outcome_status(const struct mp_outcome *outcome)
{
	return outcome->unchecked_files ? 2 : outcome->failed_files > 0;
}

/** The cause and remedy, with the number of later ones that were not listed. */
void mp_put_finding_message(struct mp_buffer *out, const struct mp_finding *finding);
/** "FILE:LINE: severity: message [rule]" and a newline, made printable. */
MP_MUST_USE struct mp_error *mp_put_finding_line(struct mp_buffer *out, const char *path,
												 const struct mp_finding *finding, bool has_color);
/** "moved 3 lines down", "the function is now load" or "checksum changed". */
MP_MUST_USE struct mp_error *mp_put_loss_cause(struct mp_buffer *out, const struct mp_verdict *verdict,
											   enum mp_loss_kind kind, size_t rank);
/** "table.cpp:6:10". */
void mp_put_source_place(struct mp_buffer *out, struct mp_source_place place);
/** "main loses the cold hint of 4.0 KiB in 1 context (moved 2 lines down); look at table.cpp:6:10". */
MP_MUST_USE struct mp_error *mp_put_loss(struct mp_buffer *out, const struct mp_verdict *verdict,
										 enum mp_loss_kind kind, size_t rank);

/** For the finding of a gate on a build, the kind of the losses behind it; otherwise MP_LOSS_KINDS. */
static inline enum mp_loss_kind mp_losses_behind(const struct mp_verdict *verdict, const struct mp_finding *finding)
{
	enum mp_loss_kind kind = finding->rule == MP_RULE_FEW_HINTS ? MP_LOSS_OF_HINTS : MP_LOSS_OF_MATCH;
	bool is_of_gate = finding->rule == MP_RULE_FEW_HINTS || finding->rule == MP_RULE_LOW_MATCH;
	return is_of_gate && mp_loss_count(verdict, kind) ? kind : MP_LOSS_KINDS;
}

#endif
