// Walks over a whole binary. Threads read the units, and the visitors are called in the order of the file, one at a
// time.
#ifndef MP_BINARY_DWARF_SURVEY_H
#define MP_BINARY_DWARF_SURVEY_H

#include "binary/dwarf/symbolizer.h"

/** `name` is the linkage name, else the plain one, else empty. `ranges` has at least one, in their stored order; their
 * owners mean nothing. */
typedef struct mp_error *mp_function_visitor(void *context, struct mp_str name, const mp_span_vec *ranges);

/** Visits each function that has code of its own, with split units last. It indexes nothing. */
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
	/** Optional, before the frames of a unit by GCC. It may give another name to a function's body at `address`. */
	struct mp_error *(*name_body)(void *context, uint64_t address, struct mp_source_function *function);
	void *context;
	// Of the unit that is being visited.
	enum mp_description description;
	struct mp_str directory; // of its compilation
};

/** Each thread has one unit's index in memory at a time. */
MP_MUST_USE struct mp_error *mp_survey_source(struct mp_symbolizer *symbolizer, struct mp_survey *survey);

#endif
