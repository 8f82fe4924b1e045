// The names that sample text cannot hold. It has no escapes, so they would read back as something else.
#ifndef MP_FORMATS_SAMPLE_TEXT_NAMES_H
#define MP_FORMATS_SAMPLE_TEXT_NAMES_H

#include "model/profile.h"

MP_MUST_USE struct mp_error *mp_check_names_for_text(const struct mp_profile *profile);

#endif
