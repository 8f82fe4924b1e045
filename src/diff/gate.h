// Whether a comparison fails a release. A gate never passes without measuring.
#ifndef MP_DIFF_GATE_H
#define MP_DIFF_GATE_H

#include "diff/diff.h"

/** A set of conditions has a bit for each kind of change, and these. */
enum { MP_ON_TOTAL = MP_CHANGE_KINDS, MP_ON_BUDGET, MP_CONDITIONS };

struct mp_gate {
	unsigned asked, failed; // conditions
	unsigned named;         // those of the first that were not just a part of "any"
};

const char *mp_condition_name(unsigned condition);
/** Adds what a value of --fail-on names. */
MP_MUST_USE struct mp_error *mp_ask_conditions(struct mp_gate *gate, const char *words);
/** Refuses a side in which a gate could not see a change. `name` is what the user calls it. */
MP_MUST_USE struct mp_error *mp_check_measurable(const struct mp_runs *runs, enum mp_quantity quantity,
												 enum mp_side side, const char *name);
/** Sets what failed. A gate that could never fail is refused, and a part of one that could not is dropped with a
 * warning. */
MP_MUST_USE struct mp_error *mp_close_gate(struct mp_gate *gate, const struct mp_diff *diff, struct mp_log *log);

/** What a budget covers is judged by that alone. */
static inline bool mp_change_fails(const struct mp_change *change, struct mp_gate gate)
{
	return !change->budget && gate.failed >> change->kind & 1;
}

#endif
