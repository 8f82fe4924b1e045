#include "formats/perf/script.h"

static const char mmap_keyword[] = "PERF_RECORD_MMAP";

// Of one sample, and of the lines before the first one.
enum { LONGEST_STRETCH_MIB = 64, LONGEST_STRETCH = LONGEST_STRETCH_MIB << 20 };

static bool is_hexadecimal(struct mp_str word)
{
	uint64_t value;
	return mp_parse_u64(word, 16, &value) == MP_NUMBER_OK;
}

static struct mp_str first_word(struct mp_str line)
{
	line = mp_str_trim(line);
	return mp_str_split(&line, ' ');
}

static bool is_branch_line(struct mp_str line)
{
	if (!mp_str_find(line, "/0x") || mp_str_starts(line, "#"))
		return false;
	for (line = mp_str_trim(line); line.size;) {
		struct mp_str word = mp_str_split(&line, ' ');
		struct mp_str from = mp_str_split(&word, '/');
		if (mp_str_starts(from, "0x") && is_hexadecimal(mp_str_after(from, 2)) && mp_str_starts(word, "0x"))
			return true;
	}
	return false;
}

// What stands in the way in a line whose branches say more than their addresses, or NULL.
static const char *find_branch_decoration(struct mp_str line)
{
	if (mp_str_find(line, ")/0x"))
		return "file names; print the text without the field dso";
	const char *address = mp_str_find(line, ":0x");
	struct mp_str rest = address ? mp_str_after(line, (size_t)(address - line.data) + strlen(":0x")) : mp_str("");
	bool has_build_id = is_hexadecimal(mp_str_split(&rest, '/')) && mp_str_find(first_word(rest), ":0x");
	return has_build_id ? "build ids; print the text without them" : NULL;
}

// The keyword alone could be the name of a function in another format.
static bool is_mmap_line(struct mp_str line)
{
	return mp_str_find(line, "PERF_RECORD_MMAP ") || mp_str_find(line, "PERF_RECORD_MMAP2 ") ? mp_str_find(line, ": [")
																							 : false;
}

bool mp_perf_script_recognise(struct mp_str start)
{
	start.size = MP_MIN(start.size, MP_INPUT_STEP);
	while (start.size) {
		struct mp_str line = mp_str_line(&start);
		if (!mp_str_starts(line, "#") && (is_mmap_line(line) || is_branch_line(line) || find_branch_decoration(line)))
			return true;
	}
	return false;
}

// The first branch line decides: after frames, it does not repeat the sampled address.
static struct mp_error *find_kind(struct mp_input *input, bool *has_stacks)
{
	bool follows_frame = false;
	for (size_t at = 0; at < LONGEST_STRETCH;) {
		MP_TRY(mp_input_fill(input, at + MP_INPUT_STEP / 2));
		struct mp_str rest = mp_str_after(input->window, at);
		if (!rest.size)
			break;
		struct mp_str line = mp_str_split(&rest, '\n');
		// The scanner knows only line feeds.
		if (mp_str_find(mp_str_trim(line), "\r") && !memchr(line.data, 0, line.size))
			return mp_fail(MP_FILE(input->path),
						   "lines end in a carriage return alone; convert the file with tr '\\r' '\\n'");
		const char *decoration = mp_str_starts(line, "#") || is_branch_line(line) ? NULL : find_branch_decoration(line);
		if (decoration)
			return mp_fail_as(MP_UNSUPPORTED, MP_FILE(input->path),
							  "its branches carry %s, as 'perf script --show-mmap-events -F ip,brstack' does, or give "
							  "the perf.data file itself",
							  decoration);
		if (is_branch_line(line)) {
			*has_stacks = follows_frame && mp_str_starts(first_word(line), "0x");
			return NULL;
		}
		uint64_t count;
		struct mp_str word = first_word(line);
		bool is_count = !follows_frame && word.data == line.data && mp_parse_u64(word, 10, &count) == MP_NUMBER_OK;
		follows_frame = !is_count && is_hexadecimal(word);
		at = input->window.size - rest.size;
	}
	return mp_fail(MP_FILE(input->path),
				   "the text has no branch stacks; print them with 'perf script --show-mmap-events -F ip,brstack', or "
				   "give the perf.data file itself (--perfdata), which needs none");
}

struct mp_error *mp_perf_script_open(struct mp_perf_script *script)
{
	struct mp_recording *recording = script->recording;
	if (recording->filter.event)
		return mp_fail(MP_FILE(recording->input->path),
					   "the text of perf script does not say which event a sample is of; give the perf.data file "
					   "itself (--perfdata), or leave out --event");
	// No build id comes later, and a wrong guess would hide a wanted binary in the one address space.
	recording->processes.finder.guesses = false;
	struct mp_perf_event event = {.has_branches = true, .is_chosen = true};
	MP_TRY(find_kind(recording->input, &event.has_stacks));
	MP_TRY(MP_PUSH(&recording->events, event));
	return mp_script_assume_addresses(script);
}

