// Recognises and reads the text of a sample profile, line by line.
#include "formats/sample_text/sample_text.h"

#include "formats/sample_text/words.h"
#include "model/limits.h"
#include "model/sample/context_text.h"
#include "model/sample/line_ends.h"

#define NOT_FOR_LLVM "which LLVM does not understand; rewrite the file with 'mpconv convert --to sample-text'"

struct reader {
	struct mp_profile *profile;
	struct mp_log *log;
	struct mp_place place;
	mp_sample_nodes open;  // the top-level node, and then the inlinees that lead to this line
	size_t metadata_depth; // of the latest line, if that was metadata
	struct mp_context_reader contexts;
};

static void reader_deinit(struct reader *reader)
{
	MP_VEC_FREE(&reader->open);
	mp_context_reader_deinit(&reader->contexts);
}

static struct mp_error *warn_llvm_refuses(struct reader *reader, const char *what)
{
	return mp_warn(reader->log, MP_RULE_SAMPLE_TEXT_LAYOUT, reader->place, "%s, " NOT_FOR_LLVM, what);
}

static struct mp_error *add_number(uint64_t count, const char *what, uint64_t *sum)
{
	if (__builtin_add_overflow(*sum, count, sum))
		return mp_fail(MP_NOWHERE, "with its earlier values, this %s does not fit in 64 bits; scale the profile down",
					   what);
	return NULL;
}

static struct mp_error *add_count(struct mp_str digits, const char *what, uint64_t *sum)
{
	uint64_t count;
	MP_TRY(mp_read_count(digits, what, &count));
	return add_number(count, what, sum);
}

static struct mp_error *read_context(struct reader *reader, struct mp_str text, mp_stack_id *context)
{
	if (text.size < 3 || !mp_str_ends(text, "]"))
		return mp_fail(MP_NOWHERE, "the context '%.*s' is not whole; write it as [main:3 @ leaf]", MP_SHOW(text));
	const mp_u32_vec *frames = &reader->contexts.frames;
	MP_TRY(mp_read_context(&reader->contexts, (struct mp_str){text.data + 1, text.size - 2}));
	reader->profile->samples.has_contexts = true;
	return mp_add_stack(&reader->profile->stacks, frames->items, frames->count, context);
}

static bool split_heading(struct mp_str *line, struct mp_str *total, struct mp_str *head)
{
	return mp_cut_last_count(line, head) && mp_cut_last_count(line, total);
}

static struct mp_error *read_heading(struct reader *reader, struct mp_str line)
{
	struct mp_str name = line, total, head;
	if (!split_heading(&name, &total, &head))
		return mp_fail(MP_NOWHERE,
					   "'%.*s' is not a heading; write NAME:TOTAL:HEAD, and indent the lines below it with spaces",
					   MP_SHOW(line));
	mp_stack_id context;
	if (mp_str_starts(name, "[")) {
		MP_TRY(read_context(reader, name, &context));
	} else {
		uint64_t function;
		MP_TRY(mp_read_sample_name(&reader->profile->names, name, &function));
		MP_TRY(mp_sample_base_context(&reader->profile->stacks, function, &context));
	}
	struct mp_sample_node *node;
	MP_TRY(mp_sample_context(reader->profile, context, &node));
	// Text cannot say whether its GUIDs are of names with a unique suffix, and is read as if they may be.
	reader->profile->samples.has_unique_names |= mp_is_digit(name.data[name.data[0] == '[']);
	MP_TRY(add_count(total, "total", &node->total));
	MP_TRY(add_count(head, "head count", &node->head));
	reader->open.count = reader->metadata_depth = 0;
	return MP_PUSH(&reader->open, node);
}

static struct mp_error *read_callees(struct reader *reader, struct mp_str list, struct mp_sample_location at,
									 struct mp_sample_table *table)
{
	while (list.size) {
		struct mp_str name, digits;
		if (!mp_cut_first_callee(&list, &name, &digits))
			return mp_fail(MP_NOWHERE, "'%.*s' is not a call target; write NAME:COUNT", MP_SHOW(list));
		uint64_t callee;
		struct mp_sample_entry *entry;
		MP_TRY(mp_read_sample_name(&reader->profile->names, name, &callee));
		MP_TRY(mp_sample_touch(table, at, callee, &entry));
		MP_TRY(add_count(digits, "count", &entry->count));
	}
	return NULL;
}

