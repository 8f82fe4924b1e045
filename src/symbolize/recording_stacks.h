// The distinct stacks of a recording, first as addresses and then as source frames.
#ifndef MP_SYMBOLIZE_RECORDING_STACKS_H
#define MP_SYMBOLIZE_RECORDING_STACKS_H

#include "symbolize/recording.h"

/** A place in a recorded process that does not depend on where things were loaded. */
struct mp_recorded_spot {
	enum { MP_SPOT_IN_BINARY, MP_SPOT_IN_FILE, MP_SPOT_UNMAPPED } kind;
	uint32_t owner;   // the number of the binary, or of the recording's file
	uint64_t address; // the binary's own; 0 elsewhere
};

/** The values of mp_period_kind. */
struct mp_sample_count {
	uint64_t values[2];
};

typedef MP_VEC(struct mp_sample_count) mp_sample_counts;

/** What one thread saw. The order of its stacks depends on timing. */
struct mp_stack_share {
	MP_VEC(struct mp_recorded_spot) spots;
	struct mp_index spot_index;
	struct mp_stacks stacks; // their members are numbers of spots, not of frames
	mp_sample_counts counts; // by stack
	mp_u32_vec scratch;
	struct mp_recent_spot {
		uint64_t address;
		struct mp_address_space space;
		uint32_t id_plus_one;
		bool is_in_binary;
	} recent[4096]; // by a hash of the address
};

struct mp_address_stacks {
	MP_VEC(struct mp_stack_share) shares;
};

/** Scans the recording. */
MP_MUST_USE struct mp_error *mp_gather_address_stacks(struct mp_address_stacks *stacks, struct mp_recording *recording,
													  unsigned threads);
void mp_address_stacks_deinit(struct mp_address_stacks *stacks);

/** Adds to the count of a stack, which is known or else the next new one. */
MP_MUST_USE struct mp_error *mp_count_stack(mp_sample_counts *counts, mp_stack_id stack, struct mp_sample_count count);

/** Adds the stacks with their inlined frames to the view, and their leaves to the facts' symbols. */
MP_MUST_USE struct mp_error *mp_name_address_stacks(struct mp_recording_facts *facts, struct mp_view *view,
													const struct mp_address_stacks *stacks,
													const struct mp_recording_reader *reader);

#endif
