// Frames by the text that spells them. Most frames come again and again, and to compare is quicker than to read.
// One thread adds, while any number look up. The table has a fixed size, and takes no more once it is full.
#ifndef MP_FORMATS_YAML_SPELLINGS_H
#define MP_FORMATS_YAML_SPELLINGS_H

#include "formats/yaml/tokens.h"
#include "model/stacks.h"

#include <stdatomic.h>

struct mp_yaml_spelling {
	uint32_t hash;
	mp_frame_id frame;
	uint32_t size, line_ends;
	int32_t column; // of its keys, or MP_YAML_IN_FLOW
};

struct mp_yaml_spellings {
	_Atomic uint32_t *slots; // where a spelling starts in `store`, or 0
	size_t mask;
	char *store; // each spelling, and then its text
	size_t used, capacity;
	uint32_t *callers; // a row for each thread: by frame, where the spelling starts that followed it last, or 0
};

/** `bytes` is a power of two. */
MP_MUST_USE struct mp_error *mp_yaml_spellings_init(struct mp_yaml_spellings *spellings, size_t bytes,
													unsigned threads);
void mp_yaml_spellings_add(struct mp_yaml_spellings *spellings, const struct mp_yaml_spelling *spelling,
						   const char *text);
void mp_yaml_spellings_deinit(struct mp_yaml_spellings *spellings);

enum { MP_YAML_SPELLING_PROBES = 8, MP_YAML_CALLERS = 1 << 14 };

static inline const struct mp_yaml_spelling *mp_yaml_spelling_at(const struct mp_yaml_spellings *spellings,
																 uint32_t start)
{
	return (const void *)(spellings->store + start);
}

/** A frame in block style ends with a value, which must not go on. A byte after `text` can be read. */
static inline bool mp_yaml_starts_with_spelling(struct mp_str text, int column, const struct mp_yaml_spelling *spelling)
{
	return spelling->column == column && spelling->size <= text.size &&
		   memcmp(spelling + 1, text.data, spelling->size) == 0 &&
		   (column == MP_YAML_IN_FLOW || mp_yaml_is_blank(text.data[spelling->size]));
}

/** Where the spelling starts, or 0 if `text` is not known. */
static inline uint32_t mp_yaml_spellings_find(const struct mp_yaml_spellings *spellings, uint32_t hash, int column,
											  struct mp_str text)
{
	for (uint32_t probe = 0; probe < MP_YAML_SPELLING_PROBES; probe++) {
		uint32_t start =
			atomic_load_explicit(&spellings->slots[(hash + probe) & spellings->mask], memory_order_acquire);
		if (!start)
			break;
		const struct mp_yaml_spelling *known = mp_yaml_spelling_at(spellings, start);
		if (known->hash == hash && mp_yaml_starts_with_spelling(text, column, known))
			return start;
	}
	return 0;
}

#endif
