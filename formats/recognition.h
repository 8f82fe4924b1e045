// Tells by its start what an input is: a format that is read, a damaged or packed profile, or something else.
#ifndef MP_FORMATS_RECOGNITION_H
#define MP_FORMATS_RECOGNITION_H

#include "base/input.h"
#include "formats/registry.h"

/** Consumes nothing. What is plainly no profile, such as a program, is an error of the kind MP_MISMATCH. Any other
 * error means that a profile is there and cannot be read. If nothing is plain, the format is MP_FORMAT_UNKNOWN. */
MP_MUST_USE struct mp_error *mp_recognise(struct mp_input *input, enum mp_format *format);

/** For an input that was not recognised: whether its name says that it was meant to be a profile. */
bool mp_is_named_like_a_profile(const struct mp_input *input);

#endif
