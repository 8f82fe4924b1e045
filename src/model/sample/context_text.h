// Calling contexts as LLVM's text formats spell them: "main:3 @ work:2.1 @ leaf", outermost first.
#ifndef MP_MODEL_SAMPLE_CONTEXT_TEXT_H
#define MP_MODEL_SAMPLE_CONTEXT_TEXT_H

#include "base/buffer.h"
#include "model/names.h"
#include "model/sample/table.h"
#include "model/stacks.h"

#define MP_FRAME_SEPARATOR " @ "

/** Set the first two fields. */
struct mp_context_reader {
	struct mp_stacks *stacks;
	struct mp_names *names;

	struct mp_strings frame_texts;
	mp_u32_vec frame_of_text;
	mp_u32_vec frames; // of the context last read, leaf first
};

/** Reads what stands between the brackets into `frames`. Errors have no place. */
MP_MUST_USE struct mp_error *mp_read_context(struct mp_context_reader *reader, struct mp_str text);
void mp_context_reader_deinit(struct mp_context_reader *reader);
/** Takes the last frame off a context that is not empty. */
struct mp_str mp_cut_last_frame(struct mp_str *context);

/** No symbol starts with a digit, so a number is taken for a GUID that was printed for want of a name. */
MP_MUST_USE struct mp_error *mp_read_sample_name(struct mp_names *names, struct mp_str name, uint64_t *guid);
MP_MUST_USE struct mp_error *mp_check_sample_offset(struct mp_sample_location at);
/** Reads "OFFSET" or "OFFSET.DISCRIMINATOR". */
bool mp_parse_sample_location(struct mp_str word, struct mp_sample_location *at);
void mp_put_sample_location(struct mp_buffer *out, struct mp_sample_location at);
// Text has no escapes. A name, which is not empty, reads back only if it fits text and also its place in a context.
bool mp_name_fits_text(struct mp_str name);
bool mp_name_fits_caller(struct mp_str name);
bool mp_name_fits_leaf(struct mp_str name);
/** Whether all are ordinary symbols, which need none of those tests. */
bool mp_names_fit_anywhere(const struct mp_names *names);
/** The same for one of them. */
bool mp_name_fits_anywhere(struct mp_str name);
/** A function's name, or its GUID in decimal. A caller's location and the separator follow. */
void mp_put_context_frame(struct mp_buffer *out, const struct mp_names *names, const struct mp_frame *frame,
						  bool is_leaf);

#endif
