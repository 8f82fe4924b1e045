#include "profgen/outcomes.h"

#include "base/units.h"
#include "formats/perf/summary.h"
#include "symbolize/recorded_code.h"

#include <inttypes.h>

struct mp_error *mp_take_outcomes(struct mp_outcomes *sum, struct mp_tallies *modules, struct mp_unwinder *unwinder,
								  const struct mp_recording *recording, uint64_t weight)
{
	const struct mp_outcomes *part = &unwinder->outcomes;
	for (enum mp_ledger ledger = 0; ledger < MP_LEDGER_COUNT; ledger++)
		mp_book_in(&sum->books, ledger, part->books.came_in[ledger]);
	for (enum mp_booked_fate fate = 0; fate < MP_FATE_COUNT; fate++)
		mp_book(&sum->books, fate, part->books.fates[fate]);
	sum->periods = mp_saturating_add(sum->periods, part->periods);
	sum->fit.checked = mp_saturating_add(sum->fit.checked, part->fit.checked);
	sum->fit.missed = mp_saturating_add(sum->fit.missed, part->fit.missed);
	sum->stacks_cut_short = mp_saturating_add(sum->stacks_cut_short, part->stacks_cut_short);
	sum->lone_branches = mp_saturating_add(sum->lone_branches, part->lone_branches);
	sum->unknown_caller = MP_MAX(sum->unknown_caller, part->unknown_caller);
	unwinder->outcomes = (struct mp_outcomes){0};

	for (size_t file = 0; file < unwinder->outside.count; file++) {
		struct mp_tally tally = {mp_base_name(recording->processes.files.items[file].path),
								 .weight = mp_saturating_multiply(unwinder->outside.items[file], weight)};
		if (tally.weight)
			MP_TRY(mp_add_tally(modules, tally));
	}
	unwinder->outside.count = 0;
	return NULL;
}

static struct mp_error *report_gaps(const struct mp_recording *recording, const struct mp_outcomes *outcomes,
									struct mp_log *log)
{
	struct mp_place place = MP_FILE(recording->input->path);
	uint64_t samples = outcomes->books.came_in[MP_OF_SAMPLES];
	if (outcomes->fit.missed > outcomes->fit.checked / 100)
		MP_TRY(mp_warn(log, MP_RULE_BOGUS_BRANCHES, place,
					   "%s of its addresses in the binary do not fit the instructions there; unless the code patches "
					   "itself, check that this is the build that ran",
					   mp_share(outcomes->fit.missed, outcomes->fit.checked).text));
	if (outcomes->stacks_cut_short)
		MP_TRY(mp_warn(log, MP_RULE_BAD_RETURN_ADDRESS, place,
					   "%s of %s call stacks (%s) are cut at a return address that follows no call; build with "
					   "-fno-omit-frame-pointer and -mno-omit-leaf-frame-pointer",
					   mp_amount(MP_UNIT_COUNT, outcomes->stacks_cut_short).text,
					   mp_amount(MP_UNIT_COUNT, samples).text, mp_share(outcomes->stacks_cut_short, samples).text));
	if (outcomes->unknown_caller)
		MP_TRY(mp_note(log, MP_RULE_CALL_PATHS_CUT, place,
					   "call paths are cut at callers with no debug information, such as 0x%" PRIx64
					   "; build that code with -g to keep the callers beyond it",
					   outcomes->unknown_caller));
	if (outcomes->lone_branches <= outcomes->books.fates[MP_SAMPLE_USED] / 2)
		return NULL;
	return mp_note(log, MP_RULE_ONE_BRANCH_STACKS, place,
				   "the samples have one branch each, so each counts the block at its target; sample the branches that "
				   "are not taken too, or the blocks after them get no counts");
}

struct mp_error *mp_judge_outcomes(const struct mp_recording *recording, uint32_t binary,
								   const struct mp_outcomes *outcomes, struct mp_log *log)
{
	MP_TRY(mp_judge_fit(recording, binary, outcomes->fit));
	return outcomes->books.fates[MP_SAMPLE_USED] ? report_gaps(recording, outcomes, log) : NULL;
}

static void put_cause(struct mp_buffer *out, const struct mp_recording *recording, uint32_t binary,
					  const struct mp_books *books)
{
	const uint64_t *fates = books->fates;
	size_t start = out->size;
	mp_put_why_unsampled(out, recording, binary);
	if (out->size > start)
		return;
	if (fates[MP_SAMPLE_WITHOUT_BRANCHES] == books->came_in[MP_OF_SAMPLES])
		mp_put_text(out, "every branch stack is empty, as in a virtual machine that hides the branch recorder; "
						 "record without -b");
	else if (fates[MP_SAMPLE_IN_PROLOGUE])
		mp_put_text(out, "those in it were taken in prologues or epilogues; leave out --like-llvm");
	else
		mp_put_text(out, "those in it lie on none of its instructions; give the build that ran, with its symbol table");
}

struct mp_error *mp_explain_no_samples(const struct mp_recording *recording, uint32_t binary,
									   const struct mp_outcomes *outcomes)
{
	MP_AUTO(mp_buffer) cause = {0};
	MP_AUTO(mp_buffer) places = {0};
	put_cause(&cause, recording, binary, &outcomes->books);
	MP_TRY(mp_buffer_error(&cause));
	if (recording->totals.samples)
		mp_put_text(&places, "The samples were taken in:\n");
	MP_TRY(mp_put_sample_places(&places, recording));
	MP_TRY(mp_buffer_error(&places));
	struct mp_error *error =
		mp_fail_as(MP_MISMATCH, MP_FILE(recording->input->path), "no sample is usable for %.*s: %s",
				   MP_SHOW(mp_numbered_binary(&recording->processes, binary)->name), mp_buffer_text(&cause));
	return mp_error_append(error, mp_buffer_text(&places));
}
