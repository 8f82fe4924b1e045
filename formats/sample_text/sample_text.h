// LLVM's sample profiles as text. README.md describes the layout.
#ifndef MP_FORMATS_SAMPLE_TEXT_H
#define MP_FORMATS_SAMPLE_TEXT_H

#include "base/input.h"
#include "model/profile.h"

bool mp_sample_text_recognise(struct mp_str start);
MP_MUST_USE struct mp_error *mp_sample_text_read(struct mp_profile *profile, struct mp_input *input,
												 struct mp_log *log);
/** 0 threads count as 1. */
MP_MUST_USE struct mp_error *mp_sample_text_write(struct mp_buffer *out, const struct mp_profile *profile,
												  unsigned threads, struct mp_log *log);

#endif
