#include "verify/verify.h"

#include "base/escape.h"
#include "model/heap/advice.h"
#include "model/heap/releases.h"
#include "model/view/profile_view.h"
#include "verify/checks.h"

static struct mp_error *check_gate(const char *option, double percent, const struct mp_builds *builds)
{
	if (!(percent >= 0 && percent <= 100))
		return mp_refuse("%s is a percentage; give a number from 0 to 100", option);
	if (percent > 0 && !mp_is_given(&builds->after))
		return mp_refuse("%s needs a build to match; name it with --binary", option);
	return NULL;
}

struct mp_error *mp_check_verify_options(const struct mp_verify_options *options, const struct mp_builds *builds)
{
	MP_TRY(check_gate("--min-hinted", options->min_hinted, builds));
	MP_TRY(check_gate("--min-match", options->min_match, builds));
	if (mp_is_given(&builds->before) && !mp_is_given(&builds->after))
		return mp_refuse("--before-binary needs a later build to compare with; name it with --binary");
	return mp_check_builds(builds);
}

void mp_verify_options_deinit(struct mp_verify_options *options)
{
	mp_muting_deinit(&options->muting);
}

// A finding may be about another file than the input, such as a binary. No muting lets a gate pass that has measured
// nothing.
static struct mp_error *drop_if_muted(struct mp_finding *finding, const char *input, const struct mp_muting *muting)
{
	bool is_muted;
	if (finding->rule == MP_RULE_CANNOT_MEASURE && finding->severity == MP_ERROR)
		return NULL;
	MP_TRY(mp_is_muted(muting, finding->rule, input, &is_muted));
	if (!is_muted)
		MP_TRY(mp_is_muted(muting, finding->rule, finding->detail->place.path, &is_muted));
	if (is_muted) {
		mp_error_destroy(finding->detail);
		finding->detail = NULL;
	}
	return NULL;
}

struct mp_error *mp_conclude(struct mp_verdict *verdict, const struct mp_verify_options *options)
{
	MP_EACH(finding, &verdict->log.findings)
		MP_TRY(drop_if_muted(finding, verdict->path, &options->muting));
	size_t kept = 0;
	verdict->is_ok = true;
	MP_EACH(finding, &verdict->log.findings) {
		if (!finding->detail)
			continue;
		verdict->is_ok &= !mp_finding_fails(finding, options->is_strict);
		verdict->log.findings.items[kept++] = *finding;
	}
	verdict->log.findings.count = kept;
	bool lacks_hints = options->min_hinted > 0 && !verdict->has_hints;
	const char *blind_gate = lacks_hints                                         ? "--min-hinted"
							 : options->min_match > 0 && !verdict->has_freshness ? "--min-match"
							 : options->budgets && !verdict->spending.count      ? "--budgets"
																				 : NULL;
	if (!verdict->is_ok || !blind_gate)
		return NULL;
	verdict->is_ok = false;
	return mp_report(&verdict->log, MP_ERROR, MP_RULE_CANNOT_MEASURE, MP_FILE(verdict->path),
					 "%s has nothing to measure, since this file gave no %sprofile; give one that can be read whole",
					 blind_gate, lacks_hints ? "heap " : "");
}

static struct mp_error *check_compiler(const struct mp_profile *profile, unsigned release, struct mp_log *log)
{
	const struct mp_clang_release *clang = mp_clang_release(release);
	const struct mp_origin *origin = &profile->origin;
	struct mp_indexed_target file = {origin->container_version, origin->version, profile->heap.schema};
	if (origin->container_version && !origin->has_heap_section) {
		file.version = clang->newest_memprof;
		file.schema = clang->only_schema;
	}
	MP_AUTO(mp_buffer) text = {0};
	if (!origin->container_version)
		mp_printf(&text, "it reads only indexed profiles, not %s", origin->format);
	else if (mp_clang_reads(clang, &file, &text))
		return NULL;

	mp_put_text(&text, "; run: mpconv convert ");
	mp_put_shell_word(&text, mp_str(origin->path));
	if (strcmp(origin->format, mp_formats[MP_FORMAT_RAW].name) == 0)
		mp_put_text(&text, " --binary PROGRAM");
	mp_printf(&text, " --for %s -o for-%s.profdata", clang->name, clang->name);
	MP_TRY(mp_buffer_error(&text));
	return mp_report(log, MP_ERROR, MP_RULE_WRONG_COMPILER, MP_FILE(origin->path), "%s cannot read this file: %s",
					 clang->name, mp_buffer_text(&text));
}