static size_t line_start(const char *text, size_t at)
{
	const char *feed = at ? memrchr(text, '\n', at) : NULL;
	return feed ? (size_t)(feed - text) + 1 : 0;
}

// Whether the line is a repeat count or a frame, which the rest of a sample follows.
static bool leads_on(const struct mp_perf_script *script, struct mp_str line)
{
	bool may_lead = script->recording->events.items[0].has_stacks || (line.size && mp_is_digit(line.data[0]));
	return may_lead && is_hexadecimal(first_word(line)) && !is_branch_line(line);
}

// The length of the whole samples that `text` begins with.
static size_t whole_samples(const struct mp_perf_script *script, struct mp_str text)
{
	size_t end = line_start(text.data, text.size);
	while (end) {
		size_t start = line_start(text.data, end - 1);
		if (!leads_on(script, (struct mp_str){text.data + start, end - 1 - start}))
			break;
		end = start;
	}
	return end;
}

// A last line may lack its line feed. Its last word is then whole only if it goes on past the branch's target.
static struct mp_error *measure_end(struct mp_perf_script *script, struct mp_str text, size_t *size)
{
	const struct mp_input *input = script->recording->input;
	size_t last = line_start(text.data, text.size);
	struct mp_str line = mp_str_after(text, last);
	size_t word_start = line.size, slashes = 0;
	while (word_start && !mp_ends_word(line.data[word_start - 1]))
		slashes += line.data[--word_start] == '/';
	if (slashes < 2)
		line.size = word_start;

	*size = is_branch_line(line) || mp_str_find(line, mmap_keyword) ? last + line.size : whole_samples(script, text);
	if (!mp_str_trim(mp_str_after(text, *size)).size)
		return NULL;
	return mp_warn(script->recording->log, MP_RULE_RECORDING_CUT_SHORT,
				   MP_LINE(input->path, script->lines_read + mp_count_line_feeds(text) + (last < text.size)),
				   "the last sample is cut short; what is whole is used");
}

static struct mp_error *take_text(struct mp_perf_script *script, struct mp_batch *batch)
{
	struct mp_input *input = script->recording->input;
	size_t size = 0, used = 0;
	for (size_t wanted = MP_BATCH_BYTES; !used; wanted *= 2) {
		if (wanted > LONGEST_STRETCH)
			return mp_fail_as(MP_OVER_LIMIT, MP_LINE(input->path, script->lines_read + 1),
							  "no sample ends within %d MiB; this is not the text of perf script", LONGEST_STRETCH_MIB);
		MP_TRY(mp_input_fill(input, wanted));
		if (input->at_end && input->window.size <= wanted) {
			MP_TRY(measure_end(script, input->window, &size));
			used = input->window.size;
			break;
		}
		size_t offered = MP_MIN(input->window.size, 2 * wanted);
		used = size = whole_samples(script, (struct mp_str){input->window.data, offered});
	}
	MP_TRY(mp_input_take(input, size, &batch->text));
	mp_input_consume(input, used - size);
	if (size && batch->text.data[size - 1] != '\n')
		mp_put_char(&batch->text, '\n');
	char *padding = mp_buffer_room(&batch->text, MP_SCAN_PADDING);
	if (!padding || batch->text.failure)
		return mp_out_of_memory();
	memset(padding, 0, MP_SCAN_PADDING);
	return NULL;
}

static struct mp_error *add_span(struct mp_perf_script *script, struct mp_batch *batch, size_t start, size_t end)
{
	return start == end ? NULL : MP_PUSH(&batch->spans, (struct mp_text_span){start, end, mp_script_space(script)});
}

// Every mmap event has a bracket and samples have none, and nothing is found faster than one character.
static struct mp_error *split_at_mmaps(struct mp_perf_script *script, struct mp_batch *batch)
{
	const struct mp_scanner *scanner = mp_fastest_scanner();
	const char *text = batch->text.data, *at = text, *end = text + batch->text.size;
	size_t span_start = 0;
	for (;;) {
		script->lines_read += scanner->lines_before_bracket(&at, end);
		if (at == end)
			return add_span(script, batch, span_start, batch->text.size);
		size_t start = line_start(text, (size_t)(at - text));
		struct mp_str rest = {text + start, batch->text.size - start};
		struct mp_str line = mp_str_split(&rest, '\n');
		at = line.data + line.size + 1;
		script->lines_read++;
		if (!mp_str_find(line, mmap_keyword) || mp_str_starts(line, "#"))
			continue;
		MP_TRY(add_span(script, batch, span_start, start));
		MP_TRY(mp_script_read_mmap(script, line, script->lines_read));
		span_start = (size_t)(at - text);
	}
}

struct mp_error *mp_perf_script_next(struct mp_perf_script *script, struct mp_batch *batch)
{
	const struct mp_input *input = script->recording->input;
	batch->spans.count = 0;
	while (!batch->spans.count && (input->window.size || !input->at_end)) {
		batch->first_line = script->lines_read + 1;
		MP_TRY(take_text(script, batch));
		MP_TRY(split_at_mmaps(script, batch));
	}
	return NULL;
}
