#include "rebase/sample_plan.h"

#include "match/frame_states.h"
#include "match/lookalikes.h"
#include "match/probe_pairs.h"
#include "model/view/profile_view.h"

// A profile that was merged, or rebased before, may have a few functions that do not fit the earlier build.
enum { MOST_PERCENT_OF_OTHER_BUILD = 10 };

static const char function_gone[] = "function-gone", rewritten[] = "rewritten", checksum_changed[] = "checksum-changed";

struct planner {
	struct mp_sample_plan *plan;
	struct mp_builds *builds;
	struct mp_keys continued; // the binaries of the earlier build of which a later one was given, by address
};

static void planner_deinit(struct planner *planner)
{
	mp_keys_deinit(&planner->continued);
}

static const char *first_path(const struct mp_build *build)
{
	return build->binaries->list.items[0]->path;
}

static struct mp_error *check_debug_information(const struct mp_view *view, const struct mp_build *build)
{
	const char *obstacle = mp_find_obstacle(view, &build->inventory);
	return obstacle
			   ? mp_fail_as(MP_MISMATCH, MP_NOWHERE, "it cannot be rebased with %s: %s", first_path(build), obstacle)
			   : NULL;
}

static struct mp_error *survey_profile(struct mp_sample_plan *plan, const struct mp_profile *profile,
									   const struct mp_builds *builds)
{
	MP_AUTO(mp_view) view = {0};
	MP_TRY(mp_view_add_profile(&view, profile, NULL));
	MP_TRY(mp_view_finish_unspelt(&view));
	if (!mp_context_count(&view))
		return mp_fail_as(MP_MISMATCH, MP_NOWHERE,
						  "it has no samples, so there is nothing to rebase; check the step that made it");
	if (!view.has_probes && !mp_is_given(&builds->before))
		return mp_refuse("its samples are counted by the lines of the build that was profiled; name that build with "
						 "--before-binary, and the two source trees with --before-source and --source");
	if (!view.has_probes)
		MP_TRY(check_debug_information(&view, &builds->before));
	MP_TRY(check_debug_information(&view, &builds->after));
	MP_TRY(mp_inventory_of_profile(&plan->profiled, profile, &view));

	MP_TRY(mp_list_functions(profile, false, &plan->functions));
	MP_TRY(MP_RESIZE(&plan->courses, plan->functions.list.count));
	for (size_t i = 0; i < plan->courses.count; i++)
		plan->courses.items[i].guid = plan->functions.list.items[i];
	for (mp_context_id context = 0; context < mp_context_count(&view); context++) {
		uint64_t guid = mp_frame_label(&view, mp_context_stack(&view, context).frames[0])->guid;
		plan->courses.items[mp_keys_find(&plan->functions, guid)].samples +=
			mp_context_value(&view, context, MP_WEIGHT);
	}
	return NULL;
}

// NULL if the inventory does not even know the name.
static const struct mp_inventory_function *find_in(const struct mp_inventory *inventory, uint64_t guid)
{
	uint32_t number = mp_keys_find(&inventory->guids, guid);
	return number == MP_NO_ID ? NULL : &inventory->functions.items[number];
}

static bool is_described(const struct mp_inventory_function *function)
{
	return function && mp_has_frames(function);
}

static struct mp_error *check_earlier_build(const struct planner *planner)
{
	const struct mp_sample_plan *plan = planner->plan;
	const struct mp_inventory *earlier = &planner->builds->before.inventory, *later = &planner->builds->after.inventory;
	uint64_t judged = 0, misfit = 0;
	bool fits_later = true;
	MP_EACH(course, &plan->courses) {
		struct mp_namesakes before = {&plan->profiled, earlier, find_in(&plan->profiled, course->guid),
									  find_in(earlier, course->guid)};
		const struct mp_inventory_function *now = find_in(later, course->guid);
		// A function that only the later build has is of that build, unless a library is given only with that.
		course->is_of_other_build =
			!before.built && is_described(now) && later->binaries->list.count <= earlier->binaries->list.count;
		if (before.profiled && is_described(before.built))
			MP_TRY(mp_is_of_other_build(&before, is_described(now) ? now : NULL, &course->is_of_other_build));
		else if (!course->is_of_other_build)
			continue;
		judged += course->samples;
		misfit += course->is_of_other_build ? course->samples : 0;
		fits_later &= !before.profiled || (is_described(now) && mp_has_all_lines(now, before.profiled));
	}
	// Functions that have shifted may fit both builds, and would be moved a second time or the wrong way.
	if (misfit && fits_later)
		return mp_fail_as(MP_MISMATCH, MP_NOWHERE,
						  "it was not made with %s, and already fits %s; give --before-binary the build that was "
						  "profiled, and --binary a later one",
						  first_path(&planner->builds->before), first_path(&planner->builds->after));
	if (judged && mp_percent(misfit, judged) <= (double)MOST_PERCENT_OF_OTHER_BUILD)
		return NULL;
	return mp_fail_as(MP_MISMATCH, MP_NOWHERE,
					  "it was not made with %s, which has %s%s%s; give --before-binary the build that was profiled",
					  first_path(&planner->builds->before),
					  judged ? "other lines, or none, for the functions with " : "the lines of none of its functions",
					  judged ? mp_share(misfit, judged).text : "", judged ? " of its samples" : "");
}

