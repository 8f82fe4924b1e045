// Reads GCC's sample profiles, in each of GCC's versions and in the one that llvm-profdata reads.
#include "formats/gcov/gcov.h"

#include "base/cursor.h"
#include "formats/gcov/layout.h"
#include "model/sample/counts.h"

#include <inttypes.h>

#define REMEDY "the file is damaged, so copy or make it again"

// The fewest bytes of each part.
enum { PERCENTILE_BYTES = 20, LINE_BYTES = 16, TARGET_BYTES = 20, INLINEE_BYTES = 16, FUNCTION_BYTES = 20 };

struct reader {
	struct mp_profile *profile;
	struct mp_cursor cursor;
	uint32_t version;
	mp_u64_vec guids; // of the names; 0 for an empty one
};

static void reader_deinit(struct reader *reader)
{
	MP_VEC_FREE(&reader->guids);
}

static size_t take_count(struct mp_cursor *cursor, size_t item_size, const char *plural)
{
	return mp_check_count(cursor, mp_take_u32(cursor), item_size, plural);
}

static bool is_at(struct mp_cursor cursor, enum mp_gcov_section section)
{
	return mp_take_u32(&cursor) == mp_gcov_tag(section);
}

static struct mp_error *enter(struct mp_cursor *cursor, enum mp_gcov_section section, const char *what)
{
	struct mp_place place = mp_cursor_place(cursor);
	uint32_t tag = mp_take_u32(cursor);
	MP_TRY(mp_cursor_error(cursor));
	if (tag != mp_gcov_tag(section))
		return mp_fail(place, "the section of %s should start here; " REMEDY, what);
	// The summary has no length, and those of the others are often wrong.
	mp_take_bytes(cursor, section == MP_GCOV_SUMMARY ? 0 : MP_GCOV_WORD);
	return NULL;
}

static struct mp_str take_text(struct reader *reader)
{
	uint64_t length = mp_take_u32(&reader->cursor);
	bool is_in_words = reader->version == MP_GCOV_IN_WORDS || reader->version == MP_GCOV_OF_LLVM;
	struct mp_str text = mp_take_str(&reader->cursor, is_in_words ? length * MP_GCOV_WORD : length);
	return mp_str_split(&text, '\0');
}

// All of it follows from the counts.
static struct mp_error *skip_summary(struct mp_cursor *cursor)
{
	enum { TOTALS = 5 };
	MP_TRY(enter(cursor, MP_GCOV_SUMMARY, "the summary"));
	mp_take_bytes(cursor, TOTALS * sizeof(uint64_t));
	mp_take_bytes(cursor, mp_take_count(cursor, PERCENTILE_BYTES, "percentiles") * PERCENTILE_BYTES);
	return NULL;
}

static struct mp_error *read_names(struct reader *reader)
{
	struct mp_cursor *cursor = &reader->cursor;
	bool has_files = reader->version == MP_GCOV_WITH_SUMMARY;
	MP_TRY(enter(cursor, MP_GCOV_NAMES, "names"));
	for (size_t left = has_files ? take_count(cursor, MP_GCOV_WORD, "source files") : 0; left; left--)
		take_text(reader);
	MP_TRY(MP_RESIZE(&reader->guids, take_count(cursor, MP_GCOV_WORD, "names")));
	MP_EACH(guid, &reader->guids) {
		struct mp_str name = take_text(reader);
		mp_take_bytes(cursor, has_files ? MP_GCOV_WORD : 0);
		MP_TRY(name.size ? mp_sample_guid(&reader->profile->names, name, guid) : NULL);
	}
	return NULL;
}

static struct mp_error *take_name(struct reader *reader, size_t width, uint64_t *guid)
{
	struct mp_place place = mp_cursor_place(&reader->cursor);
	uint64_t index = mp_take(&reader->cursor, width);
	MP_TRY(mp_cursor_error(&reader->cursor));
	if (index >= reader->guids.count)
		return mp_fail(place, "the index of a name is %" PRIu64 ", but must be below %zu; " REMEDY, index,
					   reader->guids.count);
	*guid = reader->guids.items[index];
	// The table starts with an empty name, which stands for a function that the debug information does not name.
	return *guid ? NULL : mp_sample_guid(&reader->profile->names, mp_str("<unnamed>"), guid);
}

static struct mp_sample_location take_location(struct mp_cursor *cursor)
{
	uint32_t word = mp_take_u32(cursor);
	return (struct mp_sample_location){word >> MP_GCOV_LOCATION_BITS, word & MP_GCOV_LOCATION_MASK};
}

static struct mp_error *read_line(struct reader *reader, struct mp_sample_node *node)
{
	struct mp_cursor *cursor = &reader->cursor;
	struct mp_sample_location at = take_location(cursor);
	size_t targets = take_count(cursor, TARGET_BYTES, "call targets");
	uint64_t count = mp_take_u64(cursor);
	MP_TRY(mp_sample_add_count(&reader->profile->samples, node, at, count));
	MP_TRY(mp_add_samples(&node->total, count));
	for (; targets; targets--) {
		struct mp_place place = mp_cursor_place(cursor);
		uint32_t kind = mp_take_u32(cursor);
		if (kind != MP_GCOV_CALL_TARGETS && mp_cursor_ok(cursor))
			return mp_fail(place, "a line has values of kind %u, which are no call targets; " REMEDY, kind);
		uint64_t callee;
		MP_TRY(take_name(reader, sizeof(uint64_t), &callee));
		MP_TRY(mp_sample_add_target(&reader->profile->samples, node, at, callee, mp_take_u64(cursor)));
	}
	return NULL;
}

