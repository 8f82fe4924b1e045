// What CPU samples boil down to before symbolization: how often each straight run of instructions and each branch was
// seen, under each calling context. Addresses are the binary's own.
#ifndef MP_MODEL_SAMPLE_COUNTERS_H
#define MP_MODEL_SAMPLE_COUNTERS_H

#include "model/kind.h"
#include "model/names.h"
#include "model/stacks.h"

/** Stands for any address that is not an instruction of the binary. Only a branch's source can be one, and for BOLT its
 * target. */
enum { MP_EXTERNAL = 1 };

enum mp_counters_kind {
	MP_PLAIN_COUNTERS, // one context, the empty one
	/** Frames are (GUID of the canonical name, line offset, base discriminator); the leaf's location is 0, 0. */
	MP_LINE_CONTEXTS,
	/** Frames are those of mp_call_frame. The sampled function has no frame. */
	MP_PROBE_CONTEXTS,
	/** From samples with no branch stack: one empty context, and ranges of one instruction each. The branches are
	 * calls through pointers, each counting the samples whose call stacks show it. */
	MP_ADDRESS_SAMPLES,
};

static inline bool mp_kind_has_contexts(enum mp_counters_kind kind)
{
	return kind == MP_LINE_CONTEXTS || kind == MP_PROBE_CONTEXTS;
}

/** The address of a call, as a frame of a probe context. */
static inline struct mp_frame mp_call_frame(uint64_t address)
{
	return (struct mp_frame){.function = address};
}

static inline uint64_t mp_call_address(const struct mp_frame *frame)
{
	return frame->function;
}

/** A range from its first to its last instruction, or a branch from its source to its target. */
struct mp_count {
	uint64_t from, to, count;
	mp_stack_id context;
};

/** Sorted by `from` and then `to`, each pair once. */
struct mp_counts {
	const struct mp_count *items;
	size_t count;
};

struct mp_count_table {
	MP_VEC(struct mp_count) list; // by context, once finished
	struct mp_index index;        // until finished
	mp_u32_vec ends;              // where each context's counts end in `list`, once finished
};

struct mp_counters {
	enum mp_counters_kind kind;
	/** Leaf first, compressed and cut. Every stack is a context, and one may be empty. Their order means nothing. */
	struct mp_stacks contexts;
	struct mp_names names;    // of every function in a line context
	MP_VEC(bool) was_inlined; // by context: its leaf was seen inlined
	struct mp_count_table ranges, branches;
	struct mp_count_table mispredictions; // of the branches, in the first context; counted only for BOLT
};

struct mp_kind mp_kind_of_counters(const struct mp_counters *counters);
/** `frames`, leaf first, are ids in `counters->contexts`. */
MP_MUST_USE struct mp_error *mp_counters_add_context(struct mp_counters *counters, const mp_frame_id *frames,
													 size_t depth, bool was_inlined, mp_stack_id *context);
/** Adds to the count of an equal entry, if there is one. A sum past 64 bits is an error. */
MP_MUST_USE struct mp_error *mp_count_table_add(struct mp_count_table *table, struct mp_count count);
/** Adds each count of `other` times `weight`, under the context that `contexts` gives for its own. */
MP_MUST_USE struct mp_error *mp_count_table_add_all(struct mp_count_table *table, const struct mp_count_table *other,
													const mp_stack_id *contexts, uint64_t weight);
void mp_count_table_deinit(struct mp_count_table *table);
/** Adds counters of the same kind, each count times `weight`. */
MP_MUST_USE struct mp_error *mp_counters_add_all(struct mp_counters *counters, const struct mp_counters *other,
												 uint64_t weight);
/** Sorts the counts. Nothing can be added afterwards. */
MP_MUST_USE struct mp_error *mp_counters_finish(struct mp_counters *counters);
void mp_counters_deinit(struct mp_counters *counters);

/** The ranges or the branches of one context of finished counters. */
static inline struct mp_counts mp_counts_of(const struct mp_count_table *table, mp_stack_id context)
{
	size_t start = context ? table->ends.items[context - 1] : 0, count = table->ends.items[context] - start;
	return (struct mp_counts){count ? table->list.items + start : NULL, count};
}

#endif
