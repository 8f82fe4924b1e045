// From causes to the entries of a report. The causes under one function are netted, and are one entry or none.
//     load +1 shrinks by 8 MB and load +2 grows by 8 MB:  none
#include "diff/entries.h"

#include "diff/causes.h"

#include <math.h>

// When the total trips its gate, any function with this share of the growth is named.
static const double notable_share = 0.25;
// A caller with more of the total than this stands for the whole program, and is nothing to look at.
static const double nearly_all = 0.95;

struct entry {
	struct mp_pair_sum sum;
	const struct mp_cause *largest[2]; // of those that shrank, and of those that grew
	struct mp_diff_tally tally[MP_SIDES];
	bool is_listed;
};

typedef bool entry_filter(const struct mp_judge *judge, const struct entry *entry);

/** One search for changes, among the pairs that have no entry yet. */
struct search {
	const struct mp_judge *judge;
	bool is_for_budgeted; // what budgets cover is searched apart, so that no entry is only partly covered
	entry_filter *accepts;
	mp_changes *changes;
	bool gives_verdicts;
};

static bool *verdict_of(const struct mp_judge *judge, uint32_t pair)
{
	struct mp_pair_verdict *verdict = &judge->diff->verdicts[pair];
	return judge->quantity == MP_OF_LIVE_BYTES ? &verdict->is_retained : &verdict->has_changed;
}

// A pair with nothing to judge stays out of the entries, or its figures would be in one for which it did not count.
static bool is_open(const struct mp_judge *judge, uint32_t pair, bool is_for_budgeted)
{
	return judge->amounts[pair].found + judge->amounts[pair].expected > 0 && !*verdict_of(judge, pair) &&
		   (judge->diff->verdicts[pair].budget != NULL) == is_for_budgeted;
}

// MP_NO_ID for what has no frames.
static uint32_t function_of(const struct mp_matching *matching, uint32_t pair, size_t level)
{
	struct mp_path path = mp_pair_path(matching, pair);
	return path.depth ? mp_function_at(matching, path, level) : MP_NO_ID;
}

static const struct mp_cause *main_cause(const struct entry *entry)
{
	return entry->largest[entry->largest[true] && (mp_has_grown(&entry->sum) || !entry->largest[false])];
}

// A function that both sides have is new only in a call of its own, which its whole amount must bear out. Samples
// cannot tell such a call from another inlining.
static enum mp_change_kind kind_of(const struct mp_judge *judge, const struct entry *entry)
{
	const struct mp_matching *matching = &judge->diff->matching;
	if (judge->quantity == MP_OF_LIVE_BYTES)
		return MP_RETAINED;
	enum mp_side larger = mp_has_grown(&entry->sum) ? MP_AFTER : MP_BEFORE, smaller = mp_other_side(larger);
	uint32_t function = function_of(matching, main_cause(entry)->example, main_cause(entry)->level);
	bool is_whole = function != MP_NO_ID && entry->tally[smaller].weight == 0 && entry->tally[smaller].events == 0;
	if (is_whole && !mp_function_is_lone(matching, function)) {
		const double *passing = matching->functions.items[function].passage.weight;
		double growth = passing[MP_AFTER] - passing[MP_BEFORE] * matching->scale;
		is_whole = !mp_diff_kind(judge->diff)->is_sampled &&
				   (larger == MP_AFTER ? growth : -growth) > entry->tally[larger].weight / 2;
	}
	if (larger == MP_AFTER)
		return is_whole ? MP_NEW : MP_GROWN;
	return is_whole ? MP_REMOVED : MP_SHRUNK;
}

static struct mp_change change_of(const struct mp_judge *judge, const struct entry *entry)
{
	double whole =
		mp_quantity_of(judge->diff->totals[MP_AFTER], judge->quantity == MP_OF_EVENTS ? MP_OF_EVENTS : MP_OF_WEIGHT);
	return (struct mp_change){MP_GROWN,
							  MP_NO_ID,
							  0,
							  {entry->tally[MP_BEFORE], entry->tally[MP_AFTER]},
							  entry->sum.amounts.expected,
							  entry->sum.pair_count,
							  fabs(mp_excess(entry->sum.amounts)) / MP_MAX(whole, 1)};
}

