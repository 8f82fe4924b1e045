#include "profgen/outcomes.h"

#include "base/units.h"
#include "formats/perf/summary.h"

#include <stdio.h>

struct portion {
	char text[128];
};

// "12 of 300 samples (4.0%)"
static struct portion portion_of(uint64_t part, uint64_t whole, const char *plural)
{
	struct portion portion;
	snprintf(portion.text, sizeof(portion.text), "%s of %s %s (%s)", mp_amount(MP_UNIT_COUNT, part).text,
			 mp_amount(MP_UNIT_COUNT, whole).text, plural, mp_share(part, whole).text);
	return portion;
}

static struct mp_error *report_unused(const struct mp_recording *recording, const uint64_t *outcomes,
									  bool ignores_stacks)
{
	static const char *const reasons[] = {
		[MP_SAMPLE_OUTSIDE] = "outside the binary's code",
		[MP_SAMPLE_WITHOUT_BRANCHES] = "with an empty branch stack",
		[MP_SAMPLE_WITHOUT_STACK] = "with an empty call stack",
		[MP_SAMPLE_IN_PROLOGUE] = "in a prologue or epilogue, where the call stack is unsafe",
	};
	struct mp_place place = MP_FILE(recording->input->path);
	uint64_t samples = recording->totals.samples;
	MP_AUTO(mp_buffer) list = {0};
	for (size_t i = 0; i < MP_COUNT(reasons); i++)
		if (reasons[i] && outcomes[i])
			mp_printf(&list, "%s%s %s", list.size ? "; " : "", mp_amount(MP_UNIT_COUNT, outcomes[i]).text, reasons[i]);
	MP_TRY(mp_buffer_error(&list));
	if (list.size)
		MP_TRY(mp_note(recording->log, MP_RULE_UNUSED_SAMPLES, place, "%s are left out: %s",
					   portion_of(samples - MP_MIN(outcomes[MP_SAMPLE_USED], samples), samples, "samples").text,
					   mp_buffer_text(&list)));
	if (!ignores_stacks || !outcomes[MP_SAMPLE_IN_PROLOGUE])
		return NULL;
	return mp_warn(recording->log, MP_RULE_PROLOGUE_SAMPLES, place,
				   "%s are dropped for their call stacks although those are ignored, as in llvm-profgen; give "
				   "the perf.data file itself to keep them",
				   portion_of(outcomes[MP_SAMPLE_IN_PROLOGUE], samples, "samples").text);
}

struct mp_error *mp_report_outcomes(const struct mp_recording *recording, const uint64_t *outcomes,
									const struct mp_unwinding *unwinding)
{
	struct mp_place place = MP_FILE(recording->input->path);
	if (!unwinding->options->ignores_stacks)
		MP_TRY(mp_recording_check_stacks(recording));
	if (!outcomes[MP_SAMPLE_USED])
		return NULL;
	MP_TRY(mp_recording_warn(recording));
	MP_TRY(report_unused(recording, outcomes, unwinding->options->ignores_stacks));
	if (outcomes[MP_STACK_CUT_SHORT])
		MP_TRY(mp_warn(recording->log, MP_RULE_BAD_RETURN_ADDRESS, place,
					   "%s are cut at a return address that follows no call; build with -fno-omit-frame-pointer and "
					   "-mno-omit-leaf-frame-pointer",
					   portion_of(outcomes[MP_STACK_CUT_SHORT], recording->totals.samples, "call stacks").text));
	uint64_t impossible = outcomes[MP_RUN_IMPOSSIBLE], runs = mp_saturating_add(outcomes[MP_RUN_POSSIBLE], impossible);
	if (!impossible)
		return NULL;
	return mp_warn(recording->log, MP_RULE_BOGUS_BRANCHES, place,
				   "%s are left out, since they run backwards or past a jump; hardware yields a few, but many mean "
				   "that the binary is not the build that ran",
				   portion_of(impossible, runs, "ranges between branches").text);
}

static void put_cause(struct mp_buffer *out, const struct mp_recording *recording, const uint64_t *outcomes)
{
	size_t start = out->size;
	mp_put_why_unsampled(out, recording, 0);
	if (out->size > start)
		return;
	if (outcomes[MP_SAMPLE_WITHOUT_BRANCHES] == recording->totals.samples)
		mp_put_text(out, "every branch stack is empty, as in a virtual machine that hides the branch recorder; "
						 "record without -b");
	else if (outcomes[MP_SAMPLE_WITHOUT_STACK] || outcomes[MP_SAMPLE_IN_PROLOGUE])
		mp_put_text(out, "the call stacks are empty, or were taken in prologues; record for longer, or without -g");
	else
		mp_put_text(out, "those in it lie on none of its instructions; give the build that ran, with its symbol table");
}

struct mp_error *mp_explain_no_samples(const struct mp_recording *recording, const uint64_t *outcomes)
{
	MP_AUTO(mp_buffer) cause = {0};
	MP_AUTO(mp_buffer) places = {0};
	put_cause(&cause, recording, outcomes);
	MP_TRY(mp_buffer_error(&cause));
	if (recording->totals.samples)
		mp_put_text(&places, "The samples were taken in:\n");
	MP_TRY(mp_put_sample_places(&places, recording));
	MP_TRY(mp_buffer_error(&places));
	struct mp_error *error =
		mp_fail_as(MP_MISMATCH, MP_FILE(recording->input->path), "no sample is usable for %.*s: %s",
				   MP_SHOW(recording->filter.binaries->name), mp_buffer_text(&cause));
	return mp_error_append(error, mp_buffer_text(&places));
}
