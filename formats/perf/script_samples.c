// The samples in perf script's text. Any line is understood word by word; the scanner takes over for the usual runs.
#include "formats/perf/script.h"

static uint64_t line_number(const struct mp_script_parser *parser, const char *at)
{
	const char *text = parser->batch->text.data;
	return parser->batch->first_line + mp_count_line_feeds((struct mp_str){text, (size_t)(at - text)});
}

static const char *next_line(const char *at)
{
	// A batch always ends in a line feed, so the bound is never reached.
	return (const char *)memchr(at, '\n', INT32_MAX) + 1;
}

static const char *skip_blanks(const char *at)
{
	while (*at != '\n' && mp_ends_word(*at))
		at++;
	return at;
}

static struct mp_str take_word(const char **at)
{
	struct mp_str word = {*at, 0};
	while (!mp_ends_word(word.data[word.size]))
		word.size++;
	*at = skip_blanks(word.data + word.size);
	return word;
}

static void start_sample(struct mp_script_parser *parser)
{
	parser->sample.count = 1;
	parser->sample.address = 0;
	parser->sample.depth = parser->sample.branch_count = 0;
}

static void note_unreadable(struct mp_script_parser *parser, const char *at)
{
	if (!parser->unreadable.count++)
		parser->unreadable.first = line_number(parser, at);
}

static struct mp_error *check_limits(const struct mp_script_parser *parser, const char *at)
{
	if (parser->sample.depth <= MP_MOST_FRAMES && parser->sample.branch_count <= MP_MOST_BRANCHES)
		return NULL;
	return mp_fail_as(MP_OVER_LIMIT, MP_LINE(parser->path, line_number(parser, at)),
					  "a sample has more than the limit of %d frames or %d branches; check how the text was made",
					  MP_MOST_FRAMES, MP_MOST_BRANCHES);
}

static struct mp_error *finish_sample(struct mp_script_parser *parser)
{
	struct mp_perf_sample *sample = &parser->sample;
	// Not the leaf frame, which some versions of perf print as an offset into a file.
	if (!sample->address && sample->branch_count)
		sample->address = mp_without_mark(sample->branches[0]).to;
	parser->last_sample = *sample;
	parser->sample_count++;
	start_sample(parser);
	return parser->last_sample.count ? parser->visit(parser->context, &parser->last_sample) : NULL;
}

// Takes the branches that stand at `*at`, if any.
static void take_branches(struct mp_script_parser *parser, const char **at)
{
	size_t *count = &parser->sample.branch_count;
	for (size_t added = 1; added && **at == '0'; *at = skip_blanks(*at)) {
		added = parser->scanner->branches(at, parser->branches + *count, MP_COUNT(parser->branches) - *count);
		*count += added;
	}
}

static struct mp_error *read_line_without_branches(struct mp_script_parser *parser, const char *line)
{
	struct mp_perf_sample *sample = &parser->sample;
	const char *at = skip_blanks(line);
	struct mp_str word = take_word(&at);
	bool is_alone = *at == '\n';
	uint64_t number;
	if (word.data == line && is_alone && !sample->depth && mp_parse_u64(word, 10, &number) == MP_NUMBER_OK) {
		sample->count = number;
		return NULL;
	}
	// A frame, which begins with a tab, may be followed by its symbol.
	if ((is_alone || *line == '\t') && mp_parse_u64(word, 16, &number) == MP_NUMBER_OK) {
		if (!parser->has_stacks) {
			sample->address = number;
			return finish_sample(parser);
		}
		// perf repeats a frame for each function that is inlined there.
		if (mp_str_ends(mp_str_trim((struct mp_str){at, (size_t)(next_line(at) - at)}), "(inlined)"))
			return NULL;
		parser->frames[sample->depth++] = number;
		return check_limits(parser, line);
	}
	struct mp_str whole = {line, (size_t)(next_line(line) - line)};
	if (word.size && *line != '#' && !mp_str_find(whole, "PERF_RECORD_"))
		note_unreadable(parser, line);
	start_sample(parser);
	return NULL;
}

