#include "profgen/pass.h"

#include "formats/perf/summary.h"

// The richest events are used: branch stacks before plain samples, and among those, call stacks before none.
static unsigned richness(const struct mp_perf_event *event)
{
	if (!event->has_branches)
		return 0;
	return event->omits_branches ? 1 : 2 + event->has_stacks;
}

static struct mp_error *choose_events(struct mp_pass *pass)
{
	struct mp_recording *recording = &pass->recording;
	const struct mp_perf_event *best = NULL;
	MP_EACH(event, &recording->events)
		if (event->is_chosen && (!best || richness(event) > richness(best)))
			best = event;
	if (best->omits_branches && best->has_branches)
		return mp_fail(MP_FILE(recording->input->path),
					   "its branch stacks hold only some kinds of branch, so the code between them is unknown; record "
					   "with -b or '-j any,u', and not with '--call-graph lbr'");
	pass->has_branches = best->has_branches;
	pass->has_stacks = best->has_branches && best->has_stacks;
	MP_EACH(event, &recording->events)
		event->is_chosen &= richness(event) == richness(best);
	return NULL;
}

struct mp_error *mp_agree_on_samples(struct mp_common_kind *common, bool has_branches, bool has_contexts,
									 const char *path)
{
	struct mp_kind kind = {MP_HOLDS_COUNTERS,
						   {[MP_BRANCHES] = mp_presence(has_branches), [MP_CONTEXTS] = mp_presence(has_contexts)}};
	return mp_agree_on_kind(common, kind, path);
}

struct mp_error *mp_pass_open(struct mp_pass *pass, struct mp_input *input, struct mp_recording_filter filter,
							  const struct mp_load_options *load, struct mp_log *log)
{
	filter.event = load->event;
	filter.has_pid = load->has_pid;
	filter.pid = load->pid;
	filter.notes_mappings = pass->options->shows_mappings;
	filter.marks_mispredictions = pass->options->is_for_bolt;
	MP_TRY(mp_recording_open(&pass->recording, input, &filter, log));
	MP_TRY(choose_events(pass));
	pass->threads = mp_recording_threads(&pass->recording, pass->options->threads);
	return mp_agree_on_samples(pass->kind, pass->has_branches, mp_pass_has_contexts(pass), input->path);
}

struct mp_error *mp_pass_judge(const struct mp_pass *pass, bool is_of_use)
{
	const struct mp_recording *recording = &pass->recording;
	if (!pass->options->ignores_stacks)
		MP_TRY(mp_recording_check_stacks(recording));
	if (is_of_use)
		MP_TRY(mp_recording_warn(recording));
	return mp_agree_on_kind(pass->kind, (struct mp_kind){MP_HOLDS_COUNTERS, .event = mp_recording_event(recording)},
							recording->input->path);
}

void mp_pass_deinit(struct mp_pass *pass)
{
	mp_recording_deinit(&pass->recording);
}
