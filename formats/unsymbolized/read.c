// Recognises and reads the address counters that profgen writes before symbolizing.
#include "formats/unsymbolized/unsymbolized.h"

#include "model/limits.h"
#include "model/sample/context_text.h"
#include "model/sample/line_ends.h"

struct reader {
	struct mp_counters *counters;
	struct mp_input *input;
	uint64_t base;
	struct mp_log *log;
	uint64_t line_number, lists_read;
	struct mp_str line; // trimmed; empty at the end of the file
	bool has_plain_block, has_headings, knows_kind, is_marked;
	struct mp_context_reader contexts;
};

static struct mp_str content_of(struct mp_str line)
{
	line = mp_str_trim(line);
	return mp_str_starts(line, "#") ? mp_str("") : line;
}

static struct mp_error *advance(struct reader *reader)
{
	struct mp_input *input = reader->input;
	for (reader->line.size = 0; !reader->line.size && (input->window.size || !input->at_end);) {
		reader->line_number++;
		MP_TRY(mp_input_take_line(input, MP_MAX_SAMPLE_LINE, &reader->line));
		if (mp_lacks_line_end(input, reader->line))
			MP_TRY(mp_warn_of_line_end(reader->log, MP_LINE(input->path, reader->line_number)));
		reader->is_marked |= mp_str_equal(mp_str_trim(reader->line), mp_str(MP_ADDRESS_SAMPLES_MARK));
		reader->line = content_of(reader->line);
	}
	return NULL;
}

static bool parse_address(struct mp_str word, uint64_t *address)
{
	word = mp_str_trim(word);
	return mp_parse_u64(mp_str_starts(word, "0x") ? mp_str_after(word, 2) : word, 16, address) == MP_NUMBER_OK;
}

// FIRST-LAST:COUNT, or FROM->TO:COUNT for a branch.
static bool parse_count(struct mp_str line, bool is_branch, struct mp_count *count)
{
	if (!parse_address(mp_str_split(&line, '-'), &count->from) || mp_str_starts(line, ">") != is_branch)
		return false;
	line = mp_str_after(line, is_branch);
	return parse_address(mp_str_split(&line, ':'), &count->to) &&
		   mp_parse_u64(mp_str_trim(line), 10, &count->count) == MP_NUMBER_OK;
}

// AutoFDO's text has a list of ADDRESS:COUNT between the two that we expect, and comments after them.
static bool is_of_autofdo(const struct reader *reader)
{
	struct mp_str line = reader->line;
	uint64_t number;
	struct mp_count branch;
	return !reader->has_headings && (mp_str_starts(line, "//") ||
									 (reader->lists_read == 1 && parse_address(mp_str_split(&line, ':'), &number) &&
									  mp_parse_u64(line, 10, &number) == MP_NUMBER_OK) ||
									 (reader->lists_read == 2 && parse_count(line, true, &branch)));
}

static struct mp_error *refuse_line(const struct reader *reader, const char *expected)
{
	if (is_of_autofdo(reader))
		return mp_fail_as(MP_UNSUPPORTED, MP_NOWHERE,
						  "this is AutoFDO's text, as simpleperf writes it; make a sample profile of it with "
						  "'create_llvm_prof --profiler text'");
	if (!reader->line.size)
		return mp_fail(MP_NOWHERE, "the file ends where %s should be; it is cut short, so copy or make it again",
					   expected);
	return mp_fail(MP_NOWHERE, "expected %s, but found '%.*s'; each list must be as long as the number before it says",
				   expected, MP_SHOW(reader->line));
}

static struct mp_error *read_list(struct reader *reader, mp_stack_id context, bool is_branch)
{
	uint64_t length;
	if (mp_parse_u64(reader->line, 10, &length) != MP_NUMBER_OK)
		return refuse_line(reader, is_branch ? "the number of branches" : "the number of ranges");
	for (uint64_t i = 0; i < length; i++) {
		struct mp_count count = {.context = context};
		MP_TRY(advance(reader));
		if (!parse_count(reader->line, is_branch, &count))
			return refuse_line(reader, is_branch ? "a branch such as 'aee->a50:1'" : "a range such as 'ae0-aee:1'");
		count.from += reader->base;
		count.to += reader->base;
		MP_TRY(mp_count_table_add(is_branch ? &reader->counters->branches : &reader->counters->ranges, count));
	}
	reader->lists_read++;
	return advance(reader);
}

