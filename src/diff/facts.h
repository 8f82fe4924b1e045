// A profile's contents as a list of facts, which says nothing of formats, order or names.
#ifndef MP_DIFF_FACTS_H
#define MP_DIFF_FACTS_H

#include "model/profile.h"

/** A number, or the counters of an allocation site, and what it is about. */
struct mp_fact {
	uint64_t subject;   // a hash of the next four
	const char *what;   // a string literal
	uint64_t function;  // whose record it is in, or which is called; 0 if none
	struct mp_str name; // of a symbol or a field
	mp_stack_id stack;  // in the facts' pool; MP_NO_ID if none

	mp_block_id block; // MP_NO_ID for a number
	uint64_t value;    // the number, or a hash of the block
};

struct mp_facts {
	const struct mp_profile *profile;
	const struct mp_stacks *stacks; // the profile's, or `own_stacks`
	MP_VEC(struct mp_fact) list;    // by subject and value

	struct mp_stacks own_stacks;
	mp_u64_vec stack_hashes;
};

/** Blocks are hashed by the metrics in `schema`; each other metric is one fact, unless it is 0 throughout. The
 * profile must outlive the facts. */
MP_MUST_USE struct mp_error *mp_list_facts(struct mp_facts *facts, const struct mp_profile *profile, mp_schema schema);
void mp_facts_deinit(struct mp_facts *facts);

#endif
