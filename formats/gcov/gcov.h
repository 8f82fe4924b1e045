// The sample profile that GCC reads with -fauto-profile. README.md has the layout.
#ifndef MP_FORMATS_GCOV_GCOV_H
#define MP_FORMATS_GCOV_GCOV_H

#include "base/buffer.h"
#include "base/input.h"
#include "base/log.h"
#include "model/profile.h"

bool mp_gcov_recognise(struct mp_str start);
MP_MUST_USE struct mp_error *mp_gcov_read(struct mp_profile *profile, struct mp_input *input, struct mp_log *log);

/** All the releases that read the version of this one, such as "GCC 12 to 15". */
const char *mp_gcov_readers(uint64_t release);
/** Refuses a number that is no release with -fauto-profile. */
MP_MUST_USE struct mp_error *mp_check_gcc_release(uint64_t release);
/** For that release of GCC. With 0 it is for the profile's own, or else for 12 to 15. */
MP_MUST_USE struct mp_error *mp_gcov_write(struct mp_buffer *out, const struct mp_profile *profile, uint64_t release,
										   struct mp_log *log);

#endif
