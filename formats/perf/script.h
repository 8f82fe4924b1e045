// The reader of perf script's text, shared by its files. README.md describes the format.
#ifndef MP_FORMATS_PERF_SCRIPT_H
#define MP_FORMATS_PERF_SCRIPT_H

#include "formats/perf/batch.h"
#include "formats/perf/scan.h"
#include "formats/perf/script_repeats.h"

/** In one sample. A record of perf.data has no room for as many. */
enum { MP_MOST_FRAMES = 8192, MP_MOST_BRANCHES = 4096 };

// script.c: cuts the text into batches, and follows the mmap events.

struct mp_perf_script {
	struct mp_recording *recording;
	uint64_t lines_read;
	bool assumes_addresses; // no mmap event has said yet where the binary is
};

MP_MUST_USE struct mp_error *mp_perf_script_open(struct mp_perf_script *script);
/** Leaves the batch empty at the end of the recording. */
MP_MUST_USE struct mp_error *mp_perf_script_next(struct mp_perf_script *script, struct mp_batch *batch);

// script_mmap.c

/** `line` contains PERF_RECORD_MMAP. */
MP_MUST_USE struct mp_error *mp_script_read_mmap(struct mp_perf_script *script, struct mp_str line, uint64_t number);
/** Until its first mmap event, a lone binary is taken to lie at its own addresses. */
MP_MUST_USE struct mp_error *mp_script_assume_addresses(struct mp_perf_script *script);
struct mp_address_space mp_script_space(struct mp_perf_script *script);

// script_samples.c: parses batches, on any thread.

/** The lines that were passed over, wholly or in part. */
struct mp_skipped_lines {
	uint64_t count;
	uint64_t first; // its number
};

/** Set the first five fields. */
struct mp_script_parser {
	const char *path;
	bool has_stacks;
	const struct mp_scanner *scanner;
	struct mp_error *(*visit)(void *context, const struct mp_perf_sample *sample);
	void *context;

	struct mp_repeats repeats; // unless it is initialised, every sample is parsed
	struct mp_skipped_lines unreadable;
	uint64_t sample_count;
	struct mp_perf_sample last_sample;
	const struct mp_batch *batch;
	struct mp_perf_sample sample; // what has been read of the next one
	uint64_t frames[MP_MOST_FRAMES + 1];
	struct mp_branch branches[MP_MOST_BRANCHES + 1];
};

MP_MUST_USE struct mp_error *mp_script_parse(struct mp_script_parser *parser, const struct mp_batch *batch);
/** Visits the repeats that have only been counted so far. */
MP_MUST_USE struct mp_error *mp_script_visit_repeats(struct mp_script_parser *parser);

#endif
