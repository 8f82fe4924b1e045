// The suspects for a change: every function and every site, each with the pairs that pass through it. Those of the
// standard library have only the pairs that pass through nothing else.
#ifndef MP_DIFF_GROUPS_H
#define MP_DIFF_GROUPS_H

#include "diff/match.h"

/** A function's group has its number; the groups of the shared sites follow. */
struct mp_pair_groups {
	const struct mp_matching *matching;
	size_t count;
	bool *is_library;        // by function
	double *matched_weights; // by group: of the contexts with a counterpart that pass through it, on either side
	uint32_t *first_levels;  // by group: where the path of its first pair passes through it
	size_t *starts;          // by group, and one more: where its pairs are in `pairs`
	uint32_t *pairs;
};

struct mp_pair_list {
	const uint32_t *items; // pairs, rising
	size_t count;
};

MP_MUST_USE struct mp_error *mp_pair_groups_init(struct mp_pair_groups *groups, const struct mp_matching *matching);
void mp_pair_groups_deinit(struct mp_pair_groups *groups);

/** The level of the innermost function outside the standard library; 0 if there is none. */
size_t mp_path_head(const struct mp_pair_groups *groups, struct mp_path path);
/** The innermost level at which the path, which must be one of the group's, passes through it. */
size_t mp_level_in_group(const struct mp_pair_groups *groups, struct mp_path path, uint32_t group);
/** If the path's allocation stayed as it was for other callers, the function at `level` is only a helper. Returns the
 * level where the path parts from the last of theirs, or else `level`. */
size_t mp_level_past_helpers(const struct mp_pair_groups *groups, struct mp_path path, size_t level,
							 bool (*has_stayed)(const void *context, uint32_t pair), const void *context);

static inline uint32_t mp_site_group(const struct mp_pair_groups *groups, const struct mp_site *site)
{
	return (uint32_t)groups->matching->functions.count + site->shared;
}

static inline bool mp_is_function_group(const struct mp_pair_groups *groups, uint32_t group)
{
	return group < groups->matching->functions.count;
}

static inline struct mp_pair_list mp_pairs_in_group(const struct mp_pair_groups *groups, uint32_t group)
{
	return (struct mp_pair_list){groups->pairs + groups->starts[group],
								 groups->starts[group + 1] - groups->starts[group]};
}

#endif
