// Comparing two releases, as the gate of `mpconv diff` does.
#include "api/gates.h"
#include "jobs/compare.h"
#include "model/view/profile_view.h"

_Static_assert((unsigned)MPCONV_SHRUNK == MP_SHRUNK && (unsigned)MPCONV_NEW == MP_NEW &&
				   (unsigned)MPCONV_REMOVED == MP_REMOVED && (unsigned)MPCONV_FLIPPED == MP_FLIPPED &&
				   (unsigned)MPCONV_RETAINED == MP_RETAINED,
			   "kinds of change are passed as they are");
_Static_assert(MPCONV_ON_RETAINED == 1 << MP_RETAINED && MPCONV_ON_TOTAL == 1 << MP_ON_TOTAL &&
				   MPCONV_ON_BUDGET == 1 << MP_ON_BUDGET && MPCONV_ON_ANY == MPCONV_ON_BUDGET - 1,
			   "conditions are passed as they are");

typedef bool change_visitor(void *context, const struct mpconv_change *change);

struct comparison {
	struct mpconv_diff_options given;
	struct mp_diff_options options;
	struct mp_budgets budgets;
	struct mp_repository repository;
	struct mp_side_job sides[MP_SIDES];
	struct mp_gate gate;
	struct mp_diff diff;
	struct mp_log log;
};

static void comparison_deinit(struct comparison *job)
{
	mp_log_deinit(&job->log);
	mp_diff_deinit(&job->diff);
	MP_EACH_SIDE(side)
		mp_side_job_deinit(&job->sides[side]);
	mp_repository_deinit(&job->repository);
	mp_budgets_deinit(&job->budgets);
}

static struct mp_error *settle_options(struct comparison *job)
{
	const struct mpconv_diff_options *given = &job->given;
	struct mp_diff_options *options = &job->options;
	*options = (struct mp_diff_options){MP_DIFF_DEFAULTS, .normalizes = given->normalizes};
	// A guess at the noise does not override a threshold that the caller gives.
	if (given->min_change_percent != 0)
		options->assumed_noise_percent = 0;
	MP_TRY(mp_adopt_number(&options->min_share_percent, given->min_share_percent));
	MP_TRY(mp_adopt_number(&options->min_change_percent, given->min_change_percent));
	MP_TRY(mp_adopt_number(&options->max_total_growth_percent, given->max_total_growth_percent));
	MP_TRY(mp_adopt_number(&options->min_flip_share_percent, given->min_flip_share_percent));
	MP_TRY(mp_adopt_number(&options->noise_sigmas, given->noise_sigmas));
	MP_TRY(mp_adopt_number(&options->assumed_noise_percent, given->assumed_noise_percent));
	MP_TRY(mp_adopt_thresholds(&options->thresholds, given->thresholds));

	if (given->fail_on & ~(uint64_t)(MPCONV_ON_ANY | MPCONV_ON_BUDGET))
		return mp_refuse("libmpconv %s does not know a bit of fail_on; upgrade it", mpconv_version());
	if (given->fail_on & MPCONV_ON_BUDGET && !given->budgets)
		return mp_refuse("MPCONV_ON_BUDGET has nothing to measure; name a file in the option 'budgets'");
	job->gate.asked = (unsigned)given->fail_on & MPCONV_ON_ANY;
	job->gate.named = job->gate.asked == MPCONV_ON_ANY ? 0 : job->gate.asked;
	if (given->budgets)
		MP_TRY(mp_read_budgets(&job->budgets, given->budgets));
	options->budgets = given->budgets ? &job->budgets : NULL;
	return given->repository ? mp_repository_open(&job->repository, given->repository) : NULL;
}

static struct mp_error *add_profiles(struct mp_side_job *side, const struct mpconv_profile *const *profiles)
{
	struct mp_sum *sum = &side->sum;
	for (; *profiles; profiles++) {
		const struct mp_profile *profile = &(*profiles)->model;
		const char *name = profile->origin.path ? profile->origin.path : side->name;
		MP_AUTO(mp_view) view = {0};
		MP_TRY(mp_view_add_profile(&view, profile, side->options.load.thresholds));
		MP_TRY(mp_agree_on_kind(&sum->common, mp_kind_of_view(&view), name));
		MP_TRY(mp_runs_add(&sum->runs, &view, name));
	}
	sum->runs.view.libraries = side->options.load.libraries;
	return mp_view_finish_unspelt(&sum->runs.view);
}

static struct mp_error *read_side(struct comparison *job, enum mp_side which, const struct mpconv_side *given)
{
	struct mp_side_job *side = &job->sides[which];
	struct mpconv_side runs;
	MP_TRY(mp_adopt_options(&runs, sizeof(runs), given));
	side->name = which == MP_BEFORE ? "the earlier side" : "the later side";
	side->options = (struct mp_sum_options){.goal = MP_AS_RUNS,
											.load = {.threads = 1,
													 .binaries = &side->binaries,
													 .thresholds = &job->options.thresholds,
													 .libraries = mp_adopt_libraries(job->given.libraries),
													 .event = job->given.event,
													 .finds_binaries = true}};
	bool has_profiles = runs.profiles && *runs.profiles;
	if (has_profiles && (runs.paths || runs.input_lists || runs.binaries || runs.debug_dirs))
		return mp_refuse("%s has both profiles and files; give the binaries when you read those profiles, or give "
						 "only files",
						 side->name);
	if (has_profiles)
		return add_profiles(side, runs.profiles);

