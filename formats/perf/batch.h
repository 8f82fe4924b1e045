// A share of a recording for one thread. The readers take turns to cut batches off the input, which is the only work
// that needs the order of the file.
#ifndef MP_FORMATS_PERF_BATCH_H
#define MP_FORMATS_PERF_BATCH_H

#include "formats/perf/recording.h"

/** Large enough that taking turns costs little, and small enough for the processor's second cache. */
enum { MP_BATCH_BYTES = 256 << 10 };

/** Whole samples as text, with no mmap event between them. It ends in a line feed. */
struct mp_text_span {
	size_t start, end;
	struct mp_address_space space;
};

struct mp_batch {
	// From perf.data. The arrays of the samples lie in `words`, which never grows once it is in use.
	MP_VEC(struct mp_perf_sample) samples;
	mp_u64_vec words;
	size_t unplaced; // samples that still wait for their address space
	struct mp_batch *next;

	// From perf script.
	struct mp_buffer text;
	MP_VEC(struct mp_text_span) spans;
	uint64_t first_line;
};

static inline bool mp_batch_is_empty(const struct mp_batch *batch)
{
	return !batch->samples.count && !batch->spans.count;
}

static inline void mp_batch_deinit(struct mp_batch *batch)
{
	MP_VEC_FREE(&batch->samples);
	MP_VEC_FREE(&batch->words);
	mp_buffer_deinit(&batch->text);
	MP_VEC_FREE(&batch->spans);
}

#endif
