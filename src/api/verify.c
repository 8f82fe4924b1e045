// Checking files and profiles, as the gate of `mpconv verify` does.
#include "jobs/verify.h"
#include "api/gates.h"
#include "model/heap/ids.h"
#include "model/heap/releases.h"
#include "verify/losses.h"

struct check {
	struct mpconv_verify_options given;
	struct mp_verify_options options;
	struct mp_thresholds thresholds;
	struct mp_budgets budgets;
	struct mp_binaries binaries, earlier_binaries;
	struct mp_builds builds;
	struct mp_repository repository;
	struct mp_inputs inputs;
	struct mp_log log;
};

static void check_deinit(struct check *job)
{
	mp_log_deinit(&job->log);
	mp_inputs_deinit(&job->inputs);
	mp_repository_deinit(&job->repository);
	mp_builds_deinit(&job->builds);
	mp_binaries_deinit(&job->earlier_binaries);
	mp_binaries_deinit(&job->binaries);
	mp_budgets_deinit(&job->budgets);
	mp_verify_options_deinit(&job->options);
}

static struct mp_error *settle_options(struct check *job)
{
	const struct mpconv_verify_options *given = &job->given;
	job->earlier_binaries.debug_option = "--before-binary";
	MP_TRY(mp_add_listed_binaries(&job->binaries, given->binaries, given->debug_dirs));
	MP_TRY(mp_add_listed_binaries(&job->earlier_binaries, given->before_binaries, given->debug_dirs));
	MP_TRY(mp_check_clang_release(given->clang));
	MP_TRY(mp_adopt_thresholds(&job->thresholds, given->thresholds));
	if (given->budgets)
		MP_TRY(mp_read_budgets(&job->budgets, given->budgets));
	if (given->repository)
		MP_TRY(mp_repository_open(&job->repository, given->repository));
	job->builds = (struct mp_builds){{&job->earlier_binaries, .sources.directory = given->before_source},
									 {&job->binaries, .sources.directory = given->source}};
	job->options = (struct mp_verify_options){
		.load = {.threads = 1,
				 .binaries = &job->binaries,
				 .thresholds = given->thresholds ? &job->thresholds : NULL,
				 .libraries = mp_adopt_libraries(given->libraries)},
		.clangs = given->clang ? (uint64_t)1 << given->clang : 0,
		.min_hinted = given->min_hinted_percent,
		.min_match = given->min_match_percent,
		.budgets = given->budgets ? &job->budgets : NULL,
		.is_strict = given->is_strict,
	};
	for (const char *const *text = given->ignored_rules; text && *text; text++)
		MP_TRY(mp_mute(&job->options.muting, *text));
	return mp_check_verify_options(&job->options, &job->builds);
}

static struct mpconv_verdict public_verdict(const struct mp_verdict *verdict)
{
	const struct mp_hints *hints = &verdict->hints;
	const struct mp_freshness *freshness = &verdict->freshness;
	struct mpconv_verdict told = {verdict->path, verdict->is_ok, !verdict->is_unchecked};
	told.runs = verdict->has_account ? MP_MAX(verdict->account.runs, 1) : 0;
	told.left_out_bytes = mp_left_out(&verdict->account);
	told.has_hints = verdict->has_hints;
	if (told.has_hints) {
		told.hinted_percent = mp_hinted_percent(hints);
		told.cold_bytes = hints->hinted_bytes + hints->lost_bytes + hints->never_bytes;
		told.hinted_bytes = hints->hinted_bytes;
		told.lost_bytes = hints->lost_bytes;
		told.never_bytes = hints->never_bytes;
	}
	told.has_freshness = verdict->has_freshness;
	if (told.has_freshness) {
		told.match_percent = mp_match_percent(freshness);
		told.judged_weight = freshness->judged.weight;
		told.fresh_weight = freshness->fresh.weight;
	}
	return told;
}

