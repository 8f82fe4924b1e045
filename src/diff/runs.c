#include "diff/runs.h"

#include "model/view/live.h"

static void add_context(struct mp_batch_amounts *amounts, const struct mp_view *view, mp_context_id context)
{
	double weight = (double)mp_context_value(view, context, MP_WEIGHT),
		   events = (double)mp_context_events(view, context);
	amounts->of[MP_OF_WEIGHT] += (float)weight;
	amounts->of[MP_OF_EVENTS] += (float)events;
	if (view->kind->has_classes)
		amounts->of[MP_OF_LIVE_BYTES] += (float)(weight * mp_mean_lifetime(view, context));
}

struct mp_error *mp_runs_add(struct mp_runs *runs, struct mp_view *view, const char *path)
{
	MP_AUTO_FREE mp_u32_vec contexts = {0};
	bool is_first = !runs->inputs;
	struct mp_run_batch *batch = &runs->batches[runs->inputs++ % MP_BATCHES];
	uint64_t count = mp_view_runs(view);
	MP_TRY(mp_add_exactly(&runs->count, count, 1));
	bool is_uncounted = view->account.runs <= 1 && mp_account_total(&view->account, MP_UNCOUNTED_FILE);
	double events = (double)view->totals[mp_value_of(view->kind, MP_OF_EVENTS)];
	if (is_first || events / (double)count < runs->fewest_events) {
		runs->leanest = path;
		runs->fewest_events = events / (double)count;
	}
	runs->uncounted += is_uncounted;
	runs->stated_count = runs->count;
	batch->runs += count;
	batch->uncounted += is_uncounted;
	batch->events += events;
	batch->bytes_without_frames += (double)mp_bytes_without_frames(&view->account);
	if (is_first) {
		MP_SWAP(runs->view, *view);
		view = &runs->view;
	} else {
		MP_TRY(mp_view_add_view(&runs->view, view, 1, &contexts));
	}

	MP_TRY(MP_RESIZE(&batch->amounts, mp_context_count(&runs->view)));
	MP_TRY(MP_RESIZE(&runs->cold_weights, mp_context_count(&runs->view)));
	for (mp_context_id own = 0; own < mp_context_count(view); own++) {
		mp_context_id context = is_first ? own : contexts.items[own];
		add_context(&batch->amounts.items[context], view, own);
		if (mp_context_heat(view, own) == MP_COLD)
			runs->cold_weights.items[context] += mp_context_value(view, own, MP_WEIGHT);
	}
	return NULL;
}

struct mp_diff_tally mp_context_tally(const struct mp_runs *runs, mp_context_id context)
{
	const struct mp_view *view = &runs->view;
	double count = (double)runs->count, weight = (double)mp_context_value(view, context, MP_WEIGHT) / count;
	return (struct mp_diff_tally){weight, (double)mp_context_events(view, context) / count,
								  view->kind->has_classes ? weight * mp_share_of_run(view, context, runs->run_ms) : 0,
								  (double)runs->cold_weights.items[context] / count};
}

// Were each input that does not give its runs to hold so many.
static double count_with(const struct mp_runs *runs, uint64_t each)
{
	return (double)runs->count + (double)runs->uncounted * (double)(each - 1);
}

static struct mp_error *recount(struct mp_runs *runs, uint64_t each)
{
	MP_TRY(mp_add_exactly(&runs->count, runs->uncounted, each - 1));
	for (size_t i = 0; i < MP_BATCHES; i++)
		runs->batches[i].runs += runs->batches[i].uncounted * (each - 1);
	return NULL;
}

// The median of the contexts' numbers of allocations. It follows the number of runs, and not a few contexts that grew.
static struct mp_error *find_typical_count(const struct mp_view *view, double *typical)
{
	MP_AUTO_FREE mp_u64_vec counts = {0};
	MP_TRY(MP_APPEND(&counts, view->values[MP_VALUE_ALLOCATIONS].items, mp_context_count(view)));
	MP_SORT(&counts, mp_compare_u64);
	*typical = counts.count ? (double)MP_MAX(counts.items[counts.count / 2], 1) : 1;
	return NULL;
}

static double distance(double before, double after)
{
	return MP_MAX(before / after, after / before);
}

