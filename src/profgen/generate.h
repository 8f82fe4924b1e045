// The back half of profgen: from address counters to a finished sample profile.
#ifndef MP_PROFGEN_GENERATE_H
#define MP_PROFGEN_GENERATE_H

#include "profgen/finish.h"
#include "profgen/generators.h"

/** `profile` has no samples yet, and the program was opened with its names. Releases the counters once they are used,
 * since the later steps need their memory. */
MP_MUST_USE struct mp_error *mp_generate_profile(struct mp_profile *profile, struct mp_program *program,
												 struct mp_counters *counters,
												 const struct mp_generator_options *options,
												 const struct mp_finish_options *finish, struct mp_log *log);

/** Closes the program's books for a job whose output is the counters themselves. */
MP_MUST_USE struct mp_error *mp_account_for_counters(struct mp_program *program, const struct mp_counters *counters,
													 struct mp_log *log);

/** Replaces samples that have no branch stacks with a count for each jump and call, as BOLT needs them. */
MP_MUST_USE struct mp_error *mp_estimate_edges(struct mp_counters *counters, const struct mp_program *program,
											   struct mp_log *log);

/** Lists every function of the program in the profile, so that the compiler can tell "never ran" from "new". */
MP_MUST_USE struct mp_error *mp_add_symbol_list(struct mp_profile *profile, const struct mp_program *program);

#endif
