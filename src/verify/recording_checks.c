// All that speaks against making a profile of a recording, as findings.
#include "verify/checks.h"

#include "formats/perf/summary.h"
#include "symbolize/recorded_code.h"

// Below this, the sampling error of a function with a tenth of the time is a tenth of its share or more.
enum { ENOUGH_SAMPLES = 1000 };

static struct mp_error *check_contents(const struct mp_recording *recording)
{
	const struct mp_recording_totals *totals = &recording->totals;
	struct mp_place place = MP_FILE(recording->input->path);
	struct mp_log *log = recording->log;
	if (!totals->samples)
		return mp_report(log, MP_ERROR, MP_RULE_NO_SAMPLES, place,
						 "it has no samples; record for longer, or sample more often");
	if (totals->samples < ENOUGH_SAMPLES)
		MP_TRY(mp_warn(log, MP_RULE_SHORT_RECORDING, place,
					   "it has only %s sample%s; record for longer, or sample more often",
					   mp_amount(MP_UNIT_COUNT, totals->samples).text, mp_plural(totals->samples)));
	bool has_histories = false, has_stacks = false;
	MP_EACH(event, &recording->events) {
		has_histories |= event->samples && event->has_branches && !event->omits_branches;
		has_stacks |= event->samples && event->has_stacks;
	}
	if (!totals->branch_entries)
		MP_TRY(mp_note(log, MP_RULE_NO_BRANCH_STACKS, place,
					   "it has no branch stacks, so a profile made of it has estimated counts; where the "
					   "processor allows, record with -b"));
	else if (!has_histories)
		MP_TRY(mp_warn(log, MP_RULE_PARTIAL_BRANCH_STACKS, place,
					   "its branch stacks hold only some kinds of branch, so profgen cannot use it; record with -b"));
	if (has_stacks && totals->callchain_entries)
		return NULL;
	return mp_note(log, MP_RULE_NO_CALL_CHAINS, place,
				   "it has no call chains, so a profile or flame graph made of it has no callers; record with -g, and "
				   "build with frame pointers");
}

static struct mp_error *check_builds(const struct mp_recording *recording)
{
	MP_EACH(file, &recording->processes.files) {
		if (!file->samples || file->binary == MP_NO_ID)
			continue;
		if (!file->build_id.size || !recording->filter.binaries[file->binary].build_id.size)
			MP_TRY(mp_note(recording->log, MP_RULE_BUILD_UNCONFIRMED, MP_FILE(recording->input->path),
						   "%.*s is matched by its name alone, since the recording or the binary has no build id; "
						   "link with --build-id, and keep the perf.data file",
						   MP_SHOW(file->path)));
	}
	return NULL;
}

struct mp_error *mp_check_recording(struct mp_input *input, const struct mp_load_options *options, struct mp_log *log)
{
	MP_AUTO(mp_recording_reader) reader = {0};
	struct mp_recording *recording = &reader.recording;
	struct mp_load_options given_only = *options;
	given_only.finds_binaries = false;
	struct mp_error *fault = mp_recording_reader_open(&reader, input, &given_only, log);
	if (!fault)
		fault = mp_scan_and_check_code(&reader, mp_recording_threads(recording, options->threads));
	if (fault)
		return mp_tolerate(log, MP_RULE_UNREADABLE, fault);
	MP_TRY(mp_tolerate(log, MP_RULE_FRAMES_AS_OFFSETS, mp_recording_check_stacks(recording)));
	MP_TRY(mp_recording_warn(recording));
	MP_TRY(check_contents(recording));
	MP_TRY(mp_report_unsampled(&reader));
	return check_builds(recording);
}
