// An input seen through a window that slides along it, so a pipe serves as well as a file. gzip and zstd data stands
// for its contents, and text that starts with a byte-order mark for the same text in UTF-8. Each such layer is an input
// that reads from an inner one.
#ifndef MP_BASE_INPUT_H
#define MP_BASE_INPUT_H

#include "base/compress.h"
#include "base/log.h"

#include <iconv.h>
#include <time.h>

/** What one read asks for: small enough to stay in the processor's cache. */
enum { MP_INPUT_STEP = 128 << 10 };

struct mp_input {
	const char *path;     // for messages
	struct mp_str window; // the bytes at hand; filling may move them
	uint64_t offset;      // of the window within the contents
	bool at_end;          // nothing follows the window
	bool is_plain_file;   // regular, stored as it is read, and read from its start
	bool can_reopen;      // by its path, for the same contents
	uint64_t file_size;   // as stored; 0 when unknown
	/** How the text read so far is saved, if a stricter reader would mind: "in UTF-16LE". Otherwise NULL. */
	const char *oddity;

	struct mp_buffer storage;
	struct mp_input *inner; // if set, so is one of the next two
	struct mp_inflater *inflater;
	iconv_t decoder;
	size_t unit_size; // of the text that is decoded
	bool is_big_endian;

	const struct mp_log *log;
	int fd;
	bool owns_fd;
	uint64_t file_offset;
	struct timespec modified;
};

/** "-" is standard input. `path` must outlive the input. `log`, which may be NULL, is told of progress. */
MP_MUST_USE struct mp_error *mp_input_open(struct mp_input *input, const char *path, const struct mp_log *log);
/** Reads bytes that outlive the input. */
MP_MUST_USE struct mp_error *mp_input_open_memory(struct mp_input *input, const char *name, struct mp_str bytes);
/** Opens a small file of words or lines, with all of it in the window. */
MP_MUST_USE struct mp_error *mp_input_open_text(struct mp_input *input, const char *path);
void mp_input_deinit(struct mp_input *input);

/** Widens the window to at least `size` bytes, or to the end. Memory follows the data, not `size`. */
MP_MUST_USE struct mp_error *mp_input_fill(struct mp_input *input, size_t size);
/** Widens the window to the end. A file is copied and not mapped, since a mapping that shrinks kills the process. */
MP_MUST_USE struct mp_error *mp_input_fill_all(struct mp_input *input);
/** Drops the next `size` bytes, which need not be in the window, or all that is left. */
MP_MUST_USE struct mp_error *mp_input_skip(struct mp_input *input, uint64_t size);
/** Consumes the first `size` bytes of the window, which replace what `taken` held. If they are most of it, the two
 * swap their memory instead of copying them. */
MP_MUST_USE struct mp_error *mp_input_take(struct mp_input *input, size_t size, struct mp_buffer *taken);
/** Consumes a line and yields it without its end, valid until the next filling. The error about a line of more than
 * `longest` bytes has no place. */
MP_MUST_USE struct mp_error *mp_input_take_line(struct mp_input *input, size_t longest, struct mp_str *line);

/** Drops the first `size` bytes of the window. */
static inline void mp_input_consume(struct mp_input *input, size_t size)
{
	input->window = mp_str_after(input->window, size);
	input->offset += size;
}

#endif