// What follows the name. The file has no totals, so each is the sum of the counts within.
static struct mp_error *read_body(struct reader *reader, struct mp_sample_node *node)
{
	struct mp_cursor *cursor = &reader->cursor;
	size_t lines = take_count(cursor, LINE_BYTES, "lines");
	size_t inlinees = take_count(cursor, INLINEE_BYTES, "inlinees");
	for (; lines; lines--)
		MP_TRY(read_line(reader, node));
	for (; inlinees; inlinees--) {
		struct mp_sample_location at = take_location(cursor);
		uint64_t function;
		struct mp_sample_node *inlinee;
		MP_TRY(take_name(reader, MP_GCOV_WORD, &function));
		MP_TRY(mp_sample_inlinee(&reader->profile->samples, node, at, function, &inlinee));
		uint64_t before = inlinee->total;
		MP_TRY(read_body(reader, inlinee));
		MP_TRY(mp_add_samples(&node->total, inlinee->total - before));
	}
	return NULL;
}

static struct mp_error *read_function(struct reader *reader)
{
	uint64_t head = mp_take_u64(&reader->cursor), function;
	struct mp_sample_node *node;
	if (reader->version == MP_GCOV_WITH_SUMMARY)
		mp_take_u64(&reader->cursor); // when it first ran
	MP_TRY(take_name(reader, MP_GCOV_WORD, &function));
	MP_TRY(mp_sample_function(reader->profile, function, &node));
	MP_TRY(mp_add_samples(&node->head, head));
	// Each alias of a function repeats its counts.
	if (node->total)
		MP_TRY(mp_sample_loose_node(&reader->profile->samples, function, &node));
	return read_body(reader, node);
}

// No compiler of today uses these two, and llvm-profdata takes a file without them.
static void skip_last_sections(struct mp_cursor *cursor)
{
	enum { WORKING_SET_BYTES = 128 * 12 };
	if (is_at(*cursor, MP_GCOV_MODULES)) {
		mp_take_u64(cursor);
		if (mp_take_u32(cursor))
			mp_take_bytes(cursor, mp_cursor_left(cursor));
	}
	if (is_at(*cursor, MP_GCOV_WORKING_SETS)) {
		mp_take_u64(cursor);
		mp_take_bytes(cursor, MP_MIN(mp_cursor_left(cursor), WORKING_SET_BYTES));
	}
}

static struct mp_error *read_header(struct reader *reader)
{
	static const uint8_t readers[] = {[MP_GCOV_IN_WORDS] = MP_FIRST_GCC_IN_BYTES - 1,
									  [MP_GCOV_IN_BYTES] = MP_FIRST_GCC_WITH_SUMMARY - 1,
									  [MP_GCOV_WITH_SUMMARY] = MP_FIRST_GCC_WITH_SUMMARY};
	struct mp_cursor *cursor = &reader->cursor;
	mp_take_bytes(cursor, strlen(MP_GCOV_MAGIC));
	struct mp_place place = mp_cursor_place(cursor);
	uint32_t version = mp_take_u32(cursor);
	mp_take_u32(cursor);
	MP_TRY(mp_cursor_error(cursor));
	if (version != MP_GCOV_OF_LLVM && (!version || version >= MP_COUNT(readers)))
		return mp_fail_as(MP_UNSUPPORTED, place,
						  "this profile for GCC has version %u, and mpconv reads 1 to %d; upgrade mpconv, or make the "
						  "profile again with 'mpconv profgen --to gcov'",
						  version, MP_GCOV_WITH_SUMMARY);
	reader->version = version;
	if (version != MP_GCOV_OF_LLVM)
		reader->profile->samples.gcc_release = readers[version];
	return NULL;
}

// The counters of -fprofile-generate start alike, but spell their version in letters and digits, as "*22B".
bool mp_gcov_recognise(struct mp_str start)
{
	size_t last_of_version = strlen(MP_GCOV_MAGIC) + MP_GCOV_WORD - 1;
	return mp_str_starts(start, MP_GCOV_MAGIC "*704") ||
		   (mp_str_starts(start, MP_GCOV_MAGIC) && (start.size <= last_of_version || !start.data[last_of_version]));
}

struct mp_error *mp_gcov_read(struct mp_profile *profile, struct mp_input *input, struct mp_log *log)
{
	MP_TRY(mp_input_fill_all(input));
	MP_AUTO(reader) reader = {profile, mp_cursor_over(input->window.data, input->window.size, input->path)};
	struct mp_cursor *cursor = &reader.cursor;
	profile->kind = MP_SAMPLE_PROFILE;
	MP_TRY(read_header(&reader));
	if (reader.version == MP_GCOV_WITH_SUMMARY)
		MP_TRY(skip_summary(cursor));
	MP_TRY(read_names(&reader));
	MP_TRY(enter(cursor, MP_GCOV_FUNCTIONS, "functions"));
	for (size_t left = take_count(cursor, FUNCTION_BYTES, "functions"); left; left--) {
		struct mp_place place = mp_cursor_place(cursor);
		MP_TRY(mp_error_locate(read_function(&reader), place));
	}
	skip_last_sections(cursor);
	MP_TRY(mp_cursor_error(cursor));
	return mp_cursor_check_end(cursor, log);
}