// Another compiler has other names, columns and discriminators, so its build does not show what will be looked for.
static struct mp_error *check_compiler(const struct planner *planner)
{
	uint64_t kept = 0, from_clang = 0, from_gcc = 0, hottest = 0;
	MP_EACH(course, &planner->plan->courses) {
		const struct mp_inventory_function *was = find_in(&planner->builds->before.inventory, course->guid),
										   *is = find_in(&planner->builds->after.inventory, course->guid);
		if (!is_described(was) || !is_described(is))
			continue;
		if (was->description == MP_BY_CLANG)
			*(is->description == MP_BY_CLANG ? &kept : &from_clang) += course->samples;
		else if (was->gcc_release)
			*(is->gcc_release ? &kept : &from_gcc) += course->samples;
		if (is->gcc_release && course->samples > hottest) {
			hottest = course->samples;
			planner->plan->gcc_release = is->gcc_release;
		}
	}
	if (MP_MAX(from_clang, from_gcc) <= kept)
		return NULL;
	const char *compiler = from_clang > from_gcc ? "clang" : "GCC";
	return mp_fail_as(MP_MISMATCH, MP_NOWHERE,
					  "it is of a build by %s, and %s is by another compiler; give --binary a build by %s", compiler,
					  first_path(&planner->builds->after), compiler);
}

// A library of the earlier build may have been left out of the later one's list. Its functions are then not gone.
static struct mp_error *find_continued_binaries(struct planner *planner)
{
	const struct mp_pairing *pairing = &planner->plan->pairing;
	const struct mp_binaries *earlier = planner->builds->before.binaries, *later = planner->builds->after.binaries;
	MP_EACH(binary, &earlier->list) {
		size_t all = 0, paired = 0;
		for (uint32_t i = 0; i < pairing->partners.count; i++) {
			const struct mp_inventory_function *function = &pairing->before->functions.items[i];
			bool counts = function->binary == *binary && mp_has_frames(function);
			all += counts;
			paired += counts && is_described(mp_partner_of(pairing, i));
		}
		bool is_continued = earlier->list.count <= later->list.count || 2 * paired > all;
		MP_EACH(other, &later->list)
			is_continued |= mp_str_equal((*binary)->name, (*other)->name);
		if (is_continued)
			MP_TRY(mp_keys_add(&planner->continued, (uintptr_t)*binary, NULL));
	}
	return NULL;
}

static struct mp_error *set_course_by_lines(const struct planner *planner, struct mp_course *course)
{
	const struct mp_pairing *pairing = &planner->plan->pairing;
	uint32_t function = mp_keys_find(&pairing->before->guids, course->guid);
	const struct mp_inventory_function *was = find_in(pairing->before, course->guid);
	course->is_unjudged = !is_described(was) || course->is_of_other_build;
	if (course->is_unjudged)
		return NULL;
	const struct mp_inventory_function *is = mp_partner_of(pairing, function);
	if (!is_described(is)) {
		course->is_unjudged = is || mp_keys_find(&planner->continued, (uintptr_t)was->binary) == MP_NO_ID ||
							  (was->short_guid && is_described(find_in(pairing->after, was->short_guid)));
		course->is_gone = !course->is_unjudged;
		course->loss = course->is_gone ? function_gone : NULL;
		return NULL;
	}
	course->guid = pairing->after->guids.list.items[pairing->partners.items[function]];
	MP_TRY(mp_find_line_moves(&course->moves, planner->builds, pairing, function));
	course->loss = course->moves.is_rewritten ? rewritten : NULL;
	return NULL;
}

static struct mp_error *plan_by_lines(struct planner *planner)
{
	struct mp_sample_plan *plan = planner->plan;
	struct mp_builds *builds = planner->builds;
	MP_AUTO(mp_keys) wanted = {0};
	MP_TRY(check_earlier_build(planner));
	MP_TRY(check_compiler(planner));
	plan->pairing = (struct mp_pairing){&builds->before.inventory, &builds->after.inventory};
	MP_TRY(mp_pair_functions(&plan->pairing));
	MP_EACH(course, &plan->courses)
		if (is_described(find_in(plan->pairing.before, course->guid)))
			MP_TRY(mp_keys_add(&wanted, mp_keys_find(&plan->pairing.before->guids, course->guid), NULL));
	MP_TRY(mp_pair_lookalikes(&plan->pairing, builds, &wanted));
	MP_TRY(find_continued_binaries(planner));
	MP_EACH(course, &plan->courses)
		MP_TRY(set_course_by_lines(planner, course));
	return NULL;
}

