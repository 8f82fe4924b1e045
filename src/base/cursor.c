#include "base/cursor.h"

#include <inttypes.h>

#define REMEDY "the file is cut short or damaged, so copy or make it again"

struct mp_cursor mp_cursor_over(const void *data, size_t size, const char *path)
{
	const uint8_t *bytes = data ? data : "";
	return (struct mp_cursor){.origin = bytes, .at = bytes, .end = bytes + size, .path = path};
}

static void fail(struct mp_cursor *cursor, struct mp_cursor_fault fault)
{
	if (mp_cursor_ok(cursor)) {
		cursor->fault = fault;
		cursor->fault.offset = mp_cursor_offset(cursor);
	}
	cursor->at = cursor->end;
}

void mp_cursor_overrun(struct mp_cursor *cursor, uint64_t wanted)
{
	fail(cursor, (struct mp_cursor_fault){MP_FAULT_OVERRUN, .wanted = wanted, .available = mp_cursor_left(cursor)});
}

struct mp_error *mp_cursor_error(const struct mp_cursor *cursor)
{
	const struct mp_cursor_fault *fault = &cursor->fault;
	struct mp_place place = MP_BYTE(cursor->path, fault->offset);
	switch (fault->kind) {
	case MP_FAULT_OVERRUN:
		return mp_fail(place, "%" PRIu64 " bytes are needed here, but only %" PRIu64 " remain; " REMEDY, fault->wanted,
					   fault->available);
	case MP_FAULT_COUNT:
		return mp_fail(place, "%" PRIu64 " %s are declared, but only %" PRIu64 " bytes remain; " REMEDY, fault->wanted,
					   fault->what, fault->available);
	case MP_FAULT_OFFSET:
		return mp_fail(place, "%s should be at byte %" PRIu64 ", but the data ends at %" PRIu64 "; " REMEDY,
					   fault->what, fault->wanted, fault->available);
	case MP_FAULT_LEB128:
		return mp_fail(place, "a variable-length number has more than 64 bits; " REMEDY);
	case MP_NO_FAULT:
		break;
	}
	return NULL;
}

// Returns the bits read; `sign_from` is the first bit that a negative number fills with ones, else 64 or more.
static uint64_t take_leb128(struct mp_cursor *cursor, unsigned *sign_from)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = mp_take_u8(cursor);
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80) {
			*sign_from = byte & 0x40 ? shift + 7 : 64;
			return mp_cursor_ok(cursor) ? value : 0;
		}
	}
	fail(cursor, (struct mp_cursor_fault){.kind = MP_FAULT_LEB128});
	*sign_from = 64;
	return 0;
}

uint64_t mp_take_long_uleb128(struct mp_cursor *cursor)
{
	unsigned sign_from;
	return take_leb128(cursor, &sign_from);
}

int64_t mp_take_long_sleb128(struct mp_cursor *cursor)
{
	unsigned sign_from;
	uint64_t value = take_leb128(cursor, &sign_from);
	return (int64_t)(sign_from < 64 ? value | UINT64_MAX << sign_from : value);
}

struct mp_str mp_take_str(struct mp_cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = mp_take_bytes(cursor, size);
	return bytes ? (struct mp_str){(const char *)bytes, size} : mp_str("");
}

struct mp_str mp_take_c_string(struct mp_cursor *cursor)
{
	struct mp_str text = mp_take_str(cursor, strnlen((const char *)cursor->at, mp_cursor_left(cursor)) + 1);
	text.size -= text.size > 0;
	return text;
}

struct mp_cursor mp_take_part(struct mp_cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = mp_take_bytes(cursor, size);
	struct mp_cursor part = *cursor;
	part.end = cursor->at;
	part.at = bytes ? bytes : part.end;
	return part;
}

size_t mp_check_count(struct mp_cursor *cursor, uint64_t count, size_t item_size, const char *plural)
{
	if (mp_saturating_multiply(count, item_size) <= mp_cursor_left(cursor))
		return count;
	fail(cursor,
		 (struct mp_cursor_fault){MP_FAULT_COUNT, plural, .wanted = count, .available = mp_cursor_left(cursor)});
	return 0;
}

size_t mp_take_count(struct mp_cursor *cursor, size_t item_size, const char *plural)
{
	return mp_check_count(cursor, mp_take_u64(cursor), item_size, plural);
}

void mp_cursor_seek(struct mp_cursor *cursor, uint64_t offset, const char *what)
{
	size_t size = (size_t)(cursor->end - cursor->origin);
	if (offset > size)
		fail(cursor, (struct mp_cursor_fault){MP_FAULT_OFFSET, what, .wanted = offset, .available = size});
	else if (mp_cursor_ok(cursor))
		cursor->at = cursor->origin + offset;
}

struct mp_error *mp_cursor_check_end(const struct mp_cursor *file, struct mp_log *log)
{
	const uint8_t *at = file->at;
	while (at < file->end && !*at)
		at++;
	if (at == file->end)
		return NULL;
	return mp_tolerate(log, MP_RULE_TRAILING_BYTES,
					   mp_fail(mp_cursor_place(file),
							   "%zu bytes follow the last section; profiles are joined by 'mpconv merge', not by cat, "
							   "so give it the separate files",
							   mp_cursor_left(file)));
}