// An input that does not give its runs, beside one that was merged, is taken for one run or for as many.
// Several such inputs on one side are single runs, since those are what people collect in a directory.
static struct mp_error *agree_on_counts(struct mp_runs *before, struct mp_runs *after, struct mp_log *log)
{
	uint64_t uncounted = before->uncounted + after->uncounted, counted = before->inputs + after->inputs - uncounted;
	if (!uncounted || (before->count == before->inputs && after->count == after->inputs))
		return NULL;
	uint64_t each = mp_rounded(((double)before->count + (double)after->count - (double)uncounted) / (double)counted);
	double earlier, later;
	MP_TRY(find_typical_count(&before->view, &earlier));
	MP_TRY(find_typical_count(&after->view, &later));
	if (MP_MAX(before->uncounted, after->uncounted) > 1 ||
		distance(earlier / count_with(before, 1), later / count_with(after, 1)) <
			distance(earlier / count_with(before, each), later / count_with(after, each)))
		each = 1;
	MP_TRY(recount(before, each));
	MP_TRY(recount(after, each));
	return mp_warn(log, MP_RULE_UNCOUNTED_RUNS, MP_NOWHERE,
				   "an input was merged from several runs, and another does not say of how many; "
				   "it is taken for %s run%s%s; to be certain, make that one anew from its raw profiles",
				   each == 1 ? "one" : mp_amount(MP_UNIT_COUNT, each).text, mp_plural(each),
				   after->count > after->stated_count ? ", though for one by any budget" : "");
}

struct mp_error *mp_warn_of_short_run(const struct mp_runs *runs, const struct mp_runs *other, struct mp_log *log)
{
	const double far_fewer = 0.1;
	double mean = (double)runs->view.totals[mp_value_of(runs->view.kind, MP_OF_EVENTS)] / (double)runs->count;
	if (runs->fewest_events >= far_fewer * MP_MIN(mean, other->fewest_events))
		return NULL;
	return mp_warn(
		log, MP_RULE_SHORT_RUN, MP_FILE(runs->leanest),
		"it has %s allocations where the mean of its side is %s, and so lowers every amount of that side; if "
		"the run was cut short, remove it",
		mp_amount(MP_UNIT_COUNT, mp_rounded(runs->fewest_events)).text,
		mp_amount(MP_UNIT_COUNT, mp_rounded(mean)).text);
}

static size_t count_lasting(const struct mp_view *view, double longest)
{
	const double nearly_all = 0.9;
	size_t lasting = 0;
	for (mp_context_id context = 0; context < mp_context_count(view); context++)
		lasting += mp_mean_lifetime(view, context) >= nearly_all * longest;
	return lasting;
}

// Where a side does not give the length of its runs, the longest lifetimes stand in. Those tell a longer run only if
// several contexts reach them, and the later side has as many. Otherwise the runs are taken to be of one length.
//     table1, table2 60 s -> 190 s:  a longer run
//     open 2 s -> 90 s:  a leak
static void agree_on_lengths(struct mp_runs *before, struct mp_runs *after)
{
	before->run_ms = before->view.run_ms;
	after->run_ms = after->view.run_ms;
	if (before->view.account.timed_runs && after->view.account.timed_runs)
		return;
	double earlier = mp_longest_lifetime(&before->view), later = mp_longest_lifetime(&after->view);
	size_t lasting = count_lasting(&before->view, earlier);
	bool are_telling = MP_MIN(earlier, later) >= MP_SHORTEST_GUESSED_RUN_MS && lasting > 1 &&
					   2 * count_lasting(&after->view, later) > lasting;
	double longer = MP_MAX(before->run_ms, after->run_ms);
	before->run_ms = are_telling ? earlier : longer;
	after->run_ms = are_telling ? later : longer;
}

struct mp_error *mp_agree_on_runs(struct mp_runs *before, struct mp_runs *after, struct mp_log *log)
{
	if (!before->view.kind->has_classes || !after->view.kind->has_classes)
		return NULL;
	agree_on_lengths(before, after);
	return agree_on_counts(before, after, log);
}

void mp_runs_deinit(struct mp_runs *runs)
{
	mp_view_deinit(&runs->view);
	for (size_t i = 0; i < MP_BATCHES; i++)
		MP_VEC_FREE(&runs->batches[i].amounts);
	MP_VEC_FREE(&runs->cold_weights);
}
