// Decides which contexts of two builds are the same code, from GUIDs, positions and amounts alone.
//
// Functions are matched first (renames.c), then the sites within each function (align.c). Contexts that pass through
// the same sites form a pair. What is left over is paired by ever looser likenesses (leftovers.c).
#ifndef MP_DIFF_MATCH_H
#define MP_DIFF_MATCH_H

#include "diff/runs.h"
#include "diff/tally.h"

/** How much had to be overlooked to match a context. */
enum mp_match_level {
	MP_MATCH_EXACT,
	MP_MATCH_MOVED,    // lines or columns
	MP_MATCH_RENAMED,  // a name or a signature
	MP_MATCH_RESHAPED, // frames added or removed
	MP_UNMATCHED,
	MP_MATCH_LEVELS
};

struct mp_matched_function {
	const struct mp_label *label[MP_SIDES]; // NULL on a side that lacks it
};

/** A position in a function together with the function that it calls, on one side. */
struct mp_site {
	mp_frame_id frame;
	uint32_t function, callee; // in the matching's `functions`; a leaf's callee is MP_NO_ID
	uint32_t shared;           // a number that it has in common with its counterpart
	bool has_counterpart;
	enum mp_match_level level;
	struct mp_diff_tally tally;
};

struct mp_matched_side {
	const struct mp_runs *runs;
	const struct mp_view *view;
	MP_VEC(struct mp_site) sites;
	uint32_t *paths;    // beside the view's stack members: each one's site
	uint32_t *pair_of;  // by context
	uint8_t *levels_of; // by context
};

/** Contexts that stand for the same code: usually one of each side, or one alone. */
struct mp_pair {
	struct mp_diff_tally tally[MP_SIDES];
	mp_context_id example[MP_SIDES]; // the heaviest; MP_NO_ID on a side that has none
};

struct mp_matching {
	struct mp_matched_side sides[MP_SIDES];
	MP_VEC(struct mp_matched_function) functions;
	size_t shared_site_count;
	MP_VEC(struct mp_pair) pairs;
	/** By how much the typical code's weight was multiplied; 1 unless lengths of runs are to be ignored. */
	double scale;
};

/** The sites of a context, leaf first. */
struct mp_path {
	const struct mp_site *sites;
	const uint32_t *steps;
	size_t depth;
};

/** The runs must outlive the matching. */
MP_MUST_USE struct mp_error *mp_match(struct mp_matching *matching, const struct mp_runs *before,
									  const struct mp_runs *after, bool ignores_length);
void mp_matching_deinit(struct mp_matching *matching);

struct mp_diff_tally mp_context_tally(const struct mp_runs *runs, mp_context_id context);
/** "exact", "moved", "renamed", "reshaped" or "unmatched". */
const char *mp_match_level_name(enum mp_match_level level);

static inline struct mp_path mp_context_path(const struct mp_matching *matching, enum mp_side side,
											 mp_context_id context)
{
	const struct mp_matched_side *own = &matching->sides[side];
	struct mp_stack stack = mp_context_stack(own->view, context);
	return (struct mp_path){own->sites.items, own->paths + (stack.frames - own->view->stacks.members.items),
							stack.depth};
}

static inline const struct mp_site *mp_path_site(struct mp_path path, size_t level)
{
	return &path.sites[path.steps[level]];
}

static inline bool mp_pair_is_lone(const struct mp_pair *pair)
{
	return pair->example[MP_BEFORE] == MP_NO_ID || pair->example[MP_AFTER] == MP_NO_ID;
}

/** The side whose example stands for the pair: the later one where there is a choice. */
static inline enum mp_side mp_pair_side(const struct mp_pair *pair)
{
	return pair->example[MP_AFTER] == MP_NO_ID ? MP_BEFORE : MP_AFTER;
}

static inline struct mp_path mp_pair_path(const struct mp_matching *matching, const struct mp_pair *pair)
{
	return mp_context_path(matching, mp_pair_side(pair), pair->example[mp_pair_side(pair)]);
}

/** As it is called now, or was last. */
static inline const struct mp_label *mp_function_label(const struct mp_matching *matching, uint32_t function)
{
	const struct mp_matched_function *both = &matching->functions.items[function];
	return both->label[MP_AFTER] ? both->label[MP_AFTER] : both->label[MP_BEFORE];
}

/** Whether only one side has the function. */
static inline bool mp_function_is_lone(const struct mp_matching *matching, uint32_t function)
{
	const struct mp_matched_function *both = &matching->functions.items[function];
	return !both->label[MP_BEFORE] || !both->label[MP_AFTER];
}

static inline bool mp_function_is_renamed(const struct mp_matching *matching, uint32_t function)
{
	const struct mp_matched_function *both = &matching->functions.items[function];
	const struct mp_label *before = both->label[MP_BEFORE], *after = both->label[MP_AFTER];
	// A function that has a namesake on one side only has another GUID there.
	return before && after && before->guid != after->guid &&
		   !(before->symbol.size && mp_str_equal(before->symbol, after->symbol));
}

/** A tally of either side as it would be in a run as long as the later ones. */
static inline struct mp_diff_tally mp_comparable(const struct mp_matching *matching, enum mp_side side,
												 struct mp_diff_tally tally)
{
	return side == MP_BEFORE ? mp_tally_times(tally, matching->scale) : tally;
}

// The steps of mp_match, in order.
MP_MUST_USE struct mp_error *mp_match_renames(struct mp_matching *matching);
MP_MUST_USE struct mp_error *mp_align_sites(struct mp_matching *matching);
MP_MUST_USE struct mp_error *mp_match_leftovers(struct mp_matching *matching);

#endif
