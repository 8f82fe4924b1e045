// Paths in their several spellings. Those in a profile hold nothing of the person or the machine that built the
// program.
#ifndef MP_BASE_PATHS_H
#define MP_BASE_PATHS_H

#include "base/buffer.h"

/** A line of a source file. All zeros is no place. */
struct mp_source_place {
	struct mp_str file;     // as the debug information has it
	uint32_t line, column;  // the column is 0 if it is unknown
	struct mp_str function; // the brief name of the one that the line is in,
	uint32_t function_line; // and where that starts
};

/** How much of the path names somebody's home directory, as "/home/ann" or "../../home/ann" does; or 0. */
size_t mp_home_length(struct mp_str path);
/** Puts a text, such as a message, with "~" in place of the home directory in each of its paths. */
void mp_put_without_homes(struct mp_buffer *out, struct mp_str text);
/** Puts `path` relative to the directory of the build, if both are absolute and lie in one tree that is not the
 * system's; otherwise as it is. */
void mp_put_relative_path(struct mp_buffer *out, struct mp_str path, struct mp_str build);
/** Puts the path from the root, with the links among its folders resolved; or as it is, if its folder is not there. The
 * file need not exist. A NUL follows it. */
MP_MUST_USE struct mp_error *mp_put_full_path(struct mp_buffer *out, const char *path);
/** The part of `path` below the directory; empty if it lies elsewhere. */
struct mp_str mp_path_below(struct mp_str path, struct mp_str directory);

#endif
