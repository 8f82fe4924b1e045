// Decides which contexts of two builds are the same code.
//
// src/match pairs the functions and their calls (places.c). Each context is reduced to the calls that a user can act on
// (paths.c), and those with one path form a pair. What is left over is paired where code was reshaped (leftovers.c).
#ifndef MP_DIFF_MATCH_H
#define MP_DIFF_MATCH_H

#include "diff/runs.h"

/** How much had to be overlooked to match a context. */
enum mp_match_level {
	MP_MATCH_EXACT,
	MP_MATCH_MOVED,    // lines or columns
	MP_MATCH_RENAMED,  // a name or a signature
	MP_MATCH_RESHAPED, // frames added or removed
	MP_UNMATCHED,
	MP_MATCH_LEVELS
};

/** The weight that passes through a function or a step. */
struct mp_passage {
	double weight[MP_SIDES];
	bool is_matched; // some of it
};

struct mp_matched_function {
	const struct mp_label *label[MP_SIDES]; // NULL on a side that lacks it
	enum mp_owner owner;
	bool is_renamed;
	bool ends_paths; // its callers are known on one side or not at all
	struct mp_passage passage;
};

/** A frame of one side in the terms of both. */
struct mp_matched_frame {
	uint32_t function; // in the matching's `functions`
	uint32_t place;    // a number that it has in common with its counterpart
	bool has_counterpart;
	uint8_t level;
};

/** A place together with the function that a path comes from. */
struct mp_path_step {
	uint32_t function;
	uint32_t shared_place; // MP_NO_ID if only one side has it
	struct mp_passage passage;
	uint32_t place;
};

struct mp_matched_side {
	const struct mp_runs *runs;
	const struct mp_view *view;
	struct mp_matched_frame *frames;
	uint32_t *pair_of;  // by context
	uint8_t *levels_of; // by context
};

/** Contexts that stand for the same code. */
struct mp_pair {
	struct mp_diff_tally tally[MP_SIDES];
	mp_context_id example[MP_SIDES]; // the heaviest; MP_NO_ID on a side that has none
	size_t first_step;               // in the matching's `paths`
	uint32_t depth;
	enum mp_side side; // whose example has that path: the later one where there is a choice
};

/** The pair of all that has no frames, which always exists. */
enum { MP_FRAMELESS_PAIR };

struct mp_matching {
	struct mp_matched_side sides[MP_SIDES];
	bool is_of_one_build;
	MP_VEC(struct mp_matched_function) functions;
	MP_VEC(struct mp_path_step) steps;
	mp_u32_vec paths;
	MP_VEC(struct mp_pair) pairs;
	/** How many times as often the typical code ran; 1 unless the lengths of the runs are to be ignored. */
	double scale;
};

struct mp_match_options {
	bool ignores_length; // of the runs
	bool is_threaded;
};

/** Numbers of steps, leaf first. */
struct mp_path {
	const uint32_t *steps;
	size_t depth;
};

/** The runs must outlive the matching. */
MP_MUST_USE struct mp_error *mp_match(struct mp_matching *matching, const struct mp_runs *before,
									  const struct mp_runs *after, struct mp_match_options options);
void mp_matching_deinit(struct mp_matching *matching);

/** "exact", "moved", "renamed", "reshaped" or "unmatched". */
const char *mp_match_level_name(enum mp_match_level level);
/** An order of pairs that does not depend on how the profiles were stored, for breaking ties. */
int mp_compare_pairs(const struct mp_matching *matching, uint32_t first, uint32_t second);
/** Where a level of the pair's path is in the stack of its example. */
size_t mp_stack_level(const struct mp_matching *matching, const struct mp_pair *pair, size_t path_level);

static inline struct mp_path mp_pair_path(const struct mp_matching *matching, uint32_t pair)
{
	const struct mp_pair *own = &matching->pairs.items[pair];
	return (struct mp_path){own->depth ? matching->paths.items + own->first_step : NULL, own->depth};
}

static inline uint32_t mp_function_at(const struct mp_matching *matching, struct mp_path path, size_t level)
{
	return matching->steps.items[path.steps[level]].function;
}

static inline bool mp_pair_is_lone(const struct mp_pair *pair)
{
	return pair->example[MP_BEFORE] == MP_NO_ID || pair->example[MP_AFTER] == MP_NO_ID;
}

/** Whether the path has no code but the standard library's. */
static inline bool mp_is_all_standard(const struct mp_matching *matching, uint32_t pair)
{
	struct mp_path path = mp_pair_path(matching, pair);
	return path.depth &&
		   matching->functions.items[mp_function_at(matching, path, path.depth - 1)].owner == MP_STANDARD_LIBRARY;
}

/** Whether only one side has the function. */
static inline bool mp_function_is_lone(const struct mp_matching *matching, uint32_t function)
{
	const struct mp_matched_function *both = &matching->functions.items[function];
	return !both->label[MP_BEFORE] || !both->label[MP_AFTER];
}

/** Whether both sides know how much they allocated without frames. */
static inline bool mp_compares_accounts(const struct mp_matching *matching)
{
	return mp_has_account(matching->sides[MP_BEFORE].runs) && mp_has_account(matching->sides[MP_AFTER].runs);
}

// The steps of mp_match.
/** Fills the functions, and each side's frames. */
MP_MUST_USE struct mp_error *mp_match_places(struct mp_matching *matching, struct mp_match_options options);
/** Sets the scale, by the functions that the frames have so far. */
MP_MUST_USE struct mp_error *mp_estimate_scale(struct mp_matching *matching);
/** Fills the steps and the pairs. */
MP_MUST_USE struct mp_error *mp_pair_by_paths(struct mp_matching *matching);
/** For each pair, sets the one that takes it in, or itself, and how loosely. */
MP_MUST_USE struct mp_error *mp_match_leftovers(const struct mp_matching *matching, uint32_t *hosts, uint8_t *levels);

#endif
