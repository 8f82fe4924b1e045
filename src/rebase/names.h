// The names of a heap profile after a rebase.
#ifndef MP_REBASE_NAMES_H
#define MP_REBASE_NAMES_H

#include "rebase/stacks.h"

/** Gives `names` each function of the new stacks, with the file and the line that it now has. A profile that
 * `has_changed` is of no build any more, so the modules that were given lose their build ids. */
MP_MUST_USE struct mp_error *mp_carry_names(struct mp_names *names, const struct mp_stack_carrier *carrier,
											bool has_changed);

#endif
