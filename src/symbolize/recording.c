#include "symbolize/recording.h"

#include "formats/perf/summary.h"
#include "model/view/profile_view.h"
#include "symbolize/recording_stacks.h"

// Below this, the sampling error of a function with a tenth of the time is a tenth of its share or more.
enum { ENOUGH_SAMPLES = 1000 };

struct reading {
	MP_VEC(struct mp_wanted_binary) wanted; // beside the binaries
	MP_VEC(struct mp_code_segment) segments;
	struct mp_recording recording;
};

static void reading_deinit(struct reading *reading)
{
	mp_recording_deinit(&reading->recording);
	MP_VEC_FREE(&reading->wanted);
	MP_VEC_FREE(&reading->segments);
}

static struct mp_error *want_binaries(struct reading *reading, const struct mp_binaries *binaries)
{
	size_t segment_count = 1;
	MP_EACH(binary, &binaries->list)
		segment_count += (*binary)->segments.count;
	MP_TRY(MP_RESERVE(&reading->segments, segment_count));
	MP_EACH(binary, &binaries->list) {
		size_t first = reading->segments.count;
		MP_EACH(segment, &(*binary)->segments)
			if (segment->is_code)
				MP_TRY(MP_PUSH(&reading->segments,
							   (struct mp_code_segment){segment->address, segment->offset, segment->memory_size}));
		struct mp_wanted_binary wanted = {(*binary)->name, (*binary)->build_id, reading->segments.items + first,
										  reading->segments.count - first};
		MP_TRY(MP_PUSH(&reading->wanted, wanted));
	}
	return NULL;
}

static struct mp_error *open_recording(struct reading *reading, struct mp_input *input,
									   const struct mp_load_options *options, struct mp_log *log)
{
	if (options->binaries)
		MP_TRY(want_binaries(reading, options->binaries));
	struct mp_recording_filter filter = {reading->wanted.items, reading->wanted.count, options->event, options->has_pid,
										 options->pid};
	return mp_recording_open(&reading->recording, input, &filter, log);
}

// A binary that was merely found in a directory need not have run.
static struct mp_error *report_unsampled(const struct mp_recording *recording, const struct mp_binaries *binaries)
{
	for (uint32_t i = 0; i < recording->filter.binary_count; i++) {
		if (!binaries->list.items[i]->is_named)
			continue;
		MP_AUTO(mp_buffer) cause = {0};
		mp_put_why_unsampled(&cause, recording, i);
		MP_TRY(mp_buffer_error(&cause));
		if (cause.size)
			MP_TRY(mp_report(recording->log, recording->log->audit ? MP_ERROR : MP_WARNING, MP_RULE_BINARY_NOT_SAMPLED,
							 MP_FILE(recording->input->path), "no sample lies in %s: %s", binaries->list.items[i]->path,
							 mp_buffer_text(&cause)));
	}
	return NULL;
}

static struct mp_error *add_facts(struct mp_recording_facts *facts, const struct mp_recording *recording)
{
	facts->format = mp_formats[recording->data ? MP_FORMAT_PERF_DATA : MP_FORMAT_PERF_SCRIPT].name;
	mp_recording_totals_add(&facts->totals, &recording->totals);
	MP_EACH(event, &recording->events)
		if (event->is_chosen && event->samples && event->name[0])
			MP_TRY(mp_add_tally(&facts->events, (struct mp_tally){mp_str(event->name), .samples = event->samples}));
	MP_EACH(file, &recording->processes.files)
		if (file->samples)
			MP_TRY(mp_add_tally(&facts->files, (struct mp_tally){file->path, file->build_id, file->samples}));
	mp_rank_tallies(&facts->events);
	mp_rank_tallies(&facts->files);
	mp_rank_tallies(&facts->symbols);
	return NULL;
}

struct mp_error *mp_recording_read(struct mp_recording_facts *facts, struct mp_view *view, struct mp_input *input,
								   const struct mp_load_options *options, struct mp_log *log)
{
	MP_AUTO(reading) reading = {0};
	MP_AUTO(mp_address_stacks) stacks = {0};
	struct mp_recording *recording = &reading.recording;
	MP_TRY(mp_error_locate(mp_view_expect(view, &mp_recording_kind, false), MP_FILE(input->path)));
	MP_TRY(open_recording(&reading, input, options, log));
	MP_TRY(mp_gather_address_stacks(&stacks, recording, mp_recording_threads(recording, options->threads)));
	MP_TRY(mp_recording_check_stacks(recording));
	MP_TRY(mp_recording_warn(recording));
	MP_TRY(report_unsampled(recording, options->binaries));
	if (!reading.wanted.count)
		MP_TRY(mp_note(
			log, MP_RULE_NO_BINARY, MP_NOWHERE,
			"samples are told apart only by file; for functions, give the program and its libraries with --binary"));
	MP_TRY(mp_error_locate(mp_name_address_stacks(facts, view, &stacks, recording, options->binaries),
						   MP_FILE(input->path)));
	return add_facts(facts, recording);
}

void mp_recording_facts_deinit(struct mp_recording_facts *facts)
{
	mp_tallies_deinit(&facts->events);
	mp_tallies_deinit(&facts->files);
	mp_tallies_deinit(&facts->symbols);
}

static struct mp_error *ignore_sample(MP_UNUSED void *context, MP_UNUSED const struct mp_perf_sample *sample,
									  MP_UNUSED unsigned worker)
{
	return NULL;
}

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
					   "it has no branch stacks, so a profile made of it is coarser and has no call counts; where the "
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

struct mp_error *mp_recording_check(struct mp_input *input, const struct mp_load_options *options, struct mp_log *log)
{
	MP_AUTO(reading) reading = {0};
	struct mp_recording *recording = &reading.recording;
	struct mp_error *fault = open_recording(&reading, input, options, log);
	if (!fault)
		fault = mp_recording_scan(recording, mp_recording_threads(recording, options->threads), ignore_sample, NULL);
	if (fault)
		return mp_tolerate(log, MP_RULE_UNREADABLE, fault);
	MP_TRY(mp_tolerate(log, MP_RULE_FRAMES_AS_OFFSETS, mp_recording_check_stacks(recording)));
	MP_TRY(mp_recording_warn(recording));
	MP_TRY(check_contents(recording));
	MP_TRY(report_unsampled(recording, options->binaries));
	return check_builds(recording);
}
