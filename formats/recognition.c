#include "formats/recognition.h"

#include "formats/raw/raw.h"
#include "formats/yaml/yaml.h"
#include "model/limits.h"

#define TEXT_REPORT \
	"this is the heap profiler's report in text, which cannot be converted; run again without print_text in " \
	"MEMPROF_OPTIONS"
#define PGO_TEXT "this is the text of PGO counters; index it with 'llvm-profdata merge' first"

enum { MAGIC_BYTES = 8, MOST_DAMAGED_BYTES = 2 };

// What people hand over by mistake.
static const struct {
	enum mp_error_kind kind;
	const char *magic, *explanation;
	size_t offset; // of the magic
} foreign_files[] = {
	{MP_MISMATCH, "\177ELF", "this is a program or library, not a profile; binaries are given with --binary"},
	{MP_MISMATCH, "\x81rforpl\xff", "this is a raw PGO counter profile; index it with 'llvm-profdata merge' first"},
	{MP_MISMATCH, ":ir", PGO_TEXT},
	{MP_MISMATCH, ":csir", PGO_TEXT},
	{MP_MISMATCH, ":fe", PGO_TEXT},
	{MP_MISMATCH, "<!DOCTYPE html", "this is a web page or a report, not a profile; give the profile itself"},
	{MP_UNSUPPORTED, "Recorded MIBs", TEXT_REPORT},
	{MP_UNSUPPORTED, "MIB:", TEXT_REPORT},
	{MP_MISMATCH, "adcg",
	 "these are the counters of GCC's -fprofile-generate, not samples; add them up with gcov-tool"},
	{MP_UNSUPPORTED, "PK\3\4", "this is a zip archive; unpack it first"},
	{MP_UNSUPPORTED, "7z\xbc\xaf", "this is a 7z archive; unpack it first"},
	{MP_UNSUPPORTED, "\3757zXZ", "this is xz data; unpack it first, or compress with gzip or zstd"},
	{MP_UNSUPPORTED, "\4\"M\30", "this is lz4 data; unpack it first, or compress with gzip or zstd"},
	{MP_UNSUPPORTED, "1AY&SY", "this is bzip2 data; unpack it first, or compress with gzip or zstd", 4},
	{MP_UNSUPPORTED, "ustar", "this is a tar archive; unpack it, and name the directory", 257},
	{MP_BAD_INPUT, "version https://git-lfs", "this is a Git LFS pointer, not the file itself; run 'git lfs pull'"},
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

// As in "app 22981 5792.191669: 250000 cpu-clock:".
static bool has_perf_timestamp(struct mp_str start)
{
	enum { FEWEST_DECIMALS = 6 };
	struct mp_str line = mp_str_line(&start);
	while (mp_str_starts(line, "#"))
		line = mp_str_line(&start);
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

// A protocol buffer whose first field is a sample type, which starts with the number of a string.
static bool is_pprof(struct mp_str start)
{
	return start.size > 4 && start.data[0] == '\n' && start.data[1] < '\t' && start.data[2] == '\b';
}

static struct mp_error *refuse_foreign(const struct mp_input *input)
{
	struct mp_str start = input->window;
	struct mp_place place = MP_FILE(input->path);
	if (mp_codec_of(start) != MP_UNCOMPRESSED)
		return mp_fail_as(MP_UNSUPPORTED, place, "it has been compressed twice; unpack it once");
	for (size_t i = 0; i < MP_COUNT(foreign_files); i++)
		if (mp_str_starts(mp_str_after(start, MP_MIN(foreign_files[i].offset, start.size)), foreign_files[i].magic))
			return mp_fail_as(foreign_files[i].kind, place, "%s", foreign_files[i].explanation);
	if (mp_str_find(start, "\n# Func Hash:"))
		return mp_fail_as(MP_MISMATCH, place, PGO_TEXT);
	if (is_pprof(start))
		return mp_fail_as(
			MP_MISMATCH, place,
			"this is a profile for pprof, which is written and not read; give the profile that it was made of");
	if (mp_str_starts(start, "MemprofProfile:") || mp_str_find(start, "\nMemprofProfile:"))
		return mp_fail_as(MP_MISMATCH, place,
						  "this is llvm-profdata's listing of a raw profile, which no tool reads back; "
						  "give the raw file itself, with --binary");
	if (has_perf_timestamp(start))
		return mp_fail_as(
			MP_MISMATCH, place,
			"this is perf script's text without branch stacks or mmap events; give the perf.data file itself");
	return NULL;
}

static bool nearly_starts(struct mp_str start, const char *magic)
{
	size_t wrong = 0;
	for (size_t i = 0; i < MP_MIN(start.size, MAGIC_BYTES); i++)
		wrong += start.data[i] != magic[i];
	return wrong <= (start.size < MAGIC_BYTES ? 0 : MOST_DAMAGED_BYTES);
}

static struct mp_error *refuse_damaged(const struct mp_input *input)
{
	static const char zeros[MAGIC_BYTES] = {0};
	struct mp_str start = input->window;
	if (!start.size || memcmp(start.data, zeros, MP_MIN(start.size, MAGIC_BYTES)) == 0)
		return mp_fail(MP_FILE(input->path), "the file %s; check the step that should have written it",
					   start.size ? "starts with nothing but zero bytes, as after a crash" : "is empty");
	for (enum mp_format format = MP_FORMAT_INDEXED; format < MP_FORMAT_COUNT; format++)
		if (mp_formats[format].magic && nearly_starts(start, mp_formats[format].magic))
			return mp_fail(
				MP_BYTE(input->path, 0), "this looks like the format %s, but %s; copy or make the file again",
				mp_formats[format].name, start.size < MAGIC_BYTES ? "it is cut short" : "its first bytes are damaged");
	const char *dump = mp_str_find(start, MP_RAW_MAGIC);
	if (dump)
		return mp_fail(MP_BYTE(input->path, (uint64_t)(dump - start.data)),
					   "a raw heap profile starts here, after other output; cut that off, or give the profile a file "
					   "of its own with log_path in MEMPROF_OPTIONS");
	return NULL;
}

struct mp_error *mp_recognise(struct mp_input *input, enum mp_format *format)
{
	*format = MP_FORMAT_UNKNOWN;
	MP_TRY(mp_input_fill(input, MP_RECOGNITION_BYTES));
	MP_TRY(fill_past_context(input));
	for (enum mp_format tried = MP_FORMAT_INDEXED; tried < MP_FORMAT_COUNT && !*format; tried++)
		if (mp_formats[tried].recognise && mp_formats[tried].recognise(input->window))
			*format = tried;
	if (*format)
		return NULL;
	MP_TRY(refuse_foreign(input));
	MP_TRY(refuse_damaged(input));
	// Its reader can say on which line the text goes wrong.
	if (mp_yaml_has_profile_keys(input->window) || (!input->at_end && !mp_yaml_first_line(input->window).size))
		*format = MP_FORMAT_YAML;
	return NULL;
}

bool mp_is_named_like_a_profile(const struct mp_input *input)
{
	struct mp_str name = mp_without_codec(mp_base_name(mp_str(input->path))), start = input->window;
	// Other YAML is common beside runs, but it is text and says something.
	if (mp_str_ends(name, ".yaml") || mp_str_ends(name, ".yml"))
		return memchr(start.data, 0, start.size) || !mp_yaml_first_line(start).size;
	return mp_str_ends(name, ".profdata") || mp_str_ends(name, ".memprofraw") || mp_str_ends(name, ".prof") ||
		   mp_str_ends(name, ".afdo") || mp_str_ends(name, "perf.data") || mp_str_starts(name, "memprof.profraw");
}
