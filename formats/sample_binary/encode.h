// Writes the parts that the binary sample formats are made of.
#ifndef MP_FORMATS_SAMPLE_BINARY_ENCODE_H
#define MP_FORMATS_SAMPLE_BINARY_ENCODE_H

#include "model/sample/order.h"

struct mp_listed_name {
	struct mp_str text; // empty if unknown
	uint64_t guid;
};

enum mp_root_choice { MP_ALL_ROOTS, MP_ROOTS_WITH_INLINEES, MP_ROOTS_WITHOUT_INLINEES };

struct mp_sample_encoder {
	const struct mp_profile *profile;
	bool writes_guids, writes_vtables;
	enum mp_root_choice choice; // of the nodes and the offsets that are written next

	// What the profile holds.
	bool has_named, has_unnamed, has_unique_suffix, has_vtables, has_attributes;

	mp_sample_nodes roots;               // in the order of the file
	MP_VEC(struct mp_listed_name) names; // in the order of the file
	struct mp_keys name_indexes;
	mp_u32_vec by_context; // positions in `roots`, in the order of the context table
	mp_u32_vec keys;       // beside `roots`: the index of its context or its name
	mp_u64_vec offsets;    // beside `roots`, once the nodes are written
	mp_sample_entries records, callees;
	mp_sample_entries inlinees; // of all the nodes that are open
};

MP_MUST_USE struct mp_error *mp_sample_encoder_init(struct mp_sample_encoder *encoder,
													const struct mp_profile *profile);
void mp_sample_encoder_deinit(struct mp_sample_encoder *encoder);

typedef struct mp_error *mp_encode_part(struct mp_sample_encoder *encoder, struct mp_buffer *out);

MP_MUST_USE mp_encode_part mp_encode_summary, mp_encode_names, mp_encode_contexts, mp_encode_nodes, mp_encode_symbols,
	mp_encode_metadata;
/** After the nodes. */
MP_MUST_USE mp_encode_part mp_encode_offsets;

static inline bool mp_stores_attributes(const struct mp_sample_encoder *encoder)
{
	const struct mp_samples *samples = &encoder->profile->samples;
	return encoder->has_attributes || samples->has_contexts || samples->is_preinlined;
}

#endif
