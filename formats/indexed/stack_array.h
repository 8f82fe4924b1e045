// The frame array and the stack array of V3 and V4: a radix tree in which stacks share their outer ends.
#ifndef MP_FORMATS_INDEXED_STACK_ARRAY_H
#define MP_FORMATS_INDEXED_STACK_ARRAY_H

#include "base/cursor.h"
#include "base/log.h"
#include "model/heap/records.h"

struct mp_stack_array {
	struct mp_cursor words;
	mp_u32_vec frames;              // the model's id for each stored frame
	mp_u32_vec references_plus_one; // by word
	mp_u32_vec starts, stacks;      // by reference: its word, and its stack or MP_NO_ID
	uint64_t total_frames;
};

/** `file` stands at the frame array. Adds its frames to `stacks`. */
MP_MUST_USE struct mp_error *mp_open_stack_array(struct mp_stack_array *array, struct mp_cursor *file, uint64_t start,
												 uint64_t end, struct mp_stacks *stacks);
/** Takes a site's index into the array, and numbers the distinct ones from 0. In an audit a bad one yields MP_NO_ID. */
MP_MUST_USE struct mp_error *mp_take_stack_reference(struct mp_stack_array *array, struct mp_cursor *site,
													 struct mp_log *log, uint32_t *reference);
/** Fills `array->stacks`. No reference can be taken afterwards. */
MP_MUST_USE struct mp_error *mp_decode_stacks(struct mp_stack_array *array, struct mp_stacks *stacks,
											  struct mp_log *log);
/** Readies the cache for the reference that lies `distance` bytes ahead, if there is one. */
void mp_prefetch_stack_reference(const struct mp_stack_array *array, const struct mp_cursor *site, size_t distance);
void mp_stack_array_deinit(struct mp_stack_array *array);

struct mp_stack_array_writer {
	const struct mp_stacks *stacks;
	const struct mp_stack_usage *usage;
	const uint64_t *frame_keys; // LLVM's id, by frame
	unsigned threads;
};

/** Writes both arrays as LLVM orders them. `starts` receives the index by stack. */
MP_MUST_USE struct mp_error *mp_write_stack_array(struct mp_buffer *out, const struct mp_stack_array_writer *writer,
												  uint64_t *starts, uint64_t *array_offset);

#endif
