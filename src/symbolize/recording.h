// A perf recording as stacks with a count, so that every report and export works on it without a profile being made.
#ifndef MP_SYMBOLIZE_RECORDING_H
#define MP_SYMBOLIZE_RECORDING_H

#include "formats/perf/recording.h"
#include "jobs/load.h"
#include "model/view/tallies.h"
#include "model/view/view.h"

/** What recordings hold besides their stacks. The lists are ranked. */
struct mp_recording_facts {
	const char *format; // its name in the registry; NULL while there is no recording
	struct mp_recording_totals totals;
	struct mp_tallies events;
	struct mp_tallies files;   // by path and build id
	struct mp_tallies symbols; // by ELF symbol and module, for the samples whose own address is in a given binary
};

/** Adds a recording to the facts, and to a view that is empty or holds recordings. Does not finish the view. Code in no
 * given binary appears as a function named after its file, such as "[libc.so.6]". */
MP_MUST_USE struct mp_error *mp_recording_read(struct mp_recording_facts *facts, struct mp_view *view,
											   struct mp_input *input, const struct mp_load_options *options,
											   struct mp_log *log);
/** Records in an auditing log all that speaks against making a profile of it. Damage is a finding, not a failure. */
MP_MUST_USE struct mp_error *mp_recording_check(struct mp_input *input, const struct mp_load_options *options,
												struct mp_log *log);
void mp_recording_facts_deinit(struct mp_recording_facts *facts);

#endif
