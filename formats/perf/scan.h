// The loops that nearly all of perf script's text goes through, each portable and with vector instructions.
// The text must have a line feed somewhere ahead, and MP_SCAN_PADDING readable bytes after that.
#ifndef MP_FORMATS_PERF_SCAN_H
#define MP_FORMATS_PERF_SCAN_H

#include "formats/perf/recording.h"

enum { MP_SCAN_PADDING = 128 };

/** The first two read up to `room` items, leave `*text` where the first thing that is no item begins, and return the
 * count. */
struct mp_scanner {
	/** Words of the form 0xFROM/0xTO, with any further fields after a slash, and the spaces around them. */
	size_t (*branches)(const char **text, struct mp_branch *branches, size_t room);
	/** Lines of a tab, spaces and a bare hexadecimal number. */
	size_t (*frames)(const char **text, uint64_t *frames, size_t room);
	/** Moves `*text` on to the next "[" or to `end`, and returns how many line feeds it passed. */
	size_t (*lines_before_bracket)(const char **text, const char *end);
};

extern const struct mp_scanner mp_portable_scanner;
/** It also marks the branches that were mispredicted. */
extern const struct mp_scanner mp_marking_scanner;

/** The fastest that this processor can run. */
const struct mp_scanner *mp_fastest_scanner(void);

/** Words end at a space or any control character. */
static inline bool mp_ends_word(char c)
{
	return (unsigned char)c <= ' ';
}

#endif
