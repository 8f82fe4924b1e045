// The file formats: their names, and how each is told from the others.
#ifndef MP_FORMATS_REGISTRY_H
#define MP_FORMATS_REGISTRY_H

#include "base/input.h"

/** Recognition tries them in this order. */
enum mp_format {
	MP_FORMAT_UNKNOWN,
	MP_FORMAT_INDEXED,
	MP_FORMAT_RAW,
	MP_FORMAT_SAMPLE_EXTBINARY,
	MP_FORMAT_SAMPLE_BINARY,
	MP_FORMAT_PERF_DATA,
	MP_FORMAT_UNSYMBOLIZED,
	MP_FORMAT_PERF_SCRIPT,
	MP_FORMAT_YAML,
	MP_FORMAT_SAMPLE_TEXT,
	MP_FORMAT_FOLDED,
	MP_FORMAT_PPROF,
	MP_FORMAT_HTML,
	MP_FORMAT_COUNT,
};

/** A format that holds a view takes any kind of input, and is not read back. */
enum mp_format_content {
	MP_HOLDS_ANY,
	MP_HOLDS_HEAP,
	MP_HOLDS_SAMPLES,
	MP_HOLDS_RECORDING,
	MP_HOLDS_COUNTERS,
	MP_HOLDS_VIEW
};

struct mp_format_info {
	const char *name;
	const char *extension; // that chooses it for output, or NULL
	bool is_binary;
	bool is_written;
	/** Sees at least MP_RECOGNITION_BYTES, or the whole of a shorter input. NULL if the format is not read. */
	bool (*recognise)(struct mp_str start);
	enum mp_format_content content;
};

enum { MP_RECOGNITION_BYTES = 64 << 10 };

extern const struct mp_format_info mp_formats[MP_FORMAT_COUNT];

/** By content. Consumes nothing. */
MP_MUST_USE struct mp_error *mp_detect_format(struct mp_input *input, enum mp_format *format);
/** Whether the start is empty or all zeros, as in a file whose writer died. */
bool mp_is_unwritten(struct mp_str start);
/** For an input of unknown format: says what it is if that is plain, such as an executable or an archive. */
MP_MUST_USE struct mp_error *mp_refuse_foreign_input(const struct mp_input *input);
/** `path` may be NULL. */
enum mp_format mp_format_of_extension(const char *path);

#endif