struct mp_error *mp_check_packaging(const struct mp_profile *profile, bool is_compressed, uint64_t clangs,
									struct mp_log *log)
{
	bool is_odd_text = false;
	MP_EACH(finding, &log->findings)
		is_odd_text |= finding->rule == MP_RULE_SAMPLE_TEXT_LAYOUT;
	// The other heap formats need a conversion anyway, which check_compiler gives.
	bool is_for_compiler = profile->kind == MP_SAMPLE_PROFILE || profile->origin.container_version;
	if (!clangs || !is_for_compiler || !(is_compressed || is_odd_text))
		return NULL;
	MP_AUTO(mp_buffer) path = {0};
	const char *clang = mp_clang_release(mp_oldest_clang(clangs))->name;
	mp_put_shell_word(&path, mp_str(profile->origin.path));
	MP_TRY(mp_buffer_error(&path));
	return mp_report(log, MP_ERROR, MP_RULE_WRONG_COMPILER, MP_FILE(profile->origin.path),
					 "%s cannot read this file: %s; run: mpconv convert %s%s%s -o for-%s.profdata", clang,
					 is_compressed ? "it is compressed as a whole" : "it is stricter about the layout of text",
					 mp_buffer_text(&path), profile->kind == MP_HEAP_PROFILE ? " --for " : "",
					 profile->kind == MP_HEAP_PROFILE ? clang : "", clang);
}

struct mp_error *mp_check_heap_file(const struct mp_profile *profile, const struct mp_verify_options *options,
									struct mp_log *log)
{
	if (!profile->origin.has_checksum)
		MP_TRY(mp_note(log, MP_RULE_NO_CHECKSUM, MP_FILE(profile->origin.path),
					   "the file has no checksum, so a changed counter could not be seen; the indexed files that "
					   "'mpconv convert' writes have one"));
	if (profile->origin.has_summary)
		MP_TRY(mp_check_stored_summary(profile, options->load.thresholds, log));
	for (uint64_t left = options->clangs; left; left &= left - 1)
		MP_TRY(check_compiler(profile, mp_oldest_clang(left), log));
	return NULL;
}

static struct mp_error *check_account(struct mp_verdict *verdict, const struct mp_profile *profile)
{
	struct mp_place place = MP_FILE(profile->origin.path);
	uint64_t kept;
	verdict->has_account = true;
	MP_TRY(mp_account_add(&verdict->account, &profile->account, 1));
	if (!profile->account.entries.list.count)
		return NULL;
	MP_TRY(mp_rank_tallies(&verdict->account.entries));
	MP_TRY(mp_count_heap_bytes(profile, &kept));
	// The reader of a raw file has spoken of its dumps.
	if (profile->origin.container_version)
		MP_TRY(mp_advise_on_dumps(&verdict->account, place, &verdict->log));
	return mp_advise_on_bytes(&verdict->account, kept, place, &verdict->log);
}

static struct mp_error *check_budgets(struct mp_verdict *verdict, const struct mp_budgets *budgets)
{
	const struct mp_view *view = &verdict->view;
	MP_AUTO_FREE mp_coverage coverage = {0};
	MP_TRY(mp_measure_spending(&verdict->spending, &coverage, budgets, view, mp_view_runs(view), &verdict->log));
	MP_EACH(spent, &verdict->spending) {
		MP_AUTO(mp_buffer) figures = {0};
		mp_put_spent(&figures, spent);
		MP_TRY(mp_buffer_error(&figures));
		if (!spent->is_ok)
			MP_TRY(mp_report(&verdict->log, MP_ERROR, MP_RULE_OVER_BUDGET, MP_LINE(budgets->path, spent->budget->line),
							 "'%s' takes %s; find the growth with 'mpconv diff', or agree on a larger budget",
							 spent->budget->what, mp_buffer_text(&figures)));
	}
	return NULL;
}

struct mp_error *mp_check_contents(struct mp_verdict *verdict, const struct mp_profile *profile,
								   struct mp_builds *builds, const struct mp_verify_options *options)
{
	const struct mp_thresholds *thresholds = options->load.thresholds ? options->load.thresholds : &mp_clang_thresholds;
	struct mp_log *log = &verdict->log;
	if (profile->kind == MP_HEAP_PROFILE) {
		MP_TRY(check_account(verdict, profile));
		MP_TRY(mp_check_counters(profile, true, log));
		MP_TRY(mp_check_site_records(profile, log));
		MP_TRY(mp_find_needs(&verdict->needs, profile, thresholds));
		MP_TRY(mp_check_needs(profile, &verdict->needs, log));
		MP_TRY(mp_check_heap_as_a_whole(profile, thresholds, log));
	} else {
		MP_TRY(mp_check_samples(profile, options->clangs, log));
	}
	verdict->view.libraries = options->load.libraries;
	if (options->budgets || mp_is_given(&builds->after))
		MP_TRY(mp_view_of_profile(&verdict->view, profile, options->load.thresholds));
	if (options->budgets)
		MP_TRY(mp_error_locate(check_budgets(verdict, options->budgets), MP_FILE(profile->origin.path)));
	return mp_is_given(&builds->after) ? mp_check_against_builds(verdict, profile, builds, options) : NULL;
}

void mp_verdict_deinit(struct mp_verdict *verdict)
{
	mp_log_deinit(&verdict->log);
	mp_account_deinit(&verdict->account);
	mp_needs_deinit(&verdict->needs);
	mp_hints_deinit(&verdict->hints);
	MP_VEC_FREE(&verdict->spending);
	mp_freshness_deinit(&verdict->freshness);
	mp_frame_states_deinit(&verdict->states);
	mp_view_deinit(&verdict->view);
}