// The weight, the function and the place of a context's frame.
static struct mp_error *describe_loss(struct check *job, const struct mp_verdict *verdict, mp_context_id context,
									  size_t level, struct mpconv_loss *loss)
{
	const struct mp_view *view = &verdict->view;
	struct mp_stack stack = mp_context_stack(view, context);
	const struct mp_label *label = level < stack.depth ? mp_frame_label(view, stack.frames[level]) : NULL;
	loss->weight = mp_context_value(view, context, MP_WEIGHT);
	loss->function = label ? label->guid : 0;
	loss->function_name = label ? label->full.data : NULL;
	MP_TRY(mp_llvm_context_id(&view->stacks, context, &loss->context_id));
	return mp_publish_place(&job->repository, mp_place_in_build(verdict, context, level), &loss->place);
}

static struct mp_error *tell_losses(struct check *job, const struct mp_verdict *verdict)
{
	const struct mpconv_verify_options *given = &job->given;
	MP_EACH(miss, &verdict->hints.missed) {
		struct mpconv_loss loss = {mp_is_lost(miss->cause) ? MPCONV_HINT_LOST : MPCONV_HINT_NEVER,
								   mp_hint_causes[miss->cause].name};
		MP_TRY(describe_loss(job, verdict, miss->context, miss->level, &loss));
		if (!given->see_loss(given->listener.context, &loss))
			return NULL;
	}
	MP_EACH(stale, &verdict->freshness.stale) {
		struct mpconv_loss loss = {MPCONV_STALE, mp_frame_state_name(stale->cause)};
		MP_TRY(describe_loss(job, verdict, stale->context, stale->level, &loss));
		if (!given->see_loss(given->listener.context, &loss))
			return NULL;
	}
	return NULL;
}

static struct mp_error *tell_verdict(struct check *job, const struct mp_verdict *verdict)
{
	const struct mpconv_verify_options *given = &job->given;
	struct mpconv_verdict told = public_verdict(verdict);
	if (given->see_verdict)
		given->see_verdict(given->listener.context, &told);
	MP_TRY(mp_tell(given->listener, &verdict->log, NULL));
	mp_tell_spending(given->see_budget, given->listener.context, &verdict->spending);
	return given->see_loss ? tell_losses(job, verdict) : NULL;
}

// With no profile, what the path stands for is checked.
static struct mp_error *verify(const struct mp_profile *profile, const char *path,
							   const struct mpconv_verify_options *given, bool *is_ok)
{
	MP_AUTO(check) job = {.inputs.keeps_going = true};
	*is_ok = false;
	MP_TRY(mp_adopt_options(&job.given, sizeof(job.given), given));
	MP_TRY(settle_options(&job));
	if (!profile)
		MP_TRY(mp_tell(job.given.listener, &job.log, mp_inputs_add(&job.inputs, path, &job.log)));
	size_t count = profile ? 1 : job.inputs.files.count, unchecked = 0;
	bool are_ok = true;
	job.builds.serves_many = count > 1;
	for (size_t i = 0; i < count; i++) {
		MP_AUTO(mp_verdict) verdict = {0};
		MP_TRY(profile ? mp_verify_profile(&verdict, profile, &job.builds, &job.options)
					   : mp_verify_file(&verdict, job.inputs.files.items[i].path, &job.builds, &job.options, NULL));
		MP_TRY(tell_verdict(&job, &verdict));
		are_ok &= verdict.is_ok;
		unchecked += verdict.is_unchecked;
	}
	if (unchecked)
		return mp_fail_as(MP_NOT_FOUND, MP_FILE(path),
						  "%zu of its %zu profiles could not be checked; see the findings of the rule not-checked",
						  unchecked, count);
	*is_ok = are_ok;
	return NULL;
}

struct mpconv_error *mpconv_verify_file(const char *path, const struct mpconv_verify_options *options, bool *is_ok)
{
	return mp_publish(verify(NULL, path, options, is_ok));
}

struct mpconv_error *mpconv_profile_verify(const struct mpconv_profile *profile,
										   const struct mpconv_verify_options *options, bool *is_ok)
{
	return mp_publish(verify(&profile->model, NULL, options, is_ok));
}
