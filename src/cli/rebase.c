// rebase: carries a profile over to a later build.
#include "rebase/rebase.h"
#include "cli/commands.h"
#include "cli/job.h"
#include "output/rebase.h"

#include <unistd.h>

struct settings {
	struct mp_job job; // whose binaries are those of the earlier build, since they go with the input
	mp_text_list binaries;
	const char *before_source, *source;
	struct mp_fates *fates;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct mp_option_group output_options = MP_OUTPUT_OPTIONS(MP_PROFILE_FORMATS, MP_USUAL_PROFILE_FORMAT);
static const struct mp_option_scope of_samples = {MP_ALL_WITH(MP_HOLDS_SAMPLES)};

static const struct mp_option_group build_options = {
	"The two builds",
	(const struct mp_option[]){
		{"binary", MP_OPTION_LIST, FIELD(binaries), "PATH",
		 "The later build, optimised and with debug information: an executable, a shared library or a directory of "
		 "them. May be repeated."},
		{"before-binary", MP_OPTION_LIST, FIELD(job.read.binaries), "PATH",
		 "The same for the build that was profiled. A sample profile by lines and a raw profile need it, and a "
		 "profile without names takes them from it."},
		{"source", MP_OPTION_TEXT, FIELD(source), "DIR",
		 "The sources of --binary, for a sample profile by lines (default: where its debug information says).",
		 .scope = &of_samples},
		{"before-source", MP_OPTION_TEXT, FIELD(before_source), "DIR", "Those of --before-binary (the same default).",
		 .scope = &of_samples},
		MP_DEBUG_DIR_OPTION(FIELD(job.read.debug_dirs)),
		{"report", MP_OPTION_LIST, FIELD(job.write.reports), "FILE",
		 "Write what became of the profile to FILE, as JSON."},
		{0},
	},
};

static struct mp_error *change(struct mp_session *session, struct mp_job *job, struct mp_profile *profile)
{
	const struct settings *settings = (const struct settings *)job;
	MP_AUTO(mp_binaries) later = {.threads = session->binaries.threads};
	MP_TRY(mp_add_binaries(&later, &settings->binaries, &job->read.debug_dirs));
	MP_AUTO(mp_builds) builds = {{&session->binaries}, {&later}};
	// A heap profile has no use for the sources, and has been warned of them.
	if (profile->kind == MP_SAMPLE_PROFILE) {
		builds.before.sources.directory = settings->before_source;
		builds.after.sources.directory = settings->source;
	}
	MP_TRY(mp_suit_output_to_input(session, job, profile));
	return mp_rebase_profile(profile,
							 &(struct mp_rebase){&builds, job->thresholds.given, settings->fates, &session->log});
}

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	struct settings *settings = untyped;
	MP_AUTO(mp_fates) fates = {0};
	if (!settings->binaries.count)
		return mp_refuse("there is no build to carry the profile over to; name it with --binary");
	settings->fates = &fates;
	settings->job.change = change;
	settings->job.write.report_formats = MP_ONLY(MP_FORMAT_JSON);
	session->binaries.debug_option = "--before-binary";
	MP_TRY(mp_job_convert(session, &settings->job));
	if (!session->is_quiet)
		MP_TRY(mp_put_rebase_text(&session->reason, &fates, mp_uses_color(session, STDERR_FILENO)));
	MP_EACH(destination, &session->reports) {
		MP_AUTO(mp_output) report = {0};
		MP_TRY(mp_destination_open(destination, MP_FORMAT_JSON, &report));
		mp_put_rebase_json(&report.buffer, &fates);
		MP_TRY(mp_output_commit(&report));
	}
	return NULL;
}

const struct mp_command mp_rebase_command = {
	.name = "rebase",
	.summary = "Carry a profile over to a later build, with no new run",
	.usage = "INPUT... --binary NEW [--before-binary OLD] [--before-source DIR] [--source DIR] -o OUTPUT [OPTION]...",
	.description =
		"Finds each function, call and line of a profile again in a later build, and says what share was "
		"unchanged, moved, renamed, re-routed and lost.\n"
		"A heap profile needs only the new binary; give the thresholds that you give clang. A sample profile "
		"by lines needs the old binary too, and does best with the sources of both.",
	.examples =
		"mpconv rebase app.profdata --binary build/app -o rebased.profdata\n"
		"mpconv rebase app.prof --binary app --before-binary old/app --before-source old --source . -o rebased.prof",
	.options = (const struct mp_option_use[]){{&build_options, 0},
											  MP_USE(output_options, write),
											  MP_USE(mp_indexed_options, write),
											  MP_USE(mp_yaml_options, write),
											  MP_USE(mp_extbinary_options, write),
											  MP_USE(mp_list_options, read),
											  MP_USE(mp_threshold_options, thresholds),
											  {0}},
	.settings_size = sizeof(struct settings),
	.run = run,
};