static struct mp_error *list_entry(const struct search *search, struct entry *entry)
{
	const struct mp_judge *judge = search->judge;
	bool is_netted = entry->largest[false] && entry->largest[true];
	entry->is_listed = (!is_netted || mp_is_significant(judge, &entry->sum)) && search->accepts(judge, entry);
	if (!entry->is_listed)
		return NULL;
	struct mp_change change = change_of(judge, entry);
	change.kind = kind_of(judge, entry);
	change.example = main_cause(entry)->example;
	change.level = main_cause(entry)->level;
	change.budget = judge->diff->verdicts[change.example].budget;
	return MP_PUSH(search->changes, change);
}

static struct mp_error *enter(struct search search)
{
	const struct mp_judge *judge = search.judge;
	const struct mp_matching *matching = &judge->diff->matching;
	MP_AUTO(mp_causes) causes = {0};
	MP_TRY(MP_ALLOCATE(&causes.of_pair, matching->pairs.count));
	for (uint32_t pair = 0; pair < matching->pairs.count; pair++)
		causes.of_pair[pair] = is_open(judge, pair, search.is_for_budgeted) ? MP_UNEXPLAINED : MP_SET_ASIDE;
	MP_TRY(mp_find_causes(&causes, judge));

	MP_AUTO(mp_keys) functions = {0};
	MP_AUTO_FREE struct entry *entries = NULL; // beside `functions`
	MP_AUTO_FREE uint32_t *entry_of = NULL;    // by cause
	MP_TRY(MP_ALLOCATE(&entries, causes.list.count));
	MP_TRY(MP_ALLOCATE(&entry_of, causes.list.count));
	for (size_t i = 0; i < causes.list.count; i++) {
		const struct mp_cause *cause = &causes.list.items[i];
		MP_TRY(mp_keys_add(&functions, function_of(matching, cause->example, cause->level), &entry_of[i]));
		const struct mp_cause **largest = &entries[entry_of[i]].largest[mp_has_grown(&cause->sum)];
		mp_pair_sum_add(&entries[entry_of[i]].sum, &cause->sum, 1);
		if (!*largest || fabs(mp_excess(cause->sum.amounts)) > fabs(mp_excess((*largest)->sum.amounts)))
			*largest = cause;
	}
	for (uint32_t pair = 0; pair < matching->pairs.count; pair++)
		if (causes.of_pair[pair] < MP_SET_ASIDE)
			MP_EACH_SIDE(side)
				mp_tally_add(&entries[entry_of[causes.of_pair[pair]]].tally[side],
							 matching->pairs.items[pair].tally[side]);
	for (size_t i = 0; i < functions.list.count; i++)
		MP_TRY(list_entry(&search, &entries[i]));
	for (uint32_t pair = 0; search.gives_verdicts && pair < matching->pairs.count; pair++)
		if (causes.of_pair[pair] < MP_SET_ASIDE)
			*verdict_of(judge, pair) = entries[entry_of[causes.of_pair[pair]]].is_listed;
	return NULL;
}

static struct mp_error *enter_with_budgeted(struct search search)
{
	MP_TRY(enter(search));
	search.is_for_budgeted = true;
	return search.judge->diff->options.budgets ? enter(search) : NULL;
}

// What is left, and would be a change but for the noise.
static struct mp_error *enter_excused(struct mp_diff *diff, struct mp_judge judge, entry_filter *accepts)
{
	judge.guess = judge.sigmas = 0;
	return diff->options.lists_excused ? enter((struct search){&judge, false, accepts, &diff->excused}) : NULL;
}

// All that no budget covers and that has no entry yet.
static struct entry remainder_of(const struct mp_judge *judge)
{
	struct entry rest = {0};
	for (uint32_t pair = 0; pair < judge->diff->matching.pairs.count; pair++) {
		if (!is_open(judge, pair, false))
			continue;
		struct mp_pair_sum own = mp_sum_of_pair(judge, pair);
		mp_pair_sum_add(&rest.sum, &own, 1);
		MP_EACH_SIDE(side)
			mp_tally_add(&rest.tally[side], judge->diff->matching.pairs.items[pair].tally[side]);
	}
	return rest;
}

