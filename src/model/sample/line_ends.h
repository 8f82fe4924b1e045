// The only sign that sample text or address counters were cut inside a number: the last line has no end.
#ifndef MP_MODEL_SAMPLE_LINE_ENDS_H
#define MP_MODEL_SAMPLE_LINE_ENDS_H

#include "base/input.h"

/** `line` is what mp_input_take_line has just yielded. */
static inline bool mp_lacks_line_end(const struct mp_input *input, struct mp_str line)
{
	return MP_UNLIKELY(!input->window.size) && line.size && line.data + line.size == input->window.data;
}

MP_MUST_USE static inline struct mp_error *mp_warn_of_line_end(struct mp_log *log, struct mp_place place)
{
	return mp_warn(
		log, MP_RULE_NO_END_MARK, place,
		"the last line has no line end, so the file may be cut short; copy or make it again, or end the line");
}

#endif
