// The binaries that the user gave, by build id, each with its debug information wherever that is kept.
// A set owns all that it hands out. Any thread may search it; images and symbolizers are for one at a time.
#ifndef MP_BINARY_BINARIES_H
#define MP_BINARY_BINARIES_H

#include "base/strings.h"
#include "binary/dwarf/symbolizer.h"

/** One build. A stripped file and its debug file are one binary. */
struct mp_binary {
	const char *path;       // of the file with the code, if that was given
	struct mp_str name;     // with no directory
	struct mp_str build_id; // bytes, not hex; empty if there is none
	bool is_named;          // by the user, and not merely found in a directory
	bool has_code;
	mp_segment_vec segments;
	const char *dwarf_path; // NULL until a file with its DWARF is known; set it to force one

	struct mp_image image, separate_debug;
	struct mp_symbolizer *symbolizer;
};

struct mp_binaries {
	MP_VEC(struct mp_binary *) list; // in the order given, and a directory's by name
	MP_VEC(const char *) debug_dirs; // with none, /usr/lib/debug
	struct mp_index by_build_id;
	struct mp_strings strings;
};

/** Adds a file, or every executable, library and debug file below a directory. */
MP_MUST_USE struct mp_error *mp_binaries_add(struct mp_binaries *binaries, const char *path);
MP_MUST_USE struct mp_error *mp_binaries_add_debug_dir(struct mp_binaries *binaries, const char *path);
/** NULL if no binary has that id, or the id is empty. */
struct mp_binary *mp_binaries_find(const struct mp_binaries *binaries, struct mp_str build_id);
/** "app (build id 1f…), libx.so (no build id)", for a message about the wrong binary. Long lists are cut. */
void mp_put_binaries(struct mp_buffer *out, const struct mp_binaries *binaries);
void mp_binaries_deinit(struct mp_binaries *binaries);

/** Frees the binary's symbolizer and unmaps its files, with all that they handed out. The next use opens them again. */
void mp_binary_close(struct mp_binary *binary);
typedef struct mp_error *mp_binary_visitor(void *context, struct mp_binary *binary);
/** Visits each binary, and closes again those from a directory that the visit opened: they may be thousands. */
MP_MUST_USE struct mp_error *mp_each_binary(struct mp_binaries *binaries, mp_binary_visitor *visit, void *context);
/** Maps the binary on first use. */
MP_MUST_USE struct mp_error *mp_binary_image(struct mp_binary *binary, const struct mp_image **image);
/** The image that has the binary's DWARF: its own or a separate debug file. With none, the error says where we
 * looked. For more symbolizers than the binary's own, or for the symbols that stripping took. */
MP_MUST_USE struct mp_error *mp_binary_debug_image(struct mp_binaries *binaries, struct mp_binary *binary,
												   struct mp_image **image);
/** The binary's own symbolizer. Having no DWARF is an error if the user named the binary; for one from a directory it
 * is a warning, and `*symbolizer` is NULL. */
MP_MUST_USE struct mp_error *mp_binary_symbolizer(struct mp_binaries *binaries, struct mp_binary *binary,
												  struct mp_log *log, struct mp_symbolizer **symbolizer);

#endif
