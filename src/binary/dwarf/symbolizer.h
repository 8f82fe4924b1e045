// From an address in a binary to source frames, by DWARF alone. A unit is indexed when it is first asked about.
// A symbolizer serves one caller at a time; batch.h and survey.h put threads to work in it.
#ifndef MP_BINARY_DWARF_SYMBOLIZER_H
#define MP_BINARY_DWARF_SYMBOLIZER_H

#include "base/log.h"
#include "binary/elf/debug_files.h"
#include "binary/ranges.h"

// All text lives as long as the symbolizer. Empty and 0 mean unknown. A file inside the directory of compilation is
// named relative to it.

struct mp_source_function {
	struct mp_str name; // the linkage name, else the plain one, with any suffix that it has
	uint64_t guid;      // mp_heap_guid of the name; with no name, that of "<invalid>", as in LLVM
	struct mp_str file;
	uint32_t line;          // of its start
	uint32_t line_of_class; // only where GCC states no start, as for a lambda
	/** The name may lack its scope, as "take" for Book::take, and no declaration ties it to inlined copies. */
	bool is_better_known_by_symbol;
};

/** The line that its compiler counts the offsets of a sample profile from. */
static inline uint32_t mp_first_line_of(const struct mp_source_function *function)
{
	return function->line ? function->line : function->line_of_class;
}

struct mp_source_frame {
	struct mp_source_function function;
	struct mp_str file;
	uint32_t line, column;
	uint32_t discriminator; // as stored
	uint8_t gcc_release;    // whose scheme that is in; 0 for LLVM's
};

struct mp_location {
	const struct mp_source_frame *frames; // innermost first; all but the last are inlined
	size_t depth;                         // 0 where no function covers the address
	uint64_t end;                         // the answer holds for every address from the one asked up to this one
};

struct mp_symbolizer;

/** `image` has DWARF. It and what `places` points at outlive the symbolizer. `threads`, at least 1, open and survey. */
MP_MUST_USE struct mp_error *mp_symbolizer_create(struct mp_image *image, const struct mp_debug_places *places,
												  unsigned threads, struct mp_symbolizer **symbolizer);
/** Another, which also sees the functions that the linker discarded and left at address 0. Its sibling must outlive
 * it, and may be in use on another thread. */
MP_MUST_USE struct mp_error *mp_symbolizer_create_for_discarded(const struct mp_symbolizer *sibling,
																struct mp_symbolizer **symbolizer);
void mp_symbolizer_destroy(struct mp_symbolizer *symbolizer);

/** The frames are valid until the next look-up. */
MP_MUST_USE struct mp_error *mp_symbolize(struct mp_symbolizer *symbolizer, uint64_t address,
										  struct mp_location *location);

/** Call after the look-ups: warns if any fell in code that was built without -fdebug-info-for-profiling. */
MP_MUST_USE struct mp_error *mp_symbolizer_warn(const struct mp_symbolizer *symbolizer, struct mp_log *log);

#endif
