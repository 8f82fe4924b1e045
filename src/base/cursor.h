// A bounds-checked reader of binary data that remembers its first failure. After one, every read yields zero, so a
// decoder reads like the format's description and asks once. A cursor owns nothing and may be copied.
#ifndef MP_BASE_CURSOR_H
#define MP_BASE_CURSOR_H

#include "base/bytes.h"
#include "base/error.h"
#include "base/log.h"
#include "base/str.h"

struct mp_cursor {
	const uint8_t *origin; // offsets count from here
	const uint8_t *at, *end;
	const char *path;
	struct mp_cursor_fault {
		enum { MP_NO_FAULT, MP_FAULT_OVERRUN, MP_FAULT_COUNT, MP_FAULT_OFFSET, MP_FAULT_LEB128 } kind;
		const char *what;
		uint64_t offset, wanted, available;
	} fault;
};

struct mp_cursor mp_cursor_over(const void *data, size_t size, const char *path);
/** The first failure as an error, or NULL. */
MP_MUST_USE struct mp_error *mp_cursor_error(const struct mp_cursor *cursor);
__attribute__((cold)) void mp_cursor_overrun(struct mp_cursor *cursor, uint64_t wanted);

static inline bool mp_cursor_ok(const struct mp_cursor *cursor)
{
	return cursor->fault.kind == MP_NO_FAULT;
}

static inline size_t mp_cursor_left(const struct mp_cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

static inline size_t mp_cursor_offset(const struct mp_cursor *cursor)
{
	return (size_t)(cursor->at - cursor->origin);
}

static inline struct mp_place mp_cursor_place(const struct mp_cursor *cursor)
{
	return MP_BYTE(cursor->path, mp_cursor_offset(cursor));
}

/** Steps over `size` bytes and returns them, or NULL if they are not there. */
static inline const uint8_t *mp_take_bytes(struct mp_cursor *cursor, uint64_t size)
{
	if (MP_UNLIKELY(size > mp_cursor_left(cursor))) {
		mp_cursor_overrun(cursor, size);
		return NULL;
	}
	cursor->at += size;
	return cursor->at - size;
}

/** A little-endian integer of `width` bytes, at most 8. */
static inline uint64_t mp_take(struct mp_cursor *cursor, size_t width)
{
	const uint8_t *bytes = mp_take_bytes(cursor, width);
	return bytes ? mp_load(bytes, width) : 0;
}

static inline uint8_t mp_take_u8(struct mp_cursor *cursor)
{
	return (uint8_t)mp_take(cursor, 1);
}

static inline uint16_t mp_take_u16(struct mp_cursor *cursor)
{
	return (uint16_t)mp_take(cursor, 2);
}

static inline uint32_t mp_take_u32(struct mp_cursor *cursor)
{
	return (uint32_t)mp_take(cursor, 4);
}

static inline uint64_t mp_take_u64(struct mp_cursor *cursor)
{
	return mp_take(cursor, 8);
}

uint64_t mp_take_long_uleb128(struct mp_cursor *cursor);
int64_t mp_take_long_sleb128(struct mp_cursor *cursor);

static inline uint64_t mp_take_uleb128(struct mp_cursor *cursor)
{
	if (MP_UNLIKELY(mp_cursor_left(cursor) < 2 || cursor->at[0] & cursor->at[1] & 0x80))
		return mp_take_long_uleb128(cursor);
	// One byte and two are both common, so a branch between them would often be mispredicted.
	uint64_t is_long = cursor->at[0] >> 7, value = (cursor->at[0] & 0x7fU) | (cursor->at[1] & -is_long) << 7;
	cursor->at += 1 + is_long;
	return value;
}

static inline int64_t mp_take_sleb128(struct mp_cursor *cursor)
{
	if (MP_UNLIKELY(mp_cursor_left(cursor) < 2 || cursor->at[0] & cursor->at[1] & 0x80))
		return mp_take_long_sleb128(cursor);
	int64_t sign = 0x40 << 7 * (cursor->at[0] >> 7);
	return ((int64_t)mp_take_uleb128(cursor) ^ sign) - sign;
}

/** `size` bytes as text; empty if they are not there. */
struct mp_str mp_take_str(struct mp_cursor *cursor, uint64_t size);
/** Text that ends in a NUL, without it. */
struct mp_str mp_take_c_string(struct mp_cursor *cursor);
/** A cursor over the next `size` bytes, with the same offsets. Ask each of the two for its own failure. */
struct mp_cursor mp_take_part(struct mp_cursor *cursor, uint64_t size);

/** Returns `count` if that many items of at least `item_size` bytes can follow, else fails and returns 0. */
size_t mp_check_count(struct mp_cursor *cursor, uint64_t count, size_t item_size, const char *plural);
/** A checked 64-bit count. */
size_t mp_take_count(struct mp_cursor *cursor, size_t item_size, const char *plural);
/** Moves to an offset from the origin. `what` names the part that should be there. */
void mp_cursor_seek(struct mp_cursor *cursor, uint64_t offset, const char *what);

/** Refuses anything but padding in the rest of a file, since it may be a second profile. */
MP_MUST_USE struct mp_error *mp_cursor_check_end(const struct mp_cursor *file, struct mp_log *log);

#endif
