// The binaries that the user gave, by build id, each with its debug information wherever that is kept.
// A set owns all that it hands out. Any thread may search it; images and symbolizers are for one at a time.
#ifndef MP_BINARY_BINARIES_H
#define MP_BINARY_BINARIES_H

#include "base/strings.h"
#include "binary/dwarf/symbolizer.h"
#include "binary/elf/symbol_map.h"
#include "model/names.h"
#include "model/stacks.h"

/** The heap frames of the addresses that were looked up so far. They outlast the binary's closing. */
struct mp_known_addresses {
	struct mp_keys addresses;
	mp_u32_vec chains; // beside `addresses.list`: a stack of `stacks`, or MP_NO_ID for none
	struct mp_stacks stacks;
	struct mp_names names;
	struct mp_log warnings;
};

/** One build. A stripped file and its debug file are one binary. */
struct mp_binary {
	const char *path;       // of the file with the code, if that was given
	struct mp_str name;     // with no directory
	struct mp_str build_id; // bytes, not hex; empty if there is none
	bool is_named;          // by the user, and not merely found in a directory
	bool is_found;          // at the path that a recording gives, and not given at all
	bool has_code;
	mp_segment_vec segments;
	const char *dwarf_path;   // NULL until a file with its DWARF is known; set it to force one
	const char *package_path; // set it to force a .dwp file

	struct mp_image image, separate_debug;
	struct mp_symbolizer *symbolizer;
	struct mp_symbol_map symbols; // filled by whoever needs it first
	bool stays_open;
	struct mp_known_addresses known;
};

struct mp_binaries {
	MP_VEC(struct mp_binary *) list; // in the order given, and a directory's by name
	MP_VEC(const char *) given;      // the files and directories, as the user named them
	MP_VEC(const char *) debug_dirs; // with none, /usr/lib/debug
	const char *debug_option;        // that advice names for one of them, or for a debug file; NULL for --binary
	unsigned threads;                // that read debug information; 0 is as 1
	size_t kept_open;
	struct mp_index by_build_id;
	struct mp_strings strings;
};

/** Adds a file, or every executable, library and debug file below a directory. */
MP_MUST_USE struct mp_error *mp_binaries_add(struct mp_binaries *binaries, const char *path);
MP_MUST_USE struct mp_error *mp_binaries_add_debug_dir(struct mp_binaries *binaries, const char *path);
/** Adds the file that a recording names, if it has a build id. `*binary` is NULL if it is not there to be read. */
MP_MUST_USE struct mp_error *mp_binaries_add_found(struct mp_binaries *binaries, const char *path,
												   struct mp_binary **binary);
/** NULL if no binary has that id, or the id is empty. */
struct mp_binary *mp_binaries_find(const struct mp_binaries *binaries, struct mp_str build_id);
/** "app (build id 1f…), libx.so (no build id)", for a message about the wrong binary. Long lists are cut. */
void mp_put_binaries(struct mp_buffer *out, const struct mp_binaries *binaries);
/** Frees what they know of addresses, when no further raw profile will come. */
void mp_binaries_forget_addresses(struct mp_binaries *binaries);
void mp_binaries_deinit(struct mp_binaries *binaries);

/** Frees the binary's symbolizer and unmaps its files, with all that they handed out. The next use opens them again. */
void mp_binary_close(struct mp_binary *binary);
/** The same, except for the first few, which are kept for the next input. Memory would not last for all. */
void mp_binary_release(struct mp_binaries *binaries, struct mp_binary *binary);
/** Maps the binary on first use. */
MP_MUST_USE struct mp_error *mp_binary_image(struct mp_binary *binary, const struct mp_image **image);
/** The image that has the binary's DWARF: its own or a separate debug file. With none, the error says where we
 * looked. It has the symbols that stripping took. */
MP_MUST_USE struct mp_error *mp_binary_debug_image(struct mp_binaries *binaries, struct mp_binary *binary,
												   struct mp_image **image);
/** The binary's own symbolizer. Having no DWARF is an error if the user named the binary; for one from a directory it
 * is a warning, and `*symbolizer` is NULL. */
MP_MUST_USE struct mp_error *mp_binary_symbolizer(struct mp_binaries *binaries, struct mp_binary *binary,
												  struct mp_log *log, struct mp_symbolizer **symbolizer);

#endif
