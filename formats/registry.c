#include "formats/registry.h"

#include "formats/indexed/indexed.h"
#include "formats/perf/recording.h"
#include "formats/raw/raw.h"
#include "formats/sample_binary/sample_binary.h"
#include "formats/sample_text/sample_text.h"
#include "formats/unsymbolized/unsymbolized.h"
#include "formats/yaml/yaml.h"
#include "model/limits.h"

const struct mp_format_info mp_formats[MP_FORMAT_COUNT] = {
	[MP_FORMAT_UNKNOWN] = {"unknown"},
	[MP_FORMAT_INDEXED] = {"indexed", ".profdata", .is_binary = true, .is_written = true, mp_indexed_recognise,
						   MP_HOLDS_HEAP},
	[MP_FORMAT_RAW] = {"raw", .is_binary = true, .recognise = mp_raw_recognise, MP_HOLDS_HEAP},
	[MP_FORMAT_SAMPLE_EXTBINARY] = {"sample-extbinary", .is_binary = true, .is_written = true, mp_extbinary_recognise,
									MP_HOLDS_SAMPLES},
	[MP_FORMAT_SAMPLE_BINARY] = {"sample-binary", .is_binary = true, .is_written = true, mp_sample_binary_recognise,
								 MP_HOLDS_SAMPLES},
	[MP_FORMAT_PERF_DATA] = {"perf-data", .is_binary = true, .recognise = mp_perf_data_recognise, MP_HOLDS_RECORDING},
	[MP_FORMAT_UNSYMBOLIZED] = {"unsymbolized", .recognise = mp_unsymbolized_recognise, MP_HOLDS_COUNTERS},
	[MP_FORMAT_PERF_SCRIPT] = {"perf-script", .recognise = mp_perf_script_recognise, MP_HOLDS_RECORDING},
	[MP_FORMAT_YAML] = {"yaml", ".yaml", .is_written = true, mp_yaml_recognise, MP_HOLDS_HEAP},
	[MP_FORMAT_SAMPLE_TEXT] = {"sample-text", ".txt", .is_written = true, mp_sample_text_recognise, MP_HOLDS_SAMPLES},
	[MP_FORMAT_FOLDED] = {"folded", ".folded", .is_written = true, .content = MP_HOLDS_VIEW},
	[MP_FORMAT_HTML] = {"html", ".html", .is_written = true, .content = MP_HOLDS_VIEW},
	[MP_FORMAT_PPROF] = {"pprof", ".pb.gz", .is_binary = true, .is_written = true, .content = MP_HOLDS_VIEW},
};

#define TEXT_REPORT \
	"this is the heap profiler's report in text, which cannot be converted; run again without print_text in " \
	"MEMPROF_OPTIONS"

// What people hand over by mistake.
static const struct {
	const char *magic, *explanation;
	size_t offset; // of the magic
} foreign_files[] = {
	{"\177ELF", "this is a program or library, not a profile; binaries are given with --binary"},
	{"\x81rforpl\xff", "this is a raw PGO counter profile; index it with 'llvm-profdata merge' first"},
	{"Recorded MIBs", TEXT_REPORT},
	{"MIB:", TEXT_REPORT},
	{"adcg*704", "this is GCC's AutoFDO format; convert it with 'llvm-profdata merge --sample' first"},
	{"PK\3\4", "this is a zip archive; unpack it first"},
	{"\3757zXZ", "this is xz data; unpack it first, or compress with gzip or zstd"},
	{"1AY&SY", "this is bzip2 data; unpack it first, or compress with gzip or zstd", 4},
	{"ustar", "this is a tar archive; unpack it, and name the directory", 257},
	{"<!DOCTYPE html", "this is a web page or a report, not a profile; give the profile itself"},
	{"version https://git-lfs", "this is a Git LFS pointer, not the file itself; run 'git lfs pull'"},
};

// Sample text and unsymbolized counters both may start with a context of any length, and differ only after it.
static struct mp_error *fill_past_context(struct mp_input *input)
{
	if (!mp_str_starts(input->window, "["))
		return NULL;
	const char *end;
	while (!(end = memchr(input->window.data, '\n', input->window.size))) {
		if (input->at_end || input->window.size > MP_MAX_SAMPLE_LINE)
			return NULL;
		MP_TRY(mp_input_fill(input, MP_MIN(2 * input->window.size, MP_MAX_SAMPLE_LINE + 1)));
	}
	return mp_input_fill(input, (size_t)(end - input->window.data) + MP_RECOGNITION_BYTES);
}

