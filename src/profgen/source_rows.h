// What the debug information says of the code that was sampled. Whole regions are looked up, in batches on all cores,
// and kept as rows that share their inlined callers. Any thread can then read them.
#ifndef MP_PROFGEN_SOURCE_ROWS_H
#define MP_PROFGEN_SOURCE_ROWS_H

#include "model/sample/table.h"
#include "profgen/regions.h"

struct mp_program;

/** One copy of a function: its own code, or an inlining of it. */
struct mp_source_scope {
	uint64_t function;                    // the GUID of its canonical name
	const struct mp_source_scope *caller; // NULL unless it is inlined
	struct mp_sample_location at;         // of the call in the caller, with a raw discriminator
	uint32_t depth;                       // the number of its callers
	uint32_t number;                      // below `scope_limit`, and above that of its caller
};

/** Neighbouring instructions that have the same frames. */
struct mp_source_row {
	uint64_t end;                        // past the last
	const struct mp_source_scope *scope; // NULL if nothing is known
	struct mp_sample_location at;        // with a raw discriminator
};

struct mp_source_rows {
	struct mp_arena arena;
	uint32_t scope_limit;
	mp_span_vec wanted; // each owned by a region
};

/** Has the regions from `first` to `last` described by the next batch, unless they are already. */
MP_MUST_USE struct mp_error *mp_want_sources(struct mp_program *program, uint64_t first, uint64_t last);
/** The batch. It adds the functions' names to the program's, and leaves earlier rows untouched. */
MP_MUST_USE struct mp_error *mp_describe_wanted(struct mp_program *program, unsigned threads);
/** For the answer of another symbolizer. */
MP_MUST_USE struct mp_error *mp_describe_location(struct mp_program *program, const struct mp_location *location,
												  struct mp_source_row *row);
void mp_source_rows_deinit(struct mp_source_rows *sources);

/** The row of an address whose region is described. `near`, which may be NULL, is that of an address at or below it. */
const struct mp_source_row *mp_source_at(const struct mp_regions *regions, uint64_t address,
										 const struct mp_source_row *near);
/** Whether the frames of two scopes agree in all but the innermost. Either may be NULL. */
bool mp_have_same_callers(const struct mp_source_scope *a, const struct mp_source_scope *b);

#endif
