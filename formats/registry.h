// The one table of facts about formats: their names and extensions, what they hold, and how they start.
#ifndef MP_FORMATS_REGISTRY_H
#define MP_FORMATS_REGISTRY_H

#include "base/str.h"
#include "model/kind.h"

/** Recognition tries them in this order, and where several would do for an output the first is written. */
enum mp_format {
	MP_FORMAT_UNKNOWN,
	MP_FORMAT_INDEXED,
	MP_FORMAT_RAW,
	MP_FORMAT_SAMPLE_EXTBINARY,
	MP_FORMAT_SAMPLE_BINARY,
	MP_FORMAT_GCOV,
	MP_FORMAT_PERF_DATA,
	MP_FORMAT_UNSYMBOLIZED,
	MP_FORMAT_YAML,
	MP_FORMAT_PERF_SCRIPT,
	MP_FORMAT_SAMPLE_TEXT,
	MP_FORMAT_BOLT,
	MP_FORMAT_TEXT,
	MP_FORMAT_JSON,
	MP_FORMAT_MARKDOWN,
	MP_FORMAT_SARIF,
	MP_FORMAT_JUNIT,
	MP_FORMAT_GITHUB,
	MP_FORMAT_CSV,
	MP_FORMAT_FOLDED,
	MP_FORMAT_PPROF,
	MP_FORMAT_HTML,
	MP_FORMAT_COUNT,
};

struct mp_format_info {
	const char *name;
	enum mp_content content;
	const char *alias;      // another word for --to, which formats of different contents may share; or NULL
	const char *extensions; // that choose it for an output, with spaces between; or NULL
	/** Sees at least MP_RECOGNITION_BYTES, or the whole of a shorter input. NULL if the format is not read. */
	bool (*recognise)(struct mp_str start);
	const char *magic; // its first 8 bytes, by which a damaged file is known; or NULL
	bool is_binary, is_written;
};

enum { MP_RECOGNITION_BYTES = 64 << 10 };

extern const struct mp_format_info mp_formats[MP_FORMAT_COUNT];

/** A union of single formats, and of all those that hold some content. */
typedef uint64_t mp_format_set;
#define MP_ONLY(format) ((mp_format_set)1 << (format))
#define MP_ALL_WITH(content) ((mp_format_set)1 << ((unsigned)MP_FORMAT_COUNT + (unsigned)(content)))
#define MP_PROFILE_FORMATS (MP_ALL_WITH(MP_HOLDS_HEAP) | MP_ALL_WITH(MP_HOLDS_SAMPLES))

static inline bool mp_set_has(mp_format_set set, enum mp_format format)
{
	return set & (MP_ONLY(format) | MP_ALL_WITH(mp_formats[format].content));
}

#define MP_EACH_FORMAT(format, set) \
	for (enum mp_format format = MP_FORMAT_INDEXED; format < MP_FORMAT_COUNT; format++) \
		if (mp_set_has(set, format))

/** A file's name without a closing .gz or .zst. */
static inline struct mp_str mp_without_codec(struct mp_str name)
{
	name.size -= mp_str_ends(name, ".gz") ? strlen(".gz") : mp_str_ends(name, ".zst") ? strlen(".zst") : 0;
	return name;
}

/** Those that have this name or alias. */
mp_format_set mp_formats_named(const char *word);
/** Those that the end of a file's name asks for: none if it says nothing, and MP_FORMAT_UNKNOWN alone if it names a
 * format that mpconv does not write. */
mp_format_set mp_formats_of_extension(struct mp_str path);

#endif
