#include "verify/verify.h"

#include "base/escape.h"
#include "model/heap/advice.h"
#include "model/heap/releases.h"
#include "model/view/profile_view.h"
#include "verify/checks.h"

struct mp_error *mp_check_verify_options(const struct mp_verify_options *options)
{
	for (size_t i = 0; i < options->ignored_count; i++)
		for (struct mp_str rest = mp_str(options->ignored[i]); rest.size;)
			MP_TRY(mp_check_rule_name(mp_str_trim(mp_str_split(&rest, ','))));
	MP_TRY(mp_check_clang_release((unsigned)options->clang));
	if (!(options->min_match >= 0 && options->min_match <= 100))
		return mp_refuse("--min-match is a percentage; give a number from 0 to 100");
	if (options->min_match > 0 && !mp_has_binaries(&options->load))
		return mp_refuse("--min-match needs a build to match; name it with --binary");
	return NULL;
}

static bool is_ignored(const struct mp_verify_options *options, const char *rule)
{
	for (size_t i = 0; i < options->ignored_count; i++)
		for (struct mp_str rest = mp_str(options->ignored[i]); rest.size;)
			if (mp_str_is(mp_str_trim(mp_str_split(&rest, ',')), rule))
				return true;
	return false;
}

void mp_conclude(struct mp_verdict *verdict, const struct mp_verify_options *options)
{
	size_t kept = 0;
	verdict->is_ok = true;
	MP_EACH(finding, &verdict->log.findings) {
		if (is_ignored(options, mp_finding_rule(finding))) {
			mp_error_destroy(finding->detail);
			continue;
		}
		verdict->is_ok &= !mp_finding_fails(finding, options->is_strict);
		verdict->log.findings.items[kept++] = *finding;
	}
	verdict->log.findings.count = kept;
}

static struct mp_error *check_compiler(const struct mp_profile *profile, int release, struct mp_log *log)
{
	const struct mp_clang_release *clang = mp_clang_release((unsigned)release);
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

struct mp_error *mp_check_heap_file(const struct mp_profile *profile, const struct mp_verify_options *options,
									struct mp_log *log)
{
	if (!profile->origin.has_checksum)
		MP_TRY(mp_note(log, MP_RULE_NO_CHECKSUM, MP_FILE(profile->origin.path),
					   "the file has no checksum, so a changed counter could not be seen; the indexed files that "
					   "'mpconv convert' writes have one"));
	if (profile->origin.has_summary)
		MP_TRY(mp_check_stored_summary(profile, options->thresholds, log));
	return options->clang ? check_compiler(profile, options->clang, log) : NULL;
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

struct mp_error *mp_check_contents(struct mp_verdict *verdict, const struct mp_profile *profile,
								   const struct mp_inventories *inventories, const struct mp_verify_options *options)
{
	const struct mp_thresholds *thresholds = options->thresholds ? options->thresholds : &mp_clang_thresholds;
	struct mp_log *log = &verdict->log;
	bool is_heap = profile->kind == MP_HEAP_PROFILE;
	if (is_heap) {
		MP_TRY(check_account(verdict, profile));
		MP_TRY(mp_check_heap_sites(profile, log));
		MP_TRY(mp_check_heap_as_a_whole(profile, thresholds, log));
	} else {
		MP_TRY(mp_check_samples(profile, options->clang, log));
	}
	if (!inventories->list.count)
		return NULL;

	MP_TRY(mp_view_of_profile(&verdict->view, profile, thresholds));
	MP_TRY(mp_measure_freshness(&verdict->freshness, &verdict->view, is_heap ? NULL : &profile->samples, inventories,
								log));
	verdict->has_freshness = !verdict->freshness.obstacle && verdict->freshness.judged.contexts;
	return mp_check_freshness(&verdict->freshness, &verdict->view, options->min_match, MP_FILE(profile->origin.path),
							  log);
}

void mp_verdict_deinit(struct mp_verdict *verdict)
{
	mp_log_deinit(&verdict->log);
	mp_account_deinit(&verdict->account);
	mp_freshness_deinit(&verdict->freshness);
	mp_view_deinit(&verdict->view);
}
