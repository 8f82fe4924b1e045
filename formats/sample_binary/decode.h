// Reads the parts that the binary sample formats are made of. Each function reads one from the cursor.
#ifndef MP_FORMATS_SAMPLE_BINARY_DECODE_H
#define MP_FORMATS_SAMPLE_BINARY_DECODE_H

#include "base/cursor.h"
#include "model/profile.h"
#include "model/sample/summary.h"

#define MP_SAMPLE_REMEDY "the file is damaged, so copy or make it again"

/** Where a top-level node starts within its section. */
struct mp_node_offset {
	uint64_t offset;
	mp_stack_id context;
};

typedef MP_VEC(struct mp_node_offset) mp_node_offsets;

struct mp_decoded_name {
	uint64_t guid;
	mp_stack_id context; // of the function on its own; MP_NO_ID until needed
};

/** Set `profile`. */
struct mp_sample_decoder {
	struct mp_profile *profile;
	bool has_vtables, has_attributes, has_summary;
	struct mp_sample_summary summary;            // as stored; its percentiles are 0 unless there are as many as usual
	struct mp_sample_summary top_level, inlined; // the totals of the nodes that were read
	MP_VEC(struct mp_decoded_name) names;
	mp_u32_vec contexts; // stack ids
	mp_node_offsets declared_offsets, real_offsets;
};

MP_MUST_USE struct mp_error *mp_decode_summary(struct mp_sample_decoder *decoder, struct mp_cursor *cursor);
MP_MUST_USE struct mp_error *mp_decode_names(struct mp_sample_decoder *decoder, struct mp_cursor *cursor,
											 uint64_t flags);
MP_MUST_USE struct mp_error *mp_decode_contexts(struct mp_sample_decoder *decoder, struct mp_cursor *cursor);
MP_MUST_USE struct mp_error *mp_decode_offsets(struct mp_sample_decoder *decoder, struct mp_cursor *cursor);
// These three read to the cursor's end.
MP_MUST_USE struct mp_error *mp_decode_nodes(struct mp_sample_decoder *decoder, struct mp_cursor *cursor);
MP_MUST_USE struct mp_error *mp_decode_symbols(struct mp_sample_decoder *decoder, struct mp_cursor *cursor);
MP_MUST_USE struct mp_error *mp_decode_metadata(struct mp_sample_decoder *decoder, struct mp_cursor *cursor,
												uint64_t flags);
void mp_sample_decoder_deinit(struct mp_sample_decoder *decoder);

#endif
