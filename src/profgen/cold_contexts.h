// Makes a context profile smaller by shortening or dropping the contexts that have few samples.
#ifndef MP_PROFGEN_COLD_CONTEXTS_H
#define MP_PROFGEN_COLD_CONTEXTS_H

#include "profgen/books.h"
#include "profgen/context_tree.h"

struct mp_cold_context_options {
	uint64_t least_total; // a context with fewer samples is cold
	bool merges;          // cold contexts are cut to `depth` frames and added up; otherwise they are dropped
	uint64_t depth;       // with the leaf
	bool trims;           // what is still cold after merging is dropped
	bool spares_inlinees; // only base contexts can be cold
	unsigned threads;     // as for mp_thread_count
};

MP_MUST_USE struct mp_error *mp_reduce_cold_contexts(struct mp_context_tree *tree,
													 const struct mp_cold_context_options *options,
													 struct mp_books *books);

#endif
