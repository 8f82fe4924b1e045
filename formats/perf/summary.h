// What there is to tell people about a recording once it has been scanned.
#ifndef MP_FORMATS_PERF_SUMMARY_H
#define MP_FORMATS_PERF_SUMMARY_H

#include "formats/perf/recording.h"

/** Warns of lost samples, of events and guests that were left out, and of binaries that are not the recorded
 * ones or whose place is a guess. */
MP_MUST_USE struct mp_error *mp_recording_warn(const struct mp_recording *recording);
/** Fails if the frames of the call stacks are not addresses. */
MP_MUST_USE struct mp_error *mp_recording_check_stacks(const struct mp_recording *recording);
/** An indented table of where the samples went, the largest share first. */
MP_MUST_USE struct mp_error *mp_put_sample_places(struct mp_buffer *out, const struct mp_recording *recording);
/** The likely reason, with its remedy, why no sample lies in a wanted binary. Puts nothing if some do. */
void mp_put_why_unsampled(struct mp_buffer *out, const struct mp_recording *recording, uint32_t binary);

#endif
