// What the targets for the two kinds of recording share.
#ifndef MP_TESTS_FUZZ_RECORDING_H
#define MP_TESTS_FUZZ_RECORDING_H

#include "formats/perf/summary.h"
#include "symbolize/recording_stacks.h"
#include "tests/fuzz/fuzz.h"

/** Every sample that is read must be in some stack. */
static inline void fuzz_recording(struct mp_str bytes, bool audits)
{
	static const struct mp_code_segment code = {0x2000, 0x1000, 0x1000};
	struct mp_wanted_binary binary = {mp_str("app"), mp_str("app"), &code, 1};
	struct mp_recording_filter filter = {&binary, 1, .notes_mappings = true};
	MP_AUTO(mp_log) log = {.audit = audits};
	MP_AUTO(mp_input) input = {0};
	MP_AUTO(mp_recording) recording = {0};
	MP_AUTO(mp_address_stacks) stacks = {0};
	MP_AUTO(mp_buffer) text = {0};
	if (!fuzz_succeeds(mp_input_open_memory(&input, "input", bytes)) ||
		!fuzz_succeeds(mp_recording_open(&recording, &input, &filter, &log)) ||
		!fuzz_succeeds(mp_gather_address_stacks(&stacks, &recording, 1)))
		return;
	uint64_t samples = 0;
	MP_EACH(count, &stacks.shares.items[0].counts)
		samples = mp_saturating_add(samples, count->values[MP_VALUE_SAMPLES]);
	fuzz_require(samples == recording.totals.samples);
	fuzz_succeeds(mp_recording_warn(&recording));
	fuzz_succeeds(mp_put_sample_places(&text, &recording));
	mp_put_why_unsampled(&text, &recording, 0);
}

#endif
