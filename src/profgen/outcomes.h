// Tells the user what became of the samples of a recording.
#ifndef MP_PROFGEN_OUTCOMES_H
#define MP_PROFGEN_OUTCOMES_H

#include "profgen/unwinder.h"

/** Reports what was left out, and fails if the call stacks cannot be trusted. `outcomes` are those of all threads. */
MP_MUST_USE struct mp_error *mp_report_outcomes(const struct mp_recording *recording, const uint64_t *outcomes,
												const struct mp_unwinding *unwinding);
/** Why no sample of the recording was of use, with a table of where they went. */
MP_MAKES_ERROR struct mp_error *mp_explain_no_samples(const struct mp_recording *recording, const uint64_t *outcomes);

#endif