static struct mp_error *read_line(struct mp_script_parser *parser, const char **text)
{
	struct mp_perf_sample *sample = &parser->sample;
	const char *line = *text, *at = skip_blanks(line);
	// Other fields may come before the branches. The last of them is the sampled address.
	struct mp_str last_word = {0};
	for (; *at != '\n' && *line != '#'; last_word = take_word(&at)) {
		take_branches(parser, &at);
		if (sample->branch_count)
			break;
	}
	*text = next_line(at);
	if (!sample->branch_count)
		return read_line_without_branches(parser, line);
	MP_TRY(check_limits(parser, line));
	if (*at != '\n')
		note_unreadable(parser, line);
	if (mp_parse_u64(last_word, 16, &sample->address) != MP_NUMBER_OK)
		sample->address = 0;
	return finish_sample(parser);
}

static struct mp_error *read_lines(struct mp_script_parser *parser, const char **at, const char *end)
{
	struct mp_perf_sample *sample = &parser->sample;
	while (*at < end) {
		// What follows a span is an mmap event or padding, so a run of frames ends with it.
		if (**at == '\t' && parser->has_stacks) {
			size_t room = MP_COUNT(parser->frames) - sample->depth;
			sample->depth += parser->scanner->frames(at, parser->frames + sample->depth, room);
			MP_TRY(check_limits(parser, *at));
		}
		if (*at < end)
			MP_TRY(read_line(parser, at));
	}
	return NULL;
}

struct mp_error *mp_script_visit_repeats(struct mp_script_parser *parser)
{
	for (size_t i = 0; i < parser->repeats.kept.count; i++) {
		struct mp_perf_sample *sample = &parser->repeats.kept.items[i];
		sample->count = mp_saturating_multiply(sample->count, parser->repeats.counts.items[i]);
		if (sample->count)
			MP_TRY(parser->visit(parser->context, sample));
	}
	mp_repeats_clear(&parser->repeats);
	return NULL;
}

// The text up to the end of the next line with a slash is nearly always one sample. Nothing else is kept.
static struct mp_error *read_or_recognise(struct mp_script_parser *parser, const char **at, const char *span_end)
{
	const char *slash = memchr(*at, '/', (size_t)(span_end - *at));
	if (!slash)
		return read_lines(parser, at, span_end);
	struct mp_str text = {*at, (size_t)(next_line(slash) - *at)};
	struct mp_repeat_slot *slot = NULL;
	bool starts_afresh = !parser->sample.depth && parser->sample.count == 1;
	if (starts_afresh && mp_repeats_count(&parser->repeats, text, parser->sample.space, &slot)) {
		*at += text.size;
		return NULL;
	}
	uint64_t samples = parser->sample_count, faults = parser->unreadable.count;
	MP_TRY(read_lines(parser, at, text.data + text.size));
	bool is_one_sample = parser->sample_count == samples + 1 && parser->last_sample.branch_count;
	if (!slot || !is_one_sample || parser->unreadable.count != faults)
		return NULL;
	if (mp_repeats_are_full(&parser->repeats))
		MP_TRY(mp_script_visit_repeats(parser));
	return mp_repeats_keep(&parser->repeats, slot, &parser->last_sample);
}

static struct mp_error *parse_span(struct mp_script_parser *parser, const struct mp_text_span *span)
{
	const char *at = parser->batch->text.data + span->start, *end = parser->batch->text.data + span->end;
	parser->sample = (struct mp_perf_sample){
		.period = 1, .space = span->space, .frames = parser->frames, .branches = parser->branches};
	start_sample(parser);
	while (at < end && mp_repeats_pay_off(&parser->repeats))
		MP_TRY(read_or_recognise(parser, &at, end));
	return read_lines(parser, &at, end);
}

struct mp_error *mp_script_parse(struct mp_script_parser *parser, const struct mp_batch *batch)
{
	parser->batch = batch;
	MP_EACH(span, &batch->spans)
		MP_TRY(parse_span(parser, span));
	return NULL;
}