static struct mp_error *read_inlinee(struct reader *reader, struct mp_sample_node *caller, struct mp_sample_location at,
									 struct mp_str text)
{
	struct mp_str total;
	if (!mp_cut_last_count(&text, &total))
		return mp_fail(MP_NOWHERE, "'%.*s' is neither a count in plain decimal digits nor an inlinee's NAME:TOTAL",
					   MP_SHOW(text));
	uint64_t function;
	struct mp_sample_node *inlinee;
	MP_TRY(mp_read_sample_name(&reader->profile->names, text, &function));
	MP_TRY(mp_sample_inlinee(&reader->profile->samples, caller, at, function, &inlinee));
	MP_TRY(add_count(total, "total", &inlinee->total));
	return MP_PUSH(&reader->open, inlinee);
}

static struct mp_error *add_record(struct reader *reader, struct mp_sample_node *node, struct mp_sample_location at,
								   uint64_t count, struct mp_str targets)
{
	struct mp_sample_entry *record;
	MP_TRY(mp_sample_touch(&node->records, at, 0, &record));
	MP_TRY(add_number(count, "count", &record->count));
	return targets.size ? read_callees(reader, targets, at, &node->targets) : NULL;
}

static struct mp_error *cut_location(struct mp_str *rest, struct mp_sample_location *at)
{
	struct mp_str line = *rest;
	if (mp_cut_usual_location(rest, at))
		return NULL;
	*rest = line;
	if (!mp_parse_sample_location(mp_str_split(rest, ':'), at) || !mp_str_starts(*rest, " "))
		return mp_fail(MP_NOWHERE,
					   "'%.*s' does not start with a location; write OFFSET or OFFSET.DISCRIMINATOR, a colon and a "
					   "space, and do not indent a heading",
					   MP_SHOW(line));
	*rest = mp_str_trim(*rest);
	return mp_check_sample_offset(*at);
}

static struct mp_error *read_counts(struct reader *reader, struct mp_sample_node *node, struct mp_str rest)
{
	struct mp_sample_location at;
	MP_TRY(cut_location(&rest, &at));
	struct mp_str targets = rest;
	uint32_t small_count;
	if (mp_cut_short_number(&targets, &small_count) == ' ')
		return add_record(reader, node, at, small_count, targets);
	if (mp_str_starts(rest, "vtables ")) {
		MP_TRY(mp_sample_give_vtables(node));
		return read_callees(reader, mp_str_after(rest, strlen("vtables ")), at, node->vtables);
	}

	if (!mp_starts_with_count(rest))
		return read_inlinee(reader, node, at, rest);
	targets = rest;
	struct mp_str digits = mp_cut_word(&targets);
	uint64_t count;
	MP_TRY(mp_read_count(digits, "count", &count));
	return add_record(reader, node, at, count, targets);
}

static struct mp_error *read_metadata(struct mp_profile *profile, struct mp_sample_node *node, struct mp_str line)
{
	struct mp_samples *samples = &profile->samples;
	struct mp_str value = line;
	struct mp_str label = mp_str_split(&value, ':');
	if (mp_str_is(label, "!CFGChecksum")) {
		uint64_t checksum;
		MP_TRY(mp_read_count(mp_str_trim(value), "checksum", &checksum));
		MP_TRY(mp_agree_on_checksum(&node->checksum, checksum, node->function, &profile->names));
		samples->has_probes |= checksum != 0;
	} else if (mp_str_is(label, "!Attributes")) {
		uint64_t attributes;
		MP_TRY(mp_read_count(mp_str_trim(value), "set of attributes", &attributes));
		if (attributes > UINT16_MAX)
			return mp_fail(MP_NOWHERE, "these attributes are unknown; write a sum of 1, 2 and 4");
		mp_sample_add_attributes(samples, node, (uint16_t)attributes);
		samples->is_preinlined |= (attributes & MP_SHOULD_BE_INLINED) != 0;
	} else if (!mp_str_is(line, "!Flat")) {
		return mp_fail(MP_NOWHERE, "'%.*s' is unknown; the metadata are !CFGChecksum: N, !Attributes: N and !Flat",
					   MP_SHOW(line));
	}
	return NULL;
}