static struct mp_error *read_call_addresses(struct reader *reader, struct mp_str text)
{
	while (text.size) {
		struct mp_str word = mp_cut_last_frame(&text);
		uint64_t address;
		mp_frame_id id;
		if (!parse_address(word, &address))
			return mp_fail(MP_NOWHERE, "'%.*s' is no address; write a probe context as [0xd77 @ 0xb50]", MP_SHOW(word));
		struct mp_frame frame = mp_call_frame(address + reader->base);
		MP_TRY(mp_add_frame(&reader->counters->contexts, &frame, &id));
		MP_TRY(MP_PUSH(&reader->contexts.frames, id));
	}
	return NULL;
}

// Leaves the frames in `contexts.frames`.
static struct mp_error *read_heading(struct reader *reader)
{
	struct mp_counters *counters = reader->counters;
	if (!mp_str_ends(reader->line, "]"))
		return mp_fail(MP_NOWHERE, "the context '%.*s' lacks its ']'; the file is cut short or damaged",
					   MP_SHOW(reader->line));
	struct mp_str text = {reader->line.data + 1, reader->line.size - 2};
	enum mp_counters_kind kind = !text.size || mp_str_starts(text, "0x") ? MP_PROBE_CONTEXTS : MP_LINE_CONTEXTS;
	if (!reader->knows_kind)
		counters->kind = kind;
	if (!text.size)
		return NULL;
	if (kind != counters->kind)
		return mp_fail(MP_NOWHERE, "contexts of addresses and of names are mixed; keep the counters of a binary with "
								   "probes and of one without in separate files");
	reader->knows_kind = true;
	return kind == MP_PROBE_CONTEXTS ? read_call_addresses(reader, text) : mp_read_context(&reader->contexts, text);
}

static struct mp_error *read_block(struct reader *reader)
{
	mp_u32_vec *frames = &reader->contexts.frames;
	bool has_heading = mp_str_starts(reader->line, "[");
	reader->has_headings |= has_heading;
	reader->has_plain_block |= !has_heading;
	if (reader->has_headings && reader->has_plain_block)
		return refuse_line(reader, has_heading ? "counters without a context" : "a context in brackets");
	frames->count = 0;
	if (has_heading) {
		MP_TRY(read_heading(reader));
		MP_TRY(advance(reader));
	}
	mp_stack_id context;
	MP_TRY(mp_counters_add_context(reader->counters, frames->items, frames->count, false, &context));
	MP_TRY(read_list(reader, context, false));
	return read_list(reader, context, true);
}

// Branch stacks cannot give ranges without branches.
static bool holds_single_addresses(const struct mp_counters *counters, bool is_marked)
{
	MP_EACH(range, &counters->ranges.list)
		if (range->from != range->to)
			return false;
	return counters->kind == MP_PLAIN_COUNTERS && counters->ranges.list.count &&
		   (is_marked || !counters->branches.list.count);
}

struct mp_error *mp_unsymbolized_read(struct mp_counters *counters, struct mp_input *input, uint64_t base,
									  struct mp_log *log)
{
	struct reader reader = {counters, input, base, log, .contexts = {&counters->contexts, &counters->names}};
	struct mp_error *error = advance(&reader);
	while (!error && reader.line.size)
		error = read_block(&reader);
	mp_context_reader_deinit(&reader.contexts);
	if (holds_single_addresses(counters, reader.is_marked))
		counters->kind = MP_ADDRESS_SAMPLES;
	return mp_error_locate(error, MP_LINE(input->path, reader.line_number));
}

static struct mp_str next_content(struct mp_str *text)
{
	struct mp_str line = {0};
	while (text->size && !line.size)
		line = content_of(mp_str_line(text));
	return line;
}

bool mp_unsymbolized_recognise(struct mp_str start)
{
	struct mp_str line = next_content(&start);
	if (mp_str_starts(line, "[") && mp_str_ends(line, "]"))
		line = next_content(&start);
	uint64_t length;
	struct mp_count count;
	for (int is_branch = 0; is_branch < 2; is_branch++, line = next_content(&start)) {
		if (mp_parse_u64(line, 10, &length) != MP_NUMBER_OK)
			return false;
		if (length)
			return parse_count(next_content(&start), is_branch, &count);
	}
	return true;
}