	MP_TRY(mp_add_listed_inputs(&side->inputs, runs.paths, runs.input_lists, &job->log));
	MP_TRY(mp_add_listed_binaries(&side->binaries, runs.binaries, runs.debug_dirs));
	if (runs.paths && runs.paths[0] && !runs.paths[1] && !runs.input_lists)
		side->name = runs.paths[0];
	return mp_read_side(side, which, &job->log);
}

static struct mp_error *judge(struct comparison *job, const struct mpconv_side *before, const struct mpconv_side *after)
{
	MP_TRY(read_side(job, MP_BEFORE, before));
	job->sides[MP_AFTER].inputs.uses_standard_input = job->sides[MP_BEFORE].inputs.uses_standard_input;
	MP_TRY(read_side(job, MP_AFTER, after));
	if (job->given.event && job->sides[MP_AFTER].sum.runs.view.kind->content != MP_HOLDS_RECORDING)
		return mp_refuse("the option 'event' applies only to recordings; leave it NULL");
	return mp_compare_sides(&job->diff, &job->gate, &job->sides[MP_BEFORE], &job->sides[MP_AFTER], job->given.value,
							job->options, &job->log);
}

static struct mp_error *publish_change(struct comparison *job, const struct mp_change *change,
									   struct mpconv_change *told)
{
	const struct mp_diff_tally *tally = change->tally;
	struct mp_example example = mp_example_of(&job->diff, change);
	*told = (struct mpconv_change){
		.kind = (enum mpconv_change_kind)change->kind,
		.function = example.label ? example.label->guid : 0,
		.function_name = example.label ? example.label->full.data : NULL,
		.weight_before = tally[MP_BEFORE].weight,
		.weight_after = tally[MP_AFTER].weight,
		.context_count = change->context_count,
		.live_bytes_before = tally[MP_BEFORE].live,
		.live_bytes_after = tally[MP_AFTER].live,
		.fails = mp_change_fails(change, job->gate),
		.has_no_frames = change->example == MP_FRAMELESS_PAIR,
		.events_before = tally[MP_BEFORE].events,
		.events_after = tally[MP_AFTER].events,
		.former_name = example.former ? example.former->full.data : NULL,
		.budget = change->budget ? change->budget->what : NULL,
	};
	return mp_publish_place(&job->repository, mp_place_of_change(&job->diff, change), &told->place);
}

// A program from before there were leaks to find has no name for that kind.
static struct mp_error *visit_changes(struct comparison *job, bool finds_retained, change_visitor *visit, void *context)
{
	MP_EACH(change, &job->diff.changes) {
		struct mpconv_change told;
		if (change->kind == MP_RETAINED && !finds_retained && !mp_change_fails(change, job->gate))
			continue;
		MP_TRY(publish_change(job, change, &told));
		if (!visit(context, &told))
			break;
	}
	return NULL;
}

static struct mpconv_diff_result result_of(const struct comparison *job)
{
	const struct mp_diff *diff = &job->diff;
	return (struct mpconv_diff_result){
		.is_ok = !job->gate.failed,
		.failed_on = job->gate.failed,
		.kind = mp_diff_kind(diff)->is_sampled ? MPCONV_SAMPLE_PROFILE : MPCONV_HEAP_PROFILE,
		.runs_before = job->sides[MP_BEFORE].sum.runs.count,
		.runs_after = job->sides[MP_AFTER].sum.runs.count,
		.weight_before = diff->totals[MP_BEFORE].weight,
		.weight_after = diff->totals[MP_AFTER].weight,
		.live_bytes_before = diff->totals[MP_BEFORE].live,
		.live_bytes_after = diff->totals[MP_AFTER].live,
		.similarity_percent = 100 * diff->similarity,
	};
}

static struct mp_error *compare(const struct mpconv_side *before, const struct mpconv_side *after,
								const struct mpconv_diff_options *given, bool finds_retained, change_visitor *visit,
								void *context, struct mpconv_diff_result *result)
{
	MP_AUTO(comparison) job = {0};
	MP_TRY(mp_fill_result(result, &(struct mpconv_diff_result){0}, sizeof(*result)));
	MP_TRY(mp_adopt_options(&job.given, sizeof(job.given), given));
	MP_TRY(settle_options(&job));
	MP_TRY(mp_tell(job.given.listener, &job.log, judge(&job, before, after)));
	if (visit)
		MP_TRY(visit_changes(&job, finds_retained || job.given.finds_retained, visit, context));
	mp_tell_spending(job.given.see_budget, context, &job.diff.spending);
	struct mpconv_diff_result whole = result_of(&job);
	return mp_fill_result(result, &whole, sizeof(whole));
}

struct mpconv_error *mpconv_diff_runs(const struct mpconv_side *before, const struct mpconv_side *after,
									  const struct mpconv_diff_options *options, change_visitor *visit, void *context,
									  struct mpconv_diff_result *result)
{
	return mp_publish(compare(before, after, options, true, visit, context, result));
}

struct mpconv_error *mpconv_diff(const struct mpconv_profile *before, const struct mpconv_profile *after,
								 const struct mpconv_diff_options *options, change_visitor *visit, void *context)
{
	const struct mpconv_profile *earlier[] = {before, NULL}, *later[] = {after, NULL};
	struct mpconv_side first = {sizeof(first), .profiles = earlier}, second = {sizeof(second), .profiles = later};
	return mp_publish(compare(&first, &second, options, false, visit, context, NULL));
}
