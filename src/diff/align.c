// Gives a common number to the sites of the two sides that are one place in the source. Only sites with the same
// function and callee can be. Equal positions alone prove nothing: an added line puts each call where the next one was.
#include "diff/match.h"

#include <math.h>

/** The table of an alignment is never larger; longer lists are aligned piece by piece. */
enum { PIECE = 128 };

struct entry {
	struct mp_site *site;
	enum mp_side side;
	int32_t line;
	uint32_t column;
	struct mp_diff_tally tally;
	struct entry *partner;
};

struct list {
	struct entry *items;
	size_t count;
};

struct aligner {
	struct mp_matching *matching;
	MP_VEC(struct entry) entries;
	MP_VEC(float) scores;
	MP_VEC(struct entry *) by_amount[MP_SIDES];
};

static void aligner_deinit(struct aligner *aligner)
{
	MP_VEC_FREE(&aligner->entries);
	MP_VEC_FREE(&aligner->scores);
	MP_EACH_SIDE(side)
		MP_VEC_FREE(&aligner->by_amount[side]);
}

static int by_call(const struct entry *a, const struct entry *b)
{
	int order = MP_ORDER(a->site->function, b->site->function);
	return order ? order : MP_ORDER(a->site->callee, b->site->callee);
}

static int by_position(const struct entry *a, const struct entry *b)
{
	return a->line != b->line ? MP_ORDER(a->line, b->line) : MP_ORDER(a->column, b->column);
}

static int by_call_side_and_position(const void *untyped_a, const void *untyped_b)
{
	const struct entry *a = untyped_a, *b = untyped_b;
	int order = by_call(a, b);
	if (order)
		return order;
	return a->side != b->side ? MP_ORDER(a->side, b->side) : by_position(a, b);
}

static int by_class_and_weight(const void *untyped_a, const void *untyped_b)
{
	const struct entry *a = *(struct entry *const *)untyped_a, *b = *(struct entry *const *)untyped_b;
	int order = MP_ORDER(mp_tally_is_cold(a->tally), mp_tally_is_cold(b->tally));
	if (!order)
		order = MP_ORDER(a->tally.weight, b->tally.weight);
	return order ? order : by_position(a, b);
}

static void join(struct entry *before, struct entry *after)
{
	before->partner = after;
	after->partner = before;
}

static float likeness(const struct entry *a, const struct entry *b)
{
	double amounts = mp_closeness(a->tally.weight, b->tally.weight) + mp_closeness(a->tally.events, b->tally.events);
	return (float)(0.2 + amounts + 0.5 * (a->column == b->column) + 0.05 * (a->line == b->line));
}

// The likeliest pairing that keeps the order of both lists.
static struct mp_error *align_piece(struct aligner *aligner, struct list before, struct list after)
{
	size_t width = after.count + 1;
	aligner->scores.count = 0;
	MP_TRY(MP_RESIZE(&aligner->scores, (before.count + 1) * width));
	float *best = aligner->scores.items; // for the sites from i and j on
	for (size_t i = before.count; i--;) {
		for (size_t j = after.count; j--;) {
			float joined = best[(i + 1) * width + j + 1] + likeness(&before.items[i], &after.items[j]);
			best[i * width + j] = fmaxf(joined, fmaxf(best[(i + 1) * width + j], best[i * width + j + 1]));
		}
	}
	for (size_t i = 0, j = 0; i < before.count && j < after.count;) {
		if (best[i * width + j] == best[(i + 1) * width + j])
			i++;
		else if (best[i * width + j] == best[i * width + j + 1])
			j++;
		else
			join(&before.items[i++], &after.items[j++]);
	}
	return NULL;
}

// Drops the head of a list up to its last joined site in the piece, and at least half the piece.
static void advance(struct list *list, size_t piece)
{
	size_t done = piece;
	while (done > (piece + 1) / 2 && !list->items[done - 1].partner)
		done--;
	list->items += done;
	list->count -= done;
}

static struct mp_error *align_in_order(struct aligner *aligner, struct list before, struct list after)
{
	while (before.count && after.count) {
		struct list first = {before.items, MP_MIN(before.count, PIECE)};
		struct list second = {after.items, MP_MIN(after.count, PIECE)};
		MP_TRY(align_piece(aligner, first, second));
		if (first.count == before.count && second.count == after.count)
			break;
		advance(&before, first.count);
		advance(&after, second.count);
	}
	return NULL;
}

