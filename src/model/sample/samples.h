// The CPU samples of a profile. A node holds the counts of one function in one context. A top-level node is keyed by a
// stack of the shared pool: one frame in a plain or nested profile, the whole calling context in a context profile.
// There the leaf's location is 0, 0, a frame's column is its discriminator, and no frame is marked inline.
#ifndef MP_MODEL_SAMPLE_SAMPLES_H
#define MP_MODEL_SAMPLE_SAMPLES_H

#include "base/strings.h"
#include "model/sample/checksums.h"
#include "model/sample/table.h"
#include "model/stacks.h"

struct mp_profile;

enum mp_sample_attribute {
	MP_WAS_INLINED = 1,       // in the profiled binary
	MP_SHOULD_BE_INLINED = 2, // by the pre-inliner's decision
	MP_ALSO_IN_BASE = 4,      // the function's top-level node has these counts too
};

/** Never moves, and lives as long as its profile. */
struct mp_sample_node {
	uint64_t function; // its GUID
	uint64_t total;    // with the inlinees; weighted by instruction size in a line profile without contexts
	uint64_t head;     // entries into the function; files keep it for top-level nodes only
	uint64_t checksum; // of the control flow, in a probe profile
	uint16_t attributes;
	uint16_t depth;      // the number of nodes that it is inlined into
	mp_stack_id context; // MP_NO_ID unless it is a top-level node

	struct mp_sample_table records;  // location: count. A count of 0 means "known not to run".
	struct mp_sample_table targets;  // location and callee: count. The location has a record too.
	struct mp_sample_table inlinees; // location and callee: inlinee
	struct mp_sample_table *vtables; // location and vtable: count. Rare, so NULL until needed.
};

typedef MP_VEC(struct mp_sample_node *) mp_sample_nodes;

struct mp_samples {
	mp_sample_nodes roots; // the top-level nodes, in order of arrival

	bool has_probes;        // offsets are probe indexes
	bool has_contexts;      // a top-level node for each calling context
	bool is_preinlined;     // MP_SHOULD_BE_INLINED is to be obeyed
	bool is_flow_sensitive; // of the discriminators
	bool is_partial;        // a function without samples need not be cold
	bool has_unique_names;  // a function that is known only by its GUID may have the suffix ".__uniq."
	bool has_base_copies;   // an inlinee that was read has MP_ALSO_IN_BASE
	uint8_t gcc_release;    // of the GCC that the profile is for; 0 if it is not known to be for GCC
	/** The file had a section that was not read, and so cannot be written again. */
	bool has_unknown_section;
	/** The functions that were in the binary, sampled or not. */
	struct mp_strings symbols;

	struct mp_checksums checksums; // of a sum, once a second profile is added
	mp_sample_nodes root_of_stack;
	struct mp_table_pool pool; // holds the nodes too
	struct mp_node_chunk *chunks;
};

/** Finds or adds the top-level node of a function on its own. */
MP_MUST_USE struct mp_error *mp_sample_function(struct mp_profile *profile, uint64_t function,
												struct mp_sample_node **node);
/** The stack of a function on its own. */
MP_MUST_USE struct mp_error *mp_sample_base_context(struct mp_stacks *stacks, uint64_t function, mp_stack_id *context);
/** Finds or adds the top-level node of a context, which has at least one frame. */
MP_MUST_USE struct mp_error *mp_sample_context(struct mp_profile *profile, mp_stack_id context,
											   struct mp_sample_node **node);
/** NULL if there is none. */
struct mp_sample_node *mp_sample_find_context(const struct mp_samples *samples, mp_stack_id context);
/** Finds or adds an inlinee. An error about the limit on depth has no place. */
MP_MUST_USE struct mp_error *mp_sample_inlinee(struct mp_samples *samples, struct mp_sample_node *caller,
											   struct mp_sample_location at, uint64_t function,
											   struct mp_sample_node **inlinee);
/** A node that the profile owns but does not list, for work in progress. */
MP_MUST_USE struct mp_error *mp_sample_loose_node(struct mp_samples *samples, uint64_t function,
												  struct mp_sample_node **node);
/** Takes over the nodes of `other`, which are all loose. So each thread can make nodes in samples of its own. */
void mp_samples_adopt(struct mp_samples *samples, struct mp_samples *other);
/** Makes a loose node the top-level node of a context that has none. */
MP_MUST_USE struct mp_error *mp_sample_attach(struct mp_samples *samples, struct mp_sample_node *node,
											  mp_stack_id context);
/** Makes loose the top-level nodes for which `is_unwanted` holds, or all of them if that is NULL. */
void mp_sample_detach_if(struct mp_samples *samples,
						 bool (*is_unwanted)(const struct mp_sample_node *node, const void *context),
						 const void *context);

// `samples` gives the memory. A sum past 64 bits is an error.
MP_MUST_USE struct mp_error *mp_sample_add_count(struct mp_samples *samples, struct mp_sample_node *node,
												 struct mp_sample_location at, uint64_t count);
/** Makes the record's count at least `count`. */
MP_MUST_USE struct mp_error *mp_sample_raise_count(struct mp_samples *samples, struct mp_sample_node *node,
												   struct mp_sample_location at, uint64_t count);
/** Touches the location's record too, and leaves its count alone. */
MP_MUST_USE struct mp_error *mp_sample_add_target(struct mp_samples *samples, struct mp_sample_node *node,
												  struct mp_sample_location at, uint64_t callee, uint64_t count);
/** For readers. A function that is given twice has the attributes of both. */
static inline void mp_sample_add_attributes(struct mp_samples *samples, struct mp_sample_node *node,
											uint16_t attributes)
{
	node->attributes |= attributes;
	samples->has_base_copies |= node->depth && (attributes & MP_ALSO_IN_BASE);
}

/** Gives the node a table of vtables, if it has none. */
MP_MUST_USE struct mp_error *mp_sample_give_vtables(struct mp_sample_node *node);
/** Raises each record of this node, but not of its inlinees, to the sum of its targets. */
void mp_sample_raise_to_targets(struct mp_sample_node *node);
/** Sets the total of the node, and of each inlinee, to the sum of its records and its inlinees' totals. */
void mp_sample_recompute_total(struct mp_sample_node *node);
/** How often the function was entered, as LLVM estimates it for a context: the head, or else the count at the first
 * location, or else 1 if there are samples at all. */
uint64_t mp_sample_entry_estimate(const struct mp_sample_node *node);

/** For writers: fails if a part of an input would be lost. */
MP_MUST_USE struct mp_error *mp_check_samples_are_whole(const struct mp_profile *profile);

/** Frees the tables of a node that is no longer needed. */
void mp_sample_node_clear(struct mp_sample_node *node);
void mp_samples_deinit(struct mp_samples *samples);

#endif
