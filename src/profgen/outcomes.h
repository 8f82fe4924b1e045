// Adds up what the threads learnt of a recording, judges it, and tells the user.
#ifndef MP_PROFGEN_OUTCOMES_H
#define MP_PROFGEN_OUTCOMES_H

#include "profgen/unwinder.h"

/** Moves an unwinder's outcomes to `sum`, and its samples outside the binary, `weight` times each, to `modules`. */
MP_MUST_USE struct mp_error *mp_take_outcomes(struct mp_outcomes *sum, struct mp_tallies *modules,
											  struct mp_unwinder *unwinder, const struct mp_recording *recording,
											  uint64_t weight);
/** Fails if the recording is of another build. Reports what it lacks. `binary` is a number in the recording. */
MP_MUST_USE struct mp_error *mp_judge_outcomes(const struct mp_recording *recording, uint32_t binary,
											   const struct mp_outcomes *outcomes, struct mp_log *log);
/** Why no sample of the recording was of use, with a table of where they went. */
MP_MAKES_ERROR struct mp_error *mp_explain_no_samples(const struct mp_recording *recording, uint32_t binary,
													  const struct mp_outcomes *outcomes);

#endif