static double misfit(const struct entry *entry, const struct entry *partner)
{
	struct mp_diff_tally other = partner ? partner->tally : (struct mp_diff_tally){0};
	return fabs(entry->tally.weight - other.weight) + fabs(entry->tally.cold - other.cold);
}

// Statements that changed places show as a bad fit in order and a good one by amount.
static struct mp_error *allow_for_reordering(struct aligner *aligner, const struct list lists[MP_SIDES])
{
	double total = 0, in_order = 0, by_amount = 0;
	MP_EACH_SIDE(side) {
		aligner->by_amount[side].count = 0;
		MP_EACH(entry, &lists[side]) {
			total += entry->tally.weight / 2;
			in_order += misfit(entry, entry->partner) / (entry->partner ? 2 : 1);
			MP_TRY(MP_PUSH(&aligner->by_amount[side], entry));
		}
		MP_SORT(&aligner->by_amount[side], by_class_and_weight);
	}
	struct entry **before = aligner->by_amount[MP_BEFORE].items, **after = aligner->by_amount[MP_AFTER].items;
	for (size_t i = 0; i < lists[MP_BEFORE].count; i++)
		by_amount += misfit(before[i], after[i]);
	if (in_order > total / 5 && by_amount < in_order / 2)
		for (size_t i = 0; i < lists[MP_BEFORE].count; i++)
			join(before[i], after[i]);
	return NULL;
}

static void join_equal_positions(struct list before, struct list after)
{
	for (size_t i = 0, j = 0; i < before.count && j < after.count;) {
		int order = by_position(&before.items[i], &after.items[j]);
		if (order == 0)
			join(&before.items[i], &after.items[j]);
		i += order <= 0;
		j += order >= 0;
	}
}

static enum mp_match_level level_of(const struct mp_matching *matching, const struct entry *entry)
{
	if (mp_function_is_renamed(matching, entry->site->function))
		return MP_MATCH_RENAMED;
	return entry->partner && by_position(entry, entry->partner) == 0 ? MP_MATCH_EXACT : MP_MATCH_MOVED;
}

static struct mp_error *align_call(struct aligner *aligner, const struct list lists[MP_SIDES])
{
	struct mp_matching *matching = aligner->matching;
	// Samples wander between neighbouring lines from build to build, so there all the sites of a call count as one.
	bool is_one_site = matching->sides[MP_BEFORE].view->kind->is_sampled;
	if (is_one_site) {
		join_equal_positions(lists[MP_BEFORE], lists[MP_AFTER]);
	} else {
		MP_TRY(align_in_order(aligner, lists[MP_BEFORE], lists[MP_AFTER]));
		if (lists[MP_BEFORE].count == lists[MP_AFTER].count && lists[MP_BEFORE].count > 1)
			MP_TRY(allow_for_reordering(aligner, lists));
	}

	MP_EACH_SIDE(side) {
		MP_EACH(entry, &lists[side]) {
			entry->site->level = level_of(matching, entry);
			entry->site->has_counterpart = is_one_site ? lists[mp_other_side(side)].count > 0 : entry->partner != NULL;
			if (is_one_site)
				entry->site->shared = (uint32_t)matching->shared_site_count;
			else if (side == MP_AFTER && entry->partner)
				entry->site->shared = entry->partner->site->shared;
			else
				entry->site->shared = (uint32_t)matching->shared_site_count++;
		}
	}
	matching->shared_site_count += is_one_site;
	return NULL;
}

struct mp_error *mp_align_sites(struct mp_matching *matching)
{
	MP_AUTO(aligner) aligner = {.matching = matching};
	MP_EACH_SIDE(side) {
		MP_EACH(site, &matching->sides[side].sites) {
			const struct mp_frame *at = mp_frame_of(&matching->sides[side].view->stacks, site->frame);
			MP_TRY(MP_PUSH(&aligner.entries, (struct entry){.site = site,
															.side = side,
															.line = (int32_t)at->line_offset,
															.column = at->column,
															.tally = mp_comparable(matching, side, site->tally)}));
		}
	}
	MP_SORT(&aligner.entries, by_call_side_and_position);

	struct entry *entries = aligner.entries.items;
	for (size_t start = 0, end = 0; start < aligner.entries.count; start = end) {
		size_t before_count = 0;
		for (; end < aligner.entries.count && by_call(&entries[start], &entries[end]) == 0; end++)
			before_count += entries[end].side == MP_BEFORE;
		struct list lists[MP_SIDES] = {{entries + start, before_count},
									   {entries + start + before_count, end - start - before_count}};
		MP_TRY(align_call(&aligner, lists));
	}
	return NULL;
}