// Without call stacks, the standard library's samples have no call of the user's to be netted at. So one of its
// functions has grown only if the library has.
//     std::map -15 points, std::unordered_map +9:  the first shrank
static bool is_not_offset(const struct mp_judge *judge, const struct entry *entry)
{
	const struct mp_matching *matching = &judge->diff->matching;
	if (!mp_diff_kind(judge->diff)->is_sampled || !mp_has_grown(&entry->sum) ||
		!mp_is_all_standard(matching, main_cause(entry)->example))
		return true;
	return judge->standard_growth > mp_excess(entry->sum.amounts) / 2;
}

static bool is_growth(MP_UNUSED const struct mp_judge *judge, const struct entry *entry)
{
	return mp_has_grown(&entry->sum);
}

static bool is_growth_of_a_part(const struct mp_judge *judge, const struct entry *entry)
{
	return mp_has_grown(&entry->sum) &&
		   (main_cause(entry)->is_in_one_function || entry->sum.amounts.expected < nearly_all * judge->whole);
}

static double signed_size(const struct mp_change *change)
{
	return change->kind == MP_SHRUNK || change->kind == MP_REMOVED ? -change->size : change->size;
}

// A later entry may be for a function that has an earlier one, and the two are netted.
static void join_last_entries(struct mp_diff *diff, size_t earlier_count)
{
	for (size_t late = diff->changes.count; late-- > earlier_count;) {
		struct mp_change *more = &diff->changes.items[late];
		for (struct mp_change *first = diff->changes.items; first < diff->changes.items + earlier_count; first++) {
			if (first->budget || function_of(&diff->matching, first->example, first->level) !=
									 function_of(&diff->matching, more->example, more->level))
				continue;
			MP_EACH_SIDE(side)
				mp_tally_add(&first->tally[side], more->tally[side]);
			first->expected += more->expected;
			first->context_count += more->context_count;
			double net = signed_size(first) + more->size;
			if (net > 0 && signed_size(first) < 0) {
				first->example = more->example;
				first->level = more->level;
			}
			first->kind = net <= 0 ? MP_SHRUNK : first->kind == more->kind ? more->kind : MP_GROWN;
			first->size = fabs(net);
			*more = diff->changes.items[--diff->changes.count];
			break;
		}
	}
}

// The gate on the total has failed, so what tripped it is named even if it is too small a change for its own size.
//     cache 50 -> 57 MB, of 60 MB in all:  grown
static struct mp_error *explain_total(struct mp_diff *diff, struct mp_judge judge, double growth, double limit)
{
	judge.least_ratio = judge.guess = judge.sigmas = 0;
	judge.least_size = notable_share * growth;
	size_t earlier_count = diff->changes.count;
	MP_TRY(enter((struct search){&judge, false, is_growth_of_a_part, &diff->changes, true}));
	join_last_entries(diff, earlier_count);
	struct entry rest = remainder_of(&judge);
	return mp_excess(rest.sum.amounts) > limit ? MP_PUSH(&diff->changes, change_of(&judge, &rest)) : NULL;
}

struct mp_error *mp_enter_amounts(struct mp_diff *diff)
{
	MP_AUTO(mp_judge) judge = {0};
	MP_TRY(mp_judge_init(&judge, diff, diff->options.quantity));
	struct mp_pair_sum total = remainder_of(&judge).sum;
	double growth = mp_excess(total.amounts),
		   limit = total.amounts.expected * diff->options.max_total_growth_percent / 100;
	// Budgets may leave so little that any change is large for it.
	limit = MP_MAX(limit, MP_MIN(judge.least_size, judge.whole * diff->options.max_total_growth_percent / 100));
	bool is_over = !diff->options.normalizes && growth > limit;
	diff->total_grew = is_over && growth > mp_measured_noise(&judge, &total);
	diff->total_is_excused = is_over && !diff->total_grew;

	MP_TRY(enter_with_budgeted((struct search){&judge, false, is_not_offset, &diff->changes, true}));
	if (diff->total_grew)
		MP_TRY(explain_total(diff, judge, growth, limit));
	return enter_excused(diff, judge, is_not_offset);
}

struct mp_error *mp_enter_retained(struct mp_diff *diff)
{
	MP_AUTO(mp_judge) judge = {0};
	MP_TRY(mp_judge_init(&judge, diff, MP_OF_LIVE_BYTES));
	MP_TRY(enter_with_budgeted((struct search){&judge, false, is_growth, &diff->changes, true}));
	return enter_excused(diff, judge, is_growth);
}
