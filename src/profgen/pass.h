// One pass over a recording, and what is decided of it whichever binaries it is read for.
#ifndef MP_PROFGEN_PASS_H
#define MP_PROFGEN_PASS_H

#include "formats/load_options.h"
#include "formats/perf/recording.h"

/** For the three limits, -1 means none. */
struct mp_collect_options {
	bool is_kernel;
	bool ignores_stacks;
	bool ignores_pointer_calls;     // that the call stacks of samples without branch stacks show
	bool is_for_bolt;               // which also wants mispredictions, and the branches that leave the binary
	int64_t max_recursion_width;    // --compress-recursion
	int64_t max_context_depth;      // --csprof-max-context-depth
	int64_t max_unsymbolized_depth; // --csprof-max-unsymbolized-context-depth
	unsigned threads;               // 0 for all cores
	bool shows_mappings;            // as notes in the log
};

/** Set the first three fields, and open it. It must not move from then on. */
struct mp_pass {
	const struct mp_collect_options *options;
	struct mp_common_kind *kind; // of all inputs, which must agree
	uint64_t weight;

	struct mp_recording recording;
	unsigned threads;
	bool has_branches, has_stacks; // the chosen events; call stacks count only beside branch stacks
};

/** Fails if an earlier input has samples of another kind. */
MP_MUST_USE struct mp_error *mp_agree_on_samples(struct mp_common_kind *common, bool has_branches, bool has_contexts,
												 const char *path);
/** Chooses the events. `filter` gives the binaries, and `load` the event and the process. */
MP_MUST_USE struct mp_error *mp_pass_open(struct mp_pass *pass, struct mp_input *input,
										  struct mp_recording_filter filter, const struct mp_load_options *load,
										  struct mp_log *log);
/** After the scan. Fails if the call stacks cannot be trusted. Reports what a recording that is of use lacks. */
MP_MUST_USE struct mp_error *mp_pass_judge(const struct mp_pass *pass, bool is_of_use);
void mp_pass_deinit(struct mp_pass *pass);

static inline bool mp_pass_has_contexts(const struct mp_pass *pass)
{
	return pass->has_stacks && !pass->options->ignores_stacks;
}

#endif