static void set_course_by_probes(const struct planner *planner, struct mp_course *course)
{
	const struct mp_pairing *pairing = &planner->plan->pairing;
	uint32_t function = mp_keys_find(&pairing->before->guids, course->guid);
	const struct mp_inventory_function *is =
		function == MP_NO_ID ? find_in(pairing->after, course->guid) : mp_partner_of(pairing, function);
	// What is stale cannot stay under a name that has passed to another function.
	uint32_t namesake = mp_keys_find(&pairing->after->guids, course->guid);
	if ((function == MP_NO_ID || !is) && namesake != MP_NO_ID && pairing->is_taken.items[namesake]) {
		course->is_gone = true;
		course->loss = function_gone;
		return;
	}
	if (!is || !is->has_probes) {
		course->is_unjudged =
			is || (mp_is_given(&planner->builds->before) && !find_in(&planner->builds->before.inventory, course->guid));
		course->staleness = course->is_unjudged ? NULL : function_gone;
		return;
	}
	uint64_t checksum = function == MP_NO_ID ? 0 : pairing->before->functions.items[function].checksum;
	course->guid = pairing->after->guids.list.items[is - pairing->after->functions.items];
	course->staleness = checksum && checksum != is->checksum ? checksum_changed : NULL;
}

static struct mp_error *plan_by_probes(struct planner *planner, const struct mp_profile *profile)
{
	struct mp_sample_plan *plan = planner->plan;
	plan->pairing = (struct mp_pairing){&plan->profiled, &planner->builds->after.inventory};
	MP_TRY(mp_pair_functions(&plan->pairing));
	MP_TRY(mp_pair_by_checksums(&plan->pairing, profile, &planner->builds->before.inventory));
	MP_EACH(course, &plan->courses)
		set_course_by_probes(planner, course);
	return NULL;
}

// Another program lacks most of the functions, and most of the samples with them. Every program has a main, so that
// counts as kept only if it is known to be the same one.
static struct mp_error *check_kinship(const struct planner *planner)
{
	size_t judged = 0, kept = 0, missing = 0;
	uint64_t kept_samples = 0, missing_samples = 0, entry = mp_guid(mp_str("main"));
	MP_EACH(course, &planner->plan->courses) {
		bool is_in_doubt = course->staleness || (course->moves.has_changed && !course->moves.is_by_sources);
		if (!course->samples || course->is_unjudged)
			continue;
		judged++;
		bool is_missing = course->loss || course->staleness == function_gone;
		if (!is_missing && is_in_doubt && course->guid == entry)
			continue;
		++*(is_missing ? &missing : &kept);
		*(is_missing ? &missing_samples : &kept_samples) += course->samples;
	}
	if (judged && (missing <= kept || missing_samples <= kept_samples))
		return NULL;
	return mp_fail_as(MP_MISMATCH, MP_NOWHERE,
					  "%s has %s of its functions, and so is another program; give --binary a later build of the one "
					  "that was profiled, with its libraries",
					  first_path(&planner->builds->after), kept ? "few" : "none");
}

static struct mp_error *tell_of_guesses(const struct mp_sample_plan *plan, struct mp_place place, struct mp_log *log)
{
	size_t changed = 0, estimated = 0, unnumbered = 0, foreign = 0;
	MP_EACH(course, &plan->courses) {
		changed += course->moves.has_changed;
		estimated += course->moves.has_changed && !course->moves.is_by_sources;
		unnumbered += course->moves.guesses_discriminators;
		foreign += course->is_of_other_build && course->samples;
	}
	if (foreign)
		MP_TRY(mp_note(log, MP_RULE_ESTIMATED_MATCH, place,
					   "the counts of %zu function%s do not fit --before-binary, and stay as they are; start from a "
					   "profile of that build alone",
					   foreign, mp_plural(foreign)));
	if (estimated)
		MP_TRY(mp_note(log, MP_RULE_ESTIMATED_MATCH, place,
					   "%zu of the %zu functions that changed were followed by their calls and columns alone; unless "
					   "those are generated or have namesakes, give their sources with --before-source and --source",
					   estimated, changed));
	if (unnumbered)
		MP_TRY(mp_warn(log, MP_RULE_TERSE_DEBUG_INFO, place,
					   "the later build has no discriminators, so they were guessed for the changed lines of %zu "
					   "function%s; build it with -fdebug-info-for-profiling",
					   unnumbered, mp_plural(unnumbered)));
	return NULL;
}

struct mp_error *mp_plan_samples(struct mp_sample_plan *plan, const struct mp_profile *profile,
								 const struct mp_rebase *job)
{
	MP_AUTO(planner) planner = {plan, job->builds};
	MP_TRY(survey_profile(plan, profile, job->builds));
	MP_TRY(profile->samples.has_probes ? plan_by_probes(&planner, profile) : plan_by_lines(&planner));
	MP_TRY(check_kinship(&planner));
	MP_TRY(mp_check_sources_found(&job->builds->before.sources));
	MP_TRY(mp_check_sources_found(&job->builds->after.sources));
	return tell_of_guesses(plan, MP_FILE(profile->origin.path), job->log);
}

void mp_sample_plan_deinit(struct mp_sample_plan *plan)
{
	MP_EACH(course, &plan->courses)
		mp_line_moves_deinit(&course->moves);
	MP_VEC_FREE(&plan->courses);
	mp_keys_deinit(&plan->functions);
	mp_inventory_deinit(&plan->profiled);
	mp_pairing_deinit(&plan->pairing);
}
