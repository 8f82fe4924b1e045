// Where writers put their bytes. All zeros is a buffer that grows in memory; one that belongs to an `mp_output`
// drains into its file. It remembers its first failure and ignores what follows, so a writer asks once.
#ifndef MP_BASE_BUFFER_H
#define MP_BASE_BUFFER_H

#include "base/bytes.h"
#include "base/error.h"
#include "base/str.h"

struct mp_buffer {
	char *data;
	size_t size, capacity;
	int failure;      // an errno value
	const char *path; // of the file that it drains into, or NULL
	int fd;
	uint64_t drained;
	bool will_be_synced; // so the disk may as well start on what has been drained
	/** May be NULL. Appends to `out` what the file is to get for these bytes. */
	void (*encode)(struct mp_buffer *out, struct mp_str bytes);
};

void mp_buffer_deinit(struct mp_buffer *buffer);
/** The first failure as an error, or NULL. */
MP_MUST_USE struct mp_error *mp_buffer_error(const struct mp_buffer *buffer);
/** Writes what is pending to the file, if there is one. */
void mp_buffer_drain(struct mp_buffer *buffer);
char *mp_buffer_make_room(struct mp_buffer *buffer, size_t size);

/** Room for `size` bytes, or NULL after a failure. Add to `buffer->size` what was used of it. */
static inline char *mp_buffer_room(struct mp_buffer *buffer, size_t size)
{
	if (MP_UNLIKELY(buffer->capacity - buffer->size <= size))
		return mp_buffer_make_room(buffer, size);
	return buffer->data + buffer->size;
}

static inline struct mp_str mp_buffer_str(const struct mp_buffer *buffer)
{
	return (struct mp_str){buffer->data, buffer->size};
}

/** The contents with a NUL after them; "" after a failure. Valid until the next write. */
const char *mp_buffer_text(struct mp_buffer *buffer);

void mp_put_many_bytes(struct mp_buffer *buffer, const void *bytes, size_t size);

static inline void mp_put_bytes(struct mp_buffer *buffer, const void *bytes, size_t size)
{
	if (MP_UNLIKELY(buffer->capacity - buffer->size <= size)) {
		mp_put_many_bytes(buffer, bytes, size);
	} else if (size) {
		memcpy(buffer->data + buffer->size, bytes, size);
		buffer->size += size;
	}
}

static inline void mp_put_str(struct mp_buffer *buffer, struct mp_str text)
{
	mp_put_bytes(buffer, text.data, text.size);
}

static inline void mp_put_text(struct mp_buffer *buffer, const char *text)
{
	mp_put_bytes(buffer, text, strlen(text));
}

static inline void mp_put_char(struct mp_buffer *buffer, char c)
{
	mp_put_bytes(buffer, &c, 1);
}

/** The low `width` bytes of `value`, little-endian. */
static inline void mp_put_integer(struct mp_buffer *buffer, uint64_t value, size_t width)
{
	char *room = mp_buffer_room(buffer, 8);
	if (room) {
		mp_store(room, value, 8);
		buffer->size += width;
	}
}

static inline void mp_put_u32(struct mp_buffer *buffer, uint32_t value)
{
	mp_put_integer(buffer, value, 4);
}

static inline void mp_put_u64(struct mp_buffer *buffer, uint64_t value)
{
	mp_put_integer(buffer, value, 8);
}

void mp_put_uleb128(struct mp_buffer *buffer, uint64_t value);
void mp_put_repeated(struct mp_buffer *buffer, char c, size_t count);
/** Overwrites bytes put earlier, in a buffer that grows in memory. */
void mp_patch_u64(struct mp_buffer *buffer, size_t offset, uint64_t value);

void mp_put_decimal(struct mp_buffer *buffer, uint64_t value);
/** Lower case, with no prefix and no padding. */
void mp_put_hex(struct mp_buffer *buffer, uint64_t value);
/** Two digits a byte. */
void mp_put_hex_bytes(struct mp_buffer *buffer, const uint8_t *bytes, size_t size);
MP_PRINTF(2, 3) void mp_printf(struct mp_buffer *buffer, const char *format, ...);

#endif
