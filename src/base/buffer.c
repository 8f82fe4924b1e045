#include "base/buffer.h"

#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum { FIRST_CAPACITY = 128, FILE_CAPACITY = 256 << 10, WRITEBACK_STEP = 2 << 20, PAGE_BYTES = 4096 };

static const char hex_digits[] = "0123456789abcdef";

void mp_buffer_deinit(struct mp_buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct mp_buffer){0};
}

struct mp_error *mp_buffer_error(const struct mp_buffer *buffer)
{
	return buffer->failure ? mp_fail_errno(buffer->path, "write", buffer->failure) : NULL;
}

static void write_fully(struct mp_buffer *buffer, struct mp_str bytes)
{
	MP_AUTO(mp_buffer) encoded = {0};
	uint64_t steps = buffer->drained / WRITEBACK_STEP;
	buffer->drained += bytes.size;
	if (buffer->encode && !buffer->failure && (bytes.size || !buffer->drained)) {
		buffer->encode(&encoded, bytes);
		buffer->failure = encoded.failure;
		bytes = mp_buffer_str(&encoded);
	}
	while (bytes.size && !buffer->failure) {
		ssize_t written = write(buffer->fd, bytes.data, bytes.size);
		if (written >= 0)
			bytes = mp_str_after(bytes, (size_t)written);
		else if (errno == EAGAIN)
			poll(&(struct pollfd){buffer->fd, POLLOUT}, 1, -1);
		else if (errno != EINTR)
			buffer->failure = errno;
	}
	// This waits for nothing, and the sync at the end reports any failure.
	if (buffer->will_be_synced && buffer->drained / WRITEBACK_STEP > steps)
		sync_file_range(buffer->fd, 0, (off_t)(buffer->drained - buffer->drained % PAGE_BYTES), SYNC_FILE_RANGE_WRITE);
}

void mp_buffer_drain(struct mp_buffer *buffer)
{
	if (buffer->path) {
		write_fully(buffer, mp_buffer_str(buffer));
		buffer->size = 0;
	}
}

// One byte always stays free, for the NUL of mp_buffer_text.
char *mp_buffer_make_room(struct mp_buffer *buffer, size_t size)
{
	if (buffer->size)
		mp_buffer_drain(buffer);
	if (buffer->failure)
		return NULL;
	size_t needed = mp_saturating_add(buffer->size + 1, size), least = buffer->path ? FILE_CAPACITY : FIRST_CAPACITY;
	struct mp_error *error = mp_vec_reserve((void *)&buffer->data, &buffer->capacity, MP_MAX(needed, least), 1);
	if (error) {
		mp_error_destroy(error);
		buffer->failure = ENOMEM;
		return NULL;
	}
	return buffer->data + buffer->size;
}

const char *mp_buffer_text(struct mp_buffer *buffer)
{
	if (buffer->failure || !buffer->data)
		return "";
	buffer->data[buffer->size] = '\0';
	return buffer->data;
}

void mp_put_many_bytes(struct mp_buffer *buffer, const void *bytes, size_t size)
{
	if (buffer->path && size >= FILE_CAPACITY) {
		if (buffer->size)
			mp_buffer_drain(buffer);
		write_fully(buffer, (struct mp_str){bytes, size});
		return;
	}
	char *room = size ? mp_buffer_room(buffer, size) : NULL;
	if (room) {
		memcpy(room, bytes, size);
		buffer->size += size;
	}
}

void mp_put_uleb128(struct mp_buffer *buffer, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		mp_put_integer(buffer, value | 0x80, 1);
	mp_put_integer(buffer, value, 1);
}

void mp_put_repeated(struct mp_buffer *buffer, char c, size_t count)
{
	char *room = mp_buffer_room(buffer, count);
	if (room) {
		memset(room, c, count);
		buffer->size += count;
	}
}

void mp_patch_u64(struct mp_buffer *buffer, size_t offset, uint64_t value)
{
	if (!buffer->failure)
		mp_store(buffer->data + offset, value, 8);
}

static inline void put_digits(struct mp_buffer *buffer, uint64_t value, unsigned base)
{
	char digits[20];
	size_t first = sizeof(digits);
	do {
		digits[--first] = hex_digits[value % base];
		value /= base;
	} while (value);
	mp_put_bytes(buffer, digits + first, sizeof(digits) - first);
}

void mp_put_decimal(struct mp_buffer *buffer, uint64_t value)
{
	put_digits(buffer, value, 10);
}

void mp_put_hex(struct mp_buffer *buffer, uint64_t value)
{
	put_digits(buffer, value, 16);
}

void mp_put_hex_bytes(struct mp_buffer *buffer, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		mp_put_char(buffer, hex_digits[bytes[i] >> 4]);
		mp_put_char(buffer, hex_digits[bytes[i] & 15]);
	}
}

void mp_printf(struct mp_buffer *buffer, const char *format, ...)
{
	for (size_t wanted = FIRST_CAPACITY / 2;;) {
		char *room = mp_buffer_room(buffer, wanted);
		if (!room)
			return;
		va_list arguments;
		va_start(arguments, format);
		int length = vsnprintf(room, buffer->capacity - buffer->size, format, arguments);
		va_end(arguments);
		if (length < 0) {
			buffer->failure = ENOMEM;
			return;
		}
		wanted = (size_t)length;
		if (wanted < buffer->capacity - buffer->size) {
			buffer->size += wanted;
			return;
		}
	}
}
