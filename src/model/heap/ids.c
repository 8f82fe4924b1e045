#include "model/heap/ids.h"

#include "base/hash.h"

enum { LOCATION_BYTES = 16 };

static void store_location(uint8_t *bytes, const struct mp_frame *frame)
{
	mp_store(bytes, frame->function, 8);
	mp_store(bytes + 8, frame->line_offset, 4);
	mp_store(bytes + 12, frame->column, 4);
}

static void store_frame(uint8_t bytes[MP_STORED_FRAME_BYTES], const struct mp_frame *frame)
{
	store_location(bytes, frame);
	bytes[LOCATION_BYTES] = frame->is_inline;
}

void mp_put_stored_frame(struct mp_buffer *out, const struct mp_frame *frame)
{
	uint8_t bytes[MP_STORED_FRAME_BYTES];
	store_frame(bytes, frame);
	mp_put_bytes(out, bytes, sizeof(bytes));
}

struct mp_frame mp_take_stored_frame(struct mp_cursor *cursor)
{
	struct mp_frame frame;
	frame.function = mp_take_u64(cursor);
	frame.line_offset = mp_take_u32(cursor);
	frame.column = mp_take_u32(cursor);
	frame.is_inline = mp_take_u8(cursor);
	return frame;
}

uint64_t mp_llvm_frame_id(const struct mp_frame *frame)
{
	uint8_t bytes[MP_STORED_FRAME_BYTES];
	store_frame(bytes, frame);
	return mp_blake3_64(bytes, sizeof(bytes));
}

uint64_t mp_old_llvm_frame_id(const struct mp_frame *frame)
{
	uint64_t id = 0, fields[] = {frame->function, frame->line_offset, frame->column, frame->is_inline};
	for (size_t i = 0; i < MP_COUNT(fields); i++)
		id ^= fields[i] + 0x9e3779b97f4a7c15 + (id << 6) + (id >> 2);
	return id;
}

struct mp_error *mp_llvm_context_id(const struct mp_stacks *stacks, mp_stack_id stack, uint64_t *id)
{
	struct mp_stack members = mp_stack_of(stacks, stack);
	MP_AUTO_FREE uint8_t *bytes = NULL;
	MP_TRY(MP_ALLOCATE(&bytes, members.depth * LOCATION_BYTES));
	for (size_t i = 0; i < members.depth; i++)
		store_location(bytes + i * LOCATION_BYTES, mp_frame_of(stacks, members.frames[i]));
	*id = mp_blake3_64(bytes, members.depth * LOCATION_BYTES);
	return NULL;
}
