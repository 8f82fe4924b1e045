// Gives each sample of a perf.data file the address space of its moment. perf writes out one processor's records
// after another's, so a sample may precede the mmap event that it depends on. Only at the end of a round is it certain
// that nothing older than the round before will follow; until then, records wait here.
#ifndef MP_FORMATS_PERF_TIMELINE_H
#define MP_FORMATS_PERF_TIMELINE_H

#include "formats/perf/batch.h"
#include "formats/perf/halves.h"

struct mp_moment {
	uint64_t time;
	uint64_t arrival; // set by the timeline
	enum {
		MP_MOMENT_SAMPLE,
		MP_MOMENT_MMAP,
		MP_MOMENT_FORK,
		MP_MOMENT_EXEC,
		MP_MOMENT_SAMPLE_HALF,
		MP_MOMENT_USER_HALF
	} kind;
	int32_t pid;
	union {
		struct {
			struct mp_batch *batch;
			size_t index;
		} sample;
		struct mp_mmap_event mmap;
		int32_t parent;
		struct mp_half *half; // owned until it is played
	};
};

struct mp_timeline {
	struct mp_processes *processes;
	MP_VEC(struct mp_moment) waiting;
	struct mp_halves halves;
	size_t waiting_changes; // the moments that are no whole samples
	uint64_t arrivals;
	uint64_t latest_time, latest_of_last_round;
	size_t round_bytes;
	struct mp_batch *oldest, *newest, *spare; // lists
};

/** Takes over its half, if it has one. */
MP_MUST_USE struct mp_error *mp_timeline_add_change(struct mp_timeline *timeline, struct mp_moment change);
/** Adds an empty sample, and yields it with room for `word_count` words. Fill both before the next call. */
MP_MUST_USE struct mp_error *mp_timeline_add_sample(struct mp_timeline *timeline, uint64_t time, int32_t pid,
													size_t word_count, struct mp_perf_sample **sample,
													uint64_t **words);
MP_MUST_USE struct mp_error *mp_timeline_end_round(struct mp_timeline *timeline);
/** Places everything that waits: no older record will follow. */
MP_MUST_USE struct mp_error *mp_timeline_settle(struct mp_timeline *timeline);
/** The same at the end, where samples stop waiting for their user's frames. */
MP_MUST_USE struct mp_error *mp_timeline_finish(struct mp_timeline *timeline);
/** Exchanges `batch` for the oldest one that is ready, if any. Unless `is_last`, only a full one is ready. */
bool mp_timeline_take(struct mp_timeline *timeline, struct mp_batch *batch, bool is_last);
void mp_timeline_deinit(struct mp_timeline *timeline);

#endif