struct mp_error *mp_detect_format(struct mp_input *input, enum mp_format *format)
{
	MP_TRY(mp_input_fill(input, MP_RECOGNITION_BYTES));
	MP_TRY(fill_past_context(input));
	for (*format = MP_FORMAT_UNKNOWN; *format < MP_FORMAT_COUNT; ++*format)
		if (mp_formats[*format].recognise && mp_formats[*format].recognise(input->window))
			return NULL;
	*format = MP_FORMAT_UNKNOWN;
	return NULL;
}

bool mp_is_unwritten(struct mp_str start)
{
	for (size_t i = 0; i < start.size; i++)
		if (start.data[i])
			return false;
	return true;
}

// As in "app 22981 5792.191669: 250000 cpu-clock:".
static bool has_perf_timestamp(struct mp_str start)
{
	enum { FEWEST_DECIMALS = 6 };
	struct mp_str line = mp_str_split(&start, '\n');
	while (mp_str_starts(line, "#"))
		line = mp_str_split(&start, '\n');
	while (line.size) {
		struct mp_str word = mp_str_split(&line, ' ');
		struct mp_str seconds = mp_str_split(&word, '.');
		uint64_t number;
		if (word.size > FEWEST_DECIMALS && mp_str_ends(word, ":") &&
			mp_parse_u64(seconds, 10, &number) == MP_NUMBER_OK &&
			mp_parse_u64((struct mp_str){word.data, word.size - 1}, 10, &number) == MP_NUMBER_OK)
			return true;
	}
	return false;
}

// Both top-level keys of heap YAML have this word. The UTF-16 form is found in either byte order.
static bool may_be_heap_yaml(struct mp_str start)
{
	static const char wide[] = "P\0r\0o\0f\0i\0l\0e";
	return mp_str_find(start, "Profile") || memmem(start.data, start.size, wide, sizeof(wide) - 1);
}

struct mp_error *mp_refuse_foreign_input(const struct mp_input *input)
{
	struct mp_str start = input->window;
	if (mp_is_unwritten(start))
		return mp_fail(MP_FILE(input->path), "the file %s; check the step that should have written it",
					   start.size ? "starts with nothing but zero bytes, as after a crash" : "is empty");
	if (mp_codec_of(start) != MP_UNCOMPRESSED)
		return mp_fail(MP_FILE(input->path), "it has been compressed twice; unpack it once");
	for (size_t i = 0; i < MP_COUNT(foreign_files); i++)
		if (mp_str_starts(mp_str_after(start, MP_MIN(foreign_files[i].offset, start.size)), foreign_files[i].magic))
			return mp_fail(MP_FILE(input->path), "%s", foreign_files[i].explanation);
	if (mp_str_starts(start, "MemprofProfile:") || mp_str_find(start, "\nMemprofProfile:"))
		return mp_fail(MP_FILE(input->path),
					   "this is llvm-profdata's listing of a raw profile, which no tool reads back; "
					   "give the raw file itself, with --binary");
	if (has_perf_timestamp(start))
		return mp_fail(
			MP_FILE(input->path),
			"this is perf script's text without branch stacks or mmap events; give the perf.data file itself");
	const char *dump = mp_str_find(start, MP_RAW_MAGIC);
	if (dump)
		return mp_fail(MP_BYTE(input->path, (uint64_t)(dump - start.data)),
					   "a raw heap profile starts here, after other output; cut that off, or give the profile a file "
					   "of its own with log_path in MEMPROF_OPTIONS");
	return may_be_heap_yaml(start) ? NULL : mp_input_check_lines(input);
}

enum mp_format mp_format_of_extension(const char *path)
{
	for (enum mp_format format = MP_FORMAT_UNKNOWN; format < MP_FORMAT_COUNT; format++)
		if (mp_formats[format].extension && mp_str_ends(mp_str(path), mp_formats[format].extension))
			return format;
	if (mp_str_ends(mp_str(path), ".pprof"))
		return MP_FORMAT_PPROF;
	return mp_str_ends(mp_str(path), ".yml") ? MP_FORMAT_YAML : MP_FORMAT_UNKNOWN;
}
