// From an address in a binary to source frames, by DWARF alone. A unit is indexed when it is first asked about.
// A symbolizer serves one thread at a time; several may share an image.
#ifndef MP_BINARY_DWARF_SYMBOLIZER_H
#define MP_BINARY_DWARF_SYMBOLIZER_H

#include "base/log.h"
#include "binary/elf/image.h"
#include "binary/ranges.h"

// All text lives as long as the symbolizer. Empty and 0 mean unknown. A file inside the directory of compilation is
// named relative to it.

struct mp_source_function {
	struct mp_str name; // the linkage name, else the plain one, with any suffix that it has
	uint64_t guid;      // mp_heap_guid of the name; with no name, that of "<invalid>", as in LLVM
	struct mp_str file;
	uint32_t line; // of its start
	/** The name may lack its scope, as "take" for Book::take, and no declaration ties it to inlined copies. */
	bool is_better_known_by_symbol;
};

struct mp_source_frame {
	struct mp_source_function function;
	struct mp_str file;
	uint32_t line, column;
	uint32_t discriminator; // as stored
};

struct mp_location {
	const struct mp_source_frame *frames; // innermost first; all but the last are inlined
	size_t depth;                         // 0 where no function covers the address
	uint64_t end;                         // the answer holds for every address from the one asked up to this one
};

struct mp_symbolizer;

/** `image` has DWARF and outlives the symbolizer. Create those that share an image from one thread. */
MP_MUST_USE struct mp_error *mp_symbolizer_create(struct mp_image *image, struct mp_symbolizer **symbolizer);
/** Another for the same image, which also sees the functions that the linker discarded and left at address 0. */
MP_MUST_USE struct mp_error *mp_symbolizer_create_for_discarded(const struct mp_symbolizer *sibling,
																struct mp_symbolizer **symbolizer);
void mp_symbolizer_destroy(struct mp_symbolizer *symbolizer);

/** The frames are valid until the next look-up. */
MP_MUST_USE struct mp_error *mp_symbolize(struct mp_symbolizer *symbolizer, uint64_t address,
										  struct mp_location *location);

/** Call after the look-ups: warns if any fell in code that was built without -fdebug-info-for-profiling. */
MP_MUST_USE struct mp_error *mp_symbolizer_warn(const struct mp_symbolizer *symbolizer, struct mp_log *log);

/** `ranges` has at least one, in their stored order; their owners mean nothing. A visitor may look addresses up. */
typedef struct mp_error *mp_function_visitor(void *context, const struct mp_source_function *function,
											 const mp_span_vec *ranges);

/** Visits each function that has code of its own, in file order with split units last. It indexes nothing. */
MP_MUST_USE struct mp_error *mp_each_function(struct mp_symbolizer *symbolizer, mp_function_visitor *visit,
											  void *context);

/** What a unit's debug information is good for. */
enum mp_description {
	MP_UNDESCRIBED,
	MP_TERSE,             // built with -gmlt alone, so with no start lines or linkage names
	MP_BY_OTHER_COMPILER, // whose columns and start lines are not clang's
	MP_BY_CLANG,
};

/** A frame that some addresses have, or the place of a call that was inlined. */
struct mp_surveyed_frame {
	struct mp_source_frame frame;
	const struct mp_source_function *inlined;   // the callee of such a call; otherwise NULL, and the rest is set
	const struct mp_source_function *outermost; // whose code this is
	struct mp_span code;
	struct mp_span body; // all of that function's code that adjoins
};

/** Set one visitor or both. Neither may look addresses up. */
struct mp_survey {
	/** For each function with code of its own or inlined; perhaps several times. */
	struct mp_error *(*visit_function)(void *context, const struct mp_source_function *function);
	/** Perhaps several times for one frame. A body's frames come in order of address. */
	struct mp_error *(*visit_frame)(void *context, const struct mp_surveyed_frame *found);
	void *context;
	// Of the unit that is being visited.
	enum mp_description description;
	struct mp_str directory; // of its compilation
};

/** Goes through the whole binary, with one unit's index in memory at a time. */
MP_MUST_USE struct mp_error *mp_survey_source(struct mp_symbolizer *symbolizer, struct mp_survey *survey);

#endif
