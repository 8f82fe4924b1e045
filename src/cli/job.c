#include "cli/job.h"

#include "base/parallel.h"
#include "formats/unsymbolized/unsymbolized.h"
#include "verify/checks.h"

#include <errno.h>
#include <malloc.h>
#include <unistd.h>

// Else, once a large block is freed, its like go on a thread's heap, and stay resident there after their input is
// added.
static void tune_glibc_malloc(void)
{
#ifdef M_MMAP_THRESHOLD
	mallopt(M_MMAP_THRESHOLD, 4 << 20);
	mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

struct mp_error *mp_job_begin(struct mp_session *session, struct mp_job *job)
{
	tune_glibc_malloc();
	MP_TRY(mp_settle_thresholds(&job->thresholds, &session->arguments));
	MP_TRY(mp_plan_output(session, &job->write));
	MP_TRY(mp_gather_inputs(session, &session->arguments.operands, &job->read, &session->inputs));
	MP_TRY(mp_prepare_loading(session, &job->read, &session->binaries, &job->sum.load));
	job->sum.goal = mp_destination_wants_view(&session->destination) ? MP_AS_VIEW : MP_AS_PROFILE;
	job->sum.takes_unsymbolized = mp_set_has(session->destination.formats, MP_FORMAT_UNSYMBOLIZED);
	job->sum.load.keeps_histograms = session->inputs.files.count == 1 && session->inputs.files.items[0].weight == 1 &&
									 !job->sum.merges_one && mp_set_has(session->destination.formats, MP_FORMAT_YAML) &&
									 !mp_set_has(session->destination.formats, MP_FORMAT_INDEXED);
	job->write.save.threads = mp_thread_count(session->threads, SIZE_MAX);
	job->sum.is_for_compiler = job->write.save.indexed.clang;
	job->sum.load.thresholds = job->write.save.thresholds = job->thresholds.given;
	return NULL;
}

// The first input mostly shows whether the output can hold them, which saves reading the rest.
static struct mp_error *check_first_input(const struct mp_session *session)
{
	enum mp_content content = mp_formats[session->inputs.first_format].content;
	enum mp_format format;
	if (session->inputs.keeps_going || (content != MP_HOLDS_HEAP && content != MP_HOLDS_SAMPLES))
		return NULL;
	return mp_error_locate(mp_destination_format(&session->destination, content, &format),
						   MP_FILE(session->inputs.files.items[0].path));
}

// Only its counters are taken, so it may be replaced only if it is an input too. `path` may be NULL.
static struct mp_error *guard_pgo_counters(const struct mp_session *session, const char *path)
{
	if (path && strcmp(path, "-") != 0 && access(path, R_OK) != 0)
		return mp_fail_errno(path, "open", errno);
	return !path || session->destination.update.path
			   ? NULL
			   : mp_destination_spare(&session->destination, path, "the file of --counters");
}

struct mp_show mp_show_of_sum(const struct mp_session *session, const struct mp_sum *sum)
{
	bool is_recording = sum->common.kind.content == MP_HOLDS_RECORDING;
	return (struct mp_show){.view = &sum->total.view,
							.profile = sum->is_of_one && !is_recording ? &sum->total.profile : NULL,
							.recording = is_recording ? &sum->total.recording : NULL,
							.file_count = sum->count,
							.path = session->inputs.files.items[0].path};
}

static struct mp_error *put_sum(struct mp_buffer *out, const struct mp_sum *sum, enum mp_format format,
								struct mp_job *job, struct mp_session *session)
{
	struct mp_log *log = &session->log;
	const struct mp_payload *total = &sum->total;
	if (format == MP_FORMAT_UNSYMBOLIZED)
		return mp_unsymbolized_write(&total->counters, 0, out);
	if (job->sum.goal == MP_AS_VIEW) {
		struct mp_show subject = mp_show_of_sum(session, sum);
		return mp_save_view(out, &subject, format, &job->write.save, log);
	}
	return mp_save_profile(out, &total->profile, format, &job->write.save, log);
}

static struct mp_error *warn_of_no_names(const struct mp_job *job, const struct mp_profile *profile, struct mp_log *log)
{
	bool expects_names = job->write.save.yaml.uses_names || job->read.binaries.count;
	if (job->sum.goal != MP_AS_PROFILE || !expects_names || !profile->heap.records.count ||
		profile->names.functions.count)
		return NULL;
	return mp_warn(log, MP_RULE_NO_NAMES, MP_FILE(profile->origin.path),
				   "no function's name is known, so all stay GUIDs; give --binary the program that was profiled");
}

// A writer warns of all that it leaves out, but for the annex, which YAML never has.
static struct mp_error *refuse_loss_in_place(const struct mp_session *session, const struct mp_profile *profile,
											 enum mp_format format, size_t findings_before)
{
	enum mp_format old = session->destination.old_format;
	bool loses =
		old == MP_FORMAT_INDEXED && (profile->names.functions.count || mp_account_says_more(&profile->account));
	for (size_t i = findings_before; i < session->log.findings.count; i++)
		loses |= session->log.findings.items[i].severity > MP_NOTE;
	if (!old || old == format || !loses)
		return NULL;
	return mp_fail_as(
		MP_BAD_REQUEST, MP_FILE(session->destination.path),
		"this is also an input, and as %s it would lose a part of what it holds; give the output another name",
		mp_formats[format].name);
}

// Text may be for either.
static struct mp_error *warn_of_both_compilers(const struct mp_sum *sum, struct mp_log *log)
{
	mp_format_set for_clang = MP_ONLY(MP_FORMAT_SAMPLE_EXTBINARY) | MP_ONLY(MP_FORMAT_SAMPLE_BINARY);
	if (!sum->total.profile.samples.gcc_release || !(sum->formats & for_clang))
		return NULL;
	return mp_warn(log, MP_RULE_OTHER_COMPILER, MP_NOWHERE,
				   "some inputs are for GCC and others for clang, whose discriminators and inlining differ; merge the "
				   "profiles of each compiler apart");
}

static bool writes_heaps_indexed(const struct mp_destination *destination)
{
	enum mp_format format;
	mp_error_destroy(mp_destination_format(destination, MP_HOLDS_HEAP, &format));
	return format == MP_FORMAT_INDEXED && !mp_destination_wants_view(destination);
}

struct mp_error *mp_job_convert(struct mp_session *session, struct mp_job *job)
{
	MP_TRY(mp_job_begin(session, job));
	MP_TRY(check_first_input(session));
	// An export is passed on, so with binaries named it does not depend on what else this machine has.
	if (job->read.binaries.count && session->destination.formats != MP_ONLY(MP_FORMAT_HTML) &&
		!mp_option_given(&session->arguments, "no-find-binaries"))
		job->sum.load.finds_binaries = false;
	MP_TRY(guard_pgo_counters(session, job->sum.pgo_counters));
	// A slip in what people write is told where it would reach the compiler. An edit mends such slips.
	job->sum.checks_yaml = !job->change && mp_set_has(session->destination.formats, MP_FORMAT_INDEXED);
	if (!job->change && writes_heaps_indexed(&session->destination))
		job->sum.load.skipped_metrics = mp_indexed_unused_metrics(&job->write.save.indexed);
	const char *first = session->inputs.files.items[0].path;
	if (session->inputs.files.count == 1 && strcmp(first, "-") != 0)
		job->write.save.title = mp_base_name(mp_str(first)).data;

	static struct mp_sum sum; // left to the end of the process, which is quicker than freeing each part
	MP_AUTO(mp_output) output = {0};
	enum mp_format format;
	MP_TRY(mp_merge_inputs(&sum, &session->inputs, &job->sum, &session->log));
	mp_settle_compiler(session, sum.total.profile.samples.gcc_release);
	MP_TRY(warn_of_both_compilers(&sum, &session->log));
	MP_TRY(mp_begin_output(session, sum.formats, sum.common.kind.content, &format, &output));
	if (job->change)
		MP_TRY(job->change(session, job, &sum.total.profile));
	if (job->reshape && mp_formats[format].content == MP_HOLDS_SAMPLES)
		MP_TRY(job->reshape(session, job, &sum.total.profile, format));
	MP_TRY(warn_of_no_names(job, &sum.total.profile, &session->log));
	size_t findings = session->log.findings.count;
	MP_TRY(put_sum(&output.buffer, &sum, format, job, session));
	MP_TRY(refuse_loss_in_place(session, &sum.total.profile, format, findings));
	// The disk takes the output meanwhile.
	if (sum.needs_check)
		MP_TRY(mp_warn_of_slips(&sum.total.profile, job->sum.load.thresholds, &session->log));
	return mp_output_commit(&output);
}

struct mp_error *mp_suit_output_to_input(const struct mp_session *session, struct mp_job *job,
										 const struct mp_profile *profile)
{
	struct mp_indexed_options *indexed = &job->write.save.indexed;
	if (session->destination.old_format == MP_FORMAT_YAML)
		return mp_fail_as(
			MP_BAD_REQUEST, MP_FILE(session->destination.path),
			"this is also an input, and would lose its comments and its layout; give the output another name");
	job->write.save.yaml.uses_names |= profile->names.functions.count && !mp_option_given(&session->arguments, "names");
	if (!profile->origin.container_version || indexed->clang || indexed->version_plus_one || indexed->has_full_schema)
		return NULL;
	for (unsigned release = MP_OLDEST_CLANG; mp_clang_release(release)->only_schema; release++)
		if (mp_clang_release(release)->container == profile->origin.container_version)
			indexed->clang = (int)release;
	return NULL;
}
