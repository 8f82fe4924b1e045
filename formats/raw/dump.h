// One dump of a raw file, taken from the input piece by piece so that the file is never in memory as a whole.
#ifndef MP_FORMATS_RAW_DUMP_H
#define MP_FORMATS_RAW_DUMP_H

#include "base/cursor.h"
#include "base/input.h"

#include <inttypes.h>

#define mp_raw_damaged(place, format, ...) \
	mp_fail((place), format "; the file is damaged, so copy it again or repeat the run", ##__VA_ARGS__)

enum mp_raw_section { MP_RAW_SEGMENTS, MP_RAW_BLOCKS, MP_RAW_STACKS, MP_RAW_SECTIONS };

struct mp_raw_dump {
	struct mp_input *input;
	uint32_t version;
	uint64_t start;                       // this and the next are offsets in the input
	uint64_t bounds[MP_RAW_SECTIONS + 1]; // where each section starts, and where the dump ends
	enum mp_raw_section section;          // the one being read
};

/** Reads the header that the input is at. */
MP_MUST_USE struct mp_error *mp_raw_open_dump(struct mp_raw_dump *dump, struct mp_input *input);
/** Moves on to a section and reads its count of entries, each of at least `entry_bytes`. */
MP_MUST_USE struct mp_error *mp_raw_open_section(struct mp_raw_dump *dump, enum mp_raw_section section,
												 size_t entry_bytes, uint64_t *count);
/** Steps over `size` bytes of the section, and keeps none in memory. */
MP_MUST_USE struct mp_error *mp_raw_skip(struct mp_raw_dump *dump, uint64_t size);
/** Moves past the padding at the end. */
MP_MUST_USE struct mp_error *mp_raw_close_dump(struct mp_raw_dump *dump);
/** The slow half of mp_raw_take. */
MP_MUST_USE struct mp_error *mp_raw_fill(struct mp_raw_dump *dump, uint64_t size);

static inline struct mp_place mp_raw_place(const struct mp_raw_dump *dump)
{
	return MP_BYTE(dump->input->path, dump->input->offset);
}

static inline uint64_t mp_raw_left_in_section(const struct mp_raw_dump *dump)
{
	return dump->bounds[dump->section + 1] - dump->input->offset;
}

/** Yields the next `size` bytes of the section, which are valid until the dump is next read. */
MP_MUST_USE static inline struct mp_error *mp_raw_take(struct mp_raw_dump *dump, uint64_t size, const char **bytes)
{
	if (MP_UNLIKELY(size > dump->input->window.size || size > mp_raw_left_in_section(dump)))
		MP_TRY(mp_raw_fill(dump, size));
	*bytes = dump->input->window.data;
	mp_input_consume(dump->input, size);
	return NULL;
}

#endif
