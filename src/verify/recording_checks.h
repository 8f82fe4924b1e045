// All that speaks against making a profile of a recording, as findings.
#ifndef MP_VERIFY_RECORDING_CHECKS_H
#define MP_VERIFY_RECORDING_CHECKS_H

#include "base/input.h"
#include "formats/load_options.h"

/** `log` audits. Damage is a finding, not a failure. */
MP_MUST_USE struct mp_error *mp_check_recording(struct mp_input *input, const struct mp_load_options *options,
												struct mp_log *log);

#endif
