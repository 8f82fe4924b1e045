// A perf recording as stacks with a count, so that every report and export works on it without a profile being made.
#ifndef MP_SYMBOLIZE_RECORDING_H
#define MP_SYMBOLIZE_RECORDING_H

#include "formats/load_options.h"
#include "formats/perf/recording.h"
#include "model/tallies.h"
#include "model/view/view.h"

/** What recordings hold besides their stacks. */
struct mp_recording_facts {
	const char *format; // its name in the registry; NULL while there is no recording
	struct mp_recording_totals totals;
	uint64_t weight; // of all the samples that are used, as the tallies of files and symbols have it
	struct mp_tallies events;
	struct mp_tallies files; // by path and build id
	/** For the samples whose own address is in a given binary: by ELF symbol and module. If another function has that
	 * symbol, "/ADDRESS/FILE" follows the module. */
	struct mp_tallies symbols;
};

/** Fills empty facts and an empty view, and does not finish the view. Code in no
 * known binary appears as a function named after its file, such as "[libc.so.6]". */
MP_MUST_USE struct mp_error *mp_recording_read(struct mp_recording_facts *facts, struct mp_view *view,
											   struct mp_input *input, const struct mp_load_options *options,
											   struct mp_log *log);
/** Adds the facts and the view of a recording to those of others, and may change them. */
MP_MUST_USE struct mp_error *mp_add_recording(struct mp_recording_facts *sum, struct mp_view *sum_view,
											  struct mp_recording_facts *facts, struct mp_view *view, uint64_t weight);
MP_MUST_USE struct mp_error *mp_recording_facts_rank(struct mp_recording_facts *facts);
void mp_recording_facts_deinit(struct mp_recording_facts *facts);

void mp_find_kernel_anchors(const mp_symbol_vec *symbols, struct mp_wanted_binary *kernel);
/** As a recording looks for it. `wanted` points at `*segments`, which the caller frees, after a failure too. */
MP_MUST_USE struct mp_error *mp_describe_binary(struct mp_binaries *binaries, struct mp_binary *binary,
												struct mp_code_segment **segments, struct mp_wanted_binary *wanted);

/** A recording that is matched to binaries. It must not move once it is open. */
struct mp_recording_reader {
	struct mp_recording recording;
	struct mp_binaries *binaries;
	MP_VEC(struct mp_binary *) numbered;    // as the recording numbers them: those given, and then those found
	MP_VEC(struct mp_wanted_binary) wanted; // beside those given
	MP_VEC(struct mp_code_segment *) segments;
};

MP_MUST_USE struct mp_error *mp_recording_reader_open(struct mp_recording_reader *reader, struct mp_input *input,
													  const struct mp_load_options *options, struct mp_log *log);
/** After the scan: reports each binary that the user named and in which no sample lies. */
MP_MUST_USE struct mp_error *mp_report_unsampled(const struct mp_recording_reader *reader);
void mp_recording_reader_deinit(struct mp_recording_reader *reader);

#endif