// What is wrong with a line's blanks in LLVM's eyes, or NULL. They change nothing here, so only an audit asks.
static const char *find_stray_blanks(const struct reader *reader, struct mp_str line)
{
	struct mp_str content = mp_str_trim(line), count = content;
	if (!content.size || content.data[0] == '#') {
		bool is_skipped = !line.size || line.data[0] == '#' ||
						  (reader->open.count && (content.size || !memchr(line.data, '\t', line.size)));
		return is_skipped ? NULL : "a line with nothing to read starts with a blank";
	}
	if (content.data[0] == '!')
		return NULL;
	if (mp_is_blank(line.data[line.size - 1]))
		return "the line ends in a blank";
	mp_str_split(&count, ' ');
	bool starts_with_count = mp_starts_with_count(count), is_padded = count.size && mp_is_blank(count.data[0]);
	mp_cut_word(&count);
	return line.data[0] == ' ' && (is_padded || (starts_with_count && mp_str_starts(count, "\t")))
			   ? "a count has other blanks around it than one space"
			   : NULL;
}

static struct mp_error *read_line(struct reader *reader, struct mp_str line)
{
	const char *stray_blanks = reader->log->audit ? find_stray_blanks(reader, line) : NULL;
	if (stray_blanks)
		MP_TRY(warn_llvm_refuses(reader, stray_blanks));
	line = mp_trim_line_end(line);
	size_t depth = 0;
	while (depth < line.size && line.data[depth] == ' ')
		depth++;
	line = mp_str_after(line, depth);
	if (!line.size || line.data[0] == '#')
		return NULL;
	if (line.data[0] == '\t')
		return mp_fail(MP_NOWHERE, "the line is indented with a tab; use one space for each level");
	if (!depth)
		return read_heading(reader, line);
	if (!reader->open.count)
		return mp_fail(MP_NOWHERE, "an indented line comes before any heading; start with NAME:TOTAL:HEAD");

	// As in LLVM, a line that is too deep belongs to the innermost open node.
	reader->open.count = MP_MIN(reader->open.count, depth);
	struct mp_sample_node *node = reader->open.items[reader->open.count - 1];
	if (line.data[0] == '!') {
		reader->metadata_depth = depth;
		return read_metadata(reader->profile, node, line);
	}
	if (depth == reader->metadata_depth)
		MP_TRY(warn_llvm_refuses(reader, "counts follow the function's metadata"));
	reader->metadata_depth = 0;
	return read_counts(reader, node, line);
}

struct mp_error *mp_sample_text_read(struct mp_profile *profile, struct mp_input *input, struct mp_log *log)
{
	MP_AUTO(reader) reader = {.profile = profile, .log = log, .place = MP_LINE(input->path, 0)};
	reader.contexts = (struct mp_context_reader){&profile->stacks, &profile->names};
	profile->kind = MP_SAMPLE_PROFILE;
	while (input->window.size || !input->at_end) {
		struct mp_str line = {0};
		reader.place.at++;
		struct mp_error *error = mp_input_take_line(input, MP_MAX_SAMPLE_LINE, &line);
		if (!error)
			error = read_line(&reader, line);
		if (error)
			return mp_error_locate(error, reader.place);
		if (mp_lacks_line_end(input, line))
			MP_TRY(mp_warn_of_line_end(log, reader.place));
	}
	if (!input->oddity)
		return NULL;
	return mp_warn(log, MP_RULE_SAMPLE_TEXT_LAYOUT, MP_FILE(input->path), "it is saved %s, " NOT_FOR_LLVM,
				   input->oddity);
}

// Takes the next line that is neither blank nor a comment.
static struct mp_str next_content(struct mp_str *text)
{
	while (text->size) {
		struct mp_str line = mp_trim_line_end(mp_str_line(text));
		if (line.size && !mp_str_starts(mp_str_trim(line), "#"))
			return line;
	}
	return mp_str("");
}

static bool is_heading(struct mp_str line)
{
	struct mp_str total, head;
	return split_heading(&line, &total, &head);
}

static bool is_record(struct mp_str line)
{
	struct mp_sample_location at;
	return mp_str_starts(line, " ") && mp_parse_sample_location(mp_str_trim(mp_str_split(&line, ':')), &at) &&
		   mp_str_starts(line, " ");
}

bool mp_sample_text_recognise(struct mp_str start)
{
	struct mp_str first = next_content(&start);
	struct mp_str second = next_content(&start);
	// A record gives away a file whose first heading is wrong, and a deep context may fill all that is seen.
	return is_heading(first) || is_record(first) || is_record(second) ||
		   (!second.size && mp_str_starts(first, "[") && mp_str_find(first, MP_FRAME_SEPARATOR));
}
