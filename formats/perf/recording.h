// A recording by perf, as perf.data or as the text of `perf script`: a stream of samples, each with the address space
// that it was taken in. Open it, look at its events, then scan it once.
#ifndef MP_FORMATS_PERF_RECORDING_H
#define MP_FORMATS_PERF_RECORDING_H

#include "base/input.h"
#include "formats/perf/processes.h"
#include "model/kind.h"

struct mp_branch {
	uint64_t from, to;
};

/** A mark on a branch's target, if the filter asks for it. The top two bits of an address are equal, so one is free to
 * differ, and the jobs that do not ask have no more bytes to copy. */
#define MP_MISPREDICTION_MARK (UINT64_C(1) << 62)

static inline bool mp_is_mispredicted(struct mp_branch branch)
{
	return (branch.to ^ branch.to >> 1) & MP_MISPREDICTION_MARK;
}

static inline struct mp_branch mp_without_mark(struct mp_branch branch)
{
	return (struct mp_branch){branch.from, branch.to ^ (mp_is_mispredicted(branch) ? MP_MISPREDICTION_MARK : 0)};
}

/** Addresses are those of the running process. */
struct mp_perf_sample {
	uint64_t count;  // how often it occurred
	uint64_t period; // the events that each occurrence stands for; 1 where the recording does not say
	uint64_t address;
	struct mp_address_space space;
	const uint64_t *frames; // leaf first
	size_t depth;
	size_t kernel_depth;              // the frame after these is where the program stood, and no return address
	bool lacks_leaf;                  // the frames start further out than the address, which is in the kernel
	const struct mp_branch *branches; // newest first
	size_t branch_count;
};

struct mp_perf_event {
	char name[64];
	uint32_t type;
	uint64_t config;
	bool counts_user, counts_kernel;
	bool has_stacks;
	bool has_branches;
	bool omits_branches;     // it records only some kinds, so what ran between two of them is unknown
	bool is_chosen;          // may be cleared before the scan, which keeps of the rest the kind with most samples
	bool is_passed_over;     // for another kind
	uint64_t samples;        // once scanned, chosen or not
	uint64_t usable_samples; // of those, the ones of the host's chosen processes
};

struct mp_recording_filter {
	const struct mp_wanted_binary *binaries;
	size_t binary_count;
	const char *event; // a name, with or without its modifiers; NULL for any
	bool has_pid;
	int32_t pid;
	bool notes_mappings; // of the binaries, in the log
	struct mp_binary_finder finder;
	bool notes_reached; // which of the binaries are in some call chain or branch stack
	bool marks_mispredictions;
};

/** Of the chosen events and processes, unless the name says otherwise. */
struct mp_recording_totals {
	uint64_t samples, branch_entries, callchain_entries;
	uint64_t unmapped_samples;
	uint64_t samples_of_other_events, samples_of_other_processes, samples_of_guests;
	/** Of the samples that were left out without the user's asking. */
	uint64_t unused_samples, unused_branch_entries, unused_callchain_entries;
	uint64_t lost_samples, samples_of_no_event;
	uint64_t stacks_of_addresses, stacks_of_offsets; // in text, by the look of their leaves
};

struct mp_recording;

/** After the scan: the event that the samples are of. */
struct mp_sampled_event mp_recording_event(const struct mp_recording *recording);

void mp_recording_totals_add(struct mp_recording_totals *sum, const struct mp_recording_totals *totals, uint64_t times);

struct mp_recording {
	struct mp_input *input;
	struct mp_recording_filter filter;
	struct mp_log *log;
	MP_VEC(struct mp_perf_event) events; // text has one, with no name
	struct mp_processes processes;
	struct mp_recording_totals totals;
	// One of the two is set.
	struct mp_perf_data *data;
	struct mp_perf_script *script;
};

/** Called from several threads at once, in no fixed order. `worker` is as in mp_task. */
typedef struct mp_error *mp_sample_visitor(void *context, const struct mp_perf_sample *sample, unsigned worker);

bool mp_perf_data_recognise(struct mp_str start);
bool mp_perf_script_recognise(struct mp_str start);

/** Reads up to the first sample. The input, the log and what the filter points at must outlive the recording. */
MP_MUST_USE struct mp_error *mp_recording_open(struct mp_recording *recording, struct mp_input *input,
											   const struct mp_recording_filter *filter, struct mp_log *log);
/** As many as were asked for or, with 0, as many cores as the recording can keep busy. */
unsigned mp_recording_threads(const struct mp_recording *recording, uint64_t requested);
/** Visits the chosen samples with `threads` threads, at least 1, and fills in the totals. */
MP_MUST_USE struct mp_error *mp_recording_scan(struct mp_recording *recording, unsigned threads,
											   mp_sample_visitor *visit, void *context);
void mp_recording_deinit(struct mp_recording *recording);

#endif
