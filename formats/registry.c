#include "formats/registry.h"

#include "formats/gcov/gcov.h"
#include "formats/indexed/indexed.h"
#include "formats/perf/recording.h"
#include "formats/raw/raw.h"
#include "formats/sample_binary/sample_binary.h"
#include "formats/sample_text/sample_text.h"
#include "formats/unsymbolized/unsymbolized.h"
#include "formats/yaml/yaml.h"

#include <strings.h>

// Profiles of both kinds are commonly named .profdata, and sample profiles for both compilers .afdo. Each kind of
// content has one format that is its text.
const struct mp_format_info mp_formats[MP_FORMAT_COUNT] = {
	[MP_FORMAT_UNKNOWN] = {"unknown", .extensions = ".svg .png .pdf .xz .bz2 .lz4 .zip .tar .tgz"},
	[MP_FORMAT_INDEXED] = {"indexed", MP_HOLDS_HEAP, NULL, ".profdata", mp_indexed_recognise, "\xfflprofi\x81",
						   .is_binary = true, .is_written = true},
	[MP_FORMAT_RAW] = {"raw", MP_HOLDS_HEAP, NULL, ".memprofraw", mp_raw_recognise, MP_RAW_MAGIC, .is_binary = true},
	[MP_FORMAT_SAMPLE_EXTBINARY] = {"sample-extbinary", MP_HOLDS_SAMPLES, "extbinary", ".profdata .afdo",
									mp_extbinary_recognise, "\x84\xe4\xd0\xb1\xf4\xc9\x94\xa8", .is_binary = true,
									.is_written = true},
	[MP_FORMAT_SAMPLE_BINARY] = {"sample-binary", MP_HOLDS_SAMPLES, "binary", NULL, mp_sample_binary_recognise,
								 "\xff\xe5\xd0\xb1\xf4\xc9\x94\xa8", .is_binary = true, .is_written = true},
	[MP_FORMAT_GCOV] = {"gcov", MP_HOLDS_SAMPLES, NULL, ".afdo .gcov", mp_gcov_recognise, .is_binary = true,
						.is_written = true},
	[MP_FORMAT_PERF_DATA] = {"perf-data", MP_HOLDS_RECORDING, .recognise = mp_perf_data_recognise, "PERFILE2",
							 .is_binary = true},
	[MP_FORMAT_UNSYMBOLIZED] = {"unsymbolized", MP_HOLDS_COUNTERS, "text", ".txt", mp_unsymbolized_recognise,
								.is_written = true},
	[MP_FORMAT_YAML] = {"yaml", MP_HOLDS_HEAP, "text", ".yaml .yml .txt", mp_yaml_recognise, .is_written = true},
	[MP_FORMAT_PERF_SCRIPT] = {"perf-script", MP_HOLDS_RECORDING, .recognise = mp_perf_script_recognise},
	[MP_FORMAT_SAMPLE_TEXT] = {"sample-text", MP_HOLDS_SAMPLES, "text", ".txt", mp_sample_text_recognise,
							   .is_written = true},
	[MP_FORMAT_BOLT] = {"bolt", MP_HOLDS_EDGES, NULL, ".pa .preagg", .is_written = true},
	[MP_FORMAT_TEXT] = {"text", MP_HOLDS_REPORT, NULL, ".txt", .is_written = true},
	[MP_FORMAT_JSON] = {"json", MP_HOLDS_REPORT, NULL, ".json", .is_written = true},
	[MP_FORMAT_MARKDOWN] = {"markdown", MP_HOLDS_REPORT, NULL, ".md", .is_written = true},
	[MP_FORMAT_SARIF] = {"sarif", MP_HOLDS_REPORT, NULL, ".sarif", .is_written = true},
	[MP_FORMAT_JUNIT] = {"junit", MP_HOLDS_REPORT, NULL, ".xml", .is_written = true},
	[MP_FORMAT_GITHUB] = {"github", MP_HOLDS_REPORT, .is_written = true},
	[MP_FORMAT_CSV] = {"csv", MP_HOLDS_REPORT, NULL, ".csv", .is_written = true},
	[MP_FORMAT_FOLDED] = {"folded", MP_HOLDS_VIEW, NULL, ".folded", .is_written = true},
	[MP_FORMAT_PPROF] = {"pprof", MP_HOLDS_VIEW, NULL, ".pb .pprof", .is_binary = true, .is_written = true},
	[MP_FORMAT_HTML] = {"html", MP_HOLDS_VIEW, NULL, ".html .htm", .is_written = true},
};

mp_format_set mp_formats_named(const char *word)
{
	mp_format_set named = 0;
	for (enum mp_format format = MP_FORMAT_INDEXED; format < MP_FORMAT_COUNT; format++)
		if (strcmp(mp_formats[format].name, word) == 0 || (*word && mp_str_is(mp_str(mp_formats[format].alias), word)))
			named |= MP_ONLY(format);
	return named;
}

mp_format_set mp_formats_of_extension(struct mp_str path)
{
	mp_format_set named = 0;
	for (enum mp_format format = MP_FORMAT_UNKNOWN; format < MP_FORMAT_COUNT; format++) {
		for (struct mp_str rest = mp_str(mp_formats[format].extensions); rest.size;) {
			struct mp_str end = mp_str_split(&rest, ' ');
			if (path.size >= end.size && strncasecmp(path.data + path.size - end.size, end.data, end.size) == 0)
				named |= MP_ONLY(format);
		}
	}
	return named;
}
