#include "formats/yaml/parser.h"

#include "formats/yaml/tokens.h"

#include <inttypes.h>

#define PYTHON_TAG "tag:yaml.org,2002:python/"

// The most text that is held for one value, which bounds the memory that a small compressed file can claim.
enum { LONGEST_VALUE = 64 << 20 };

// libyaml counts from 0, and includes the prefix.
uint64_t mp_yaml_line_in_file(const struct mp_yaml_parser *parser, size_t line)
{
	const mp_u64_vec *made_up = &parser->prefix_lines;
	return line < made_up->count ? made_up->items[line] : parser->first_line + (line - made_up->count);
}

// Whether only blanks lie before a comment or the end of the line.
static bool is_without_content(struct mp_str text)
{
	size_t at = 0;
	while (at < MP_MIN(text.size, MP_YAML_LONGEST_INDENT) && (text.data[at] == ' ' || text.data[at] == '\t'))
		at++;
	return at == text.size || text.data[at] == '#' || text.data[at] == '\n' || text.data[at] == '\r';
}

// Whether more than spaces precede `at` in its line.
static bool is_past_indent(const struct mp_yaml_parser *parser, const unsigned char *bytes, const unsigned char *at)
{
	while (at > bytes && at[-1] == ' ')
		at--;
	return at == bytes ? parser->is_past_indent : at[-1] != '\n' && at[-1] != '\r';
}

// YAML lets tabs indent a comment or fill a blank line, and libyaml does not, so it gets spaces for those.
static void copy_for_libyaml(struct mp_yaml_parser *parser, unsigned char *bytes, struct mp_str source, size_t size)
{
	unsigned char *end = mempcpy(bytes, source.data, size);
	for (unsigned char *tab = bytes; (tab = memchr(tab, '\t', (size_t)(end - tab))); tab++) {
		if (is_past_indent(parser, bytes, tab) || !is_without_content(mp_str_after(source, (size_t)(tab - bytes))))
			continue;
		for (; tab < end && (*tab == '\t' || *tab == ' '); tab++)
			*tab = ' ';
		tab--;
	}
	parser->is_past_indent = is_past_indent(parser, bytes, end);
}

static struct mp_error *take_text(struct mp_yaml_parser *parser, size_t room, struct mp_str *ahead, size_t *size)
{
	if (parser->bytes_since_event > LONGEST_VALUE)
		return mp_fail_as(MP_OVER_LIMIT, MP_LINE(parser->path, mp_yaml_line_in_file(parser, parser->libyaml.mark.line)),
						  "a value or a comment is longer than the limit of %d MiB; check that quotes are closed, and "
						  "that this is a profile",
						  LONGEST_VALUE >> 20);
	if (!parser->unread_prefix.size)
		return parser->supply(parser->context, room, ahead, size);
	*ahead = parser->unread_prefix;
	*size = MP_MIN(room, ahead->size);
	parser->unread_prefix = mp_str_after(*ahead, *size);
	return NULL;
}

static int supply_bytes(void *context, unsigned char *bytes, size_t room, size_t *size)
{
	struct mp_yaml_parser *parser = context;
	struct mp_str ahead = {0};
	parser->input_error = take_text(parser, room, &ahead, size);
	if (parser->input_error)
		return 0;
	if (ahead.size)
		copy_for_libyaml(parser, bytes, ahead, *size);
	parser->bytes_since_event += *size;
	return 1;
}

struct mp_error *mp_yaml_parser_start(struct mp_yaml_parser *parser)
{
	MP_TRY(mp_buffer_error(&parser->prefix));
	parser->unread_prefix = mp_buffer_str(&parser->prefix);
	parser->is_past_indent = false;
	yaml_parser_delete(&parser->libyaml);
	if (!yaml_parser_initialize(&parser->libyaml))
		return mp_out_of_memory();
	yaml_parser_set_encoding(&parser->libyaml, YAML_UTF8_ENCODING);
	yaml_parser_set_input(&parser->libyaml, supply_bytes, parser);
	return NULL;
}

// Decoded, and not yet scanned.
static struct mp_str text_ahead(const yaml_parser_t *libyaml)
{
	return (struct mp_str){(const char *)libyaml->buffer.pointer,
						   (size_t)(libyaml->buffer.last - libyaml->buffer.pointer)};
}

static struct mp_error *encoding_error(const struct mp_yaml_parser *parser)
{
	const yaml_parser_t *libyaml = &parser->libyaml;
	size_t line = libyaml->mark.line;
	for (struct mp_str rest = text_ahead(libyaml); mp_line_length(rest) < rest.size; mp_str_line(&rest))
		line++;
	struct mp_place place = MP_LINE(parser->path, mp_yaml_line_in_file(parser, line));
	if (strstr(libyaml->problem, "control characters"))
		return mp_fail(place, "the control character 0x%02x is not text; take it out, or save the file as UTF-8",
					   libyaml->problem_value);
	return mp_fail(
		place,
		"this is not Unicode text (%s); if it is in another encoding, convert it, as with 'iconv -f CP1252 -t UTF-8'",
		libyaml->problem);
}

static const char *syntax_remedy(const yaml_parser_t *libyaml)
{
	struct mp_str ahead = text_ahead(libyaml);
	if (mp_str_starts(ahead, "\t") || strstr(libyaml->problem, "tab character"))
		return "indent with spaces, not tabs";
	if (mp_str_starts(ahead, "```"))
		return "take out the Markdown fence around the profile";
	if (libyaml->eof && mp_str(ahead.data).size == 0)
		return "check that brackets and quotes are closed, and that the file is not cut short";
	return "check the indentation and punctuation here and on the line before";
}

static struct mp_error *parse_error(struct mp_yaml_parser *parser)
{
	const yaml_parser_t *libyaml = &parser->libyaml;
	struct mp_error *input_error = parser->input_error;
	parser->input_error = NULL;
	if (input_error)
		return input_error;
	if (libyaml->error == YAML_MEMORY_ERROR || !libyaml->problem)
		return mp_out_of_memory();
	if (libyaml->error == YAML_READER_ERROR)
		return encoding_error(parser);
	struct mp_place place = MP_LINE(parser->path, mp_yaml_line_in_file(parser, libyaml->problem_mark.line));
	if (!libyaml->context)
		return mp_fail(place, "not valid YAML: %s; %s", libyaml->problem, syntax_remedy(libyaml));
	return mp_fail(place, "not valid YAML: %s %s from line %" PRIu64 "; %s", libyaml->problem, libyaml->context,
				   mp_yaml_line_in_file(parser, libyaml->context_mark.line), syntax_remedy(libyaml));
}

// Any other tag, such as !!binary, would give the text a meaning that is not the one read here.
static struct mp_error *check_tag(const char *tag, struct mp_place place)
{
	static const char *const harmless[] = {
		"!",          YAML_STR_TAG, YAML_INT_TAG,       YAML_BOOL_TAG,     YAML_NULL_TAG,
		YAML_SEQ_TAG, YAML_MAP_TAG, PYTHON_TAG "tuple", PYTHON_TAG "long", PYTHON_TAG "unicode"};
	for (size_t i = 0; i < MP_COUNT(harmless); i++)
		if (strcmp(tag, harmless[i]) == 0)
			return NULL;
	bool is_pythons =
		mp_str_starts(mp_str(tag), PYTHON_TAG) || mp_str_ends(mp_str(tag), ":omap") || mp_str_ends(mp_str(tag), ":set");
	return mp_fail(place, "a profile has no use for the tag %.*s; %s", MP_SHOW(mp_str(tag)),
				   is_pythons
					   ? "in Python, turn the value into a plain dict, list, int or str, and write with yaml.safe_dump"
					   : "write the plain value");
}

struct mp_error *mp_yaml_parse(struct mp_yaml_parser *parser, struct mp_yaml_event *event)
{
	yaml_event_t *raw = &parser->raw;
	do {
		yaml_event_delete(raw);
		parser->bytes_since_event = 0;
		if (!yaml_parser_parse(&parser->libyaml, raw))
			return parse_error(parser);
	} while (raw->type == YAML_STREAM_START_EVENT);

	const yaml_char_t *name = NULL, *tag = NULL;
	*event = (struct mp_yaml_event){.line = mp_yaml_line_in_file(parser, raw->start_mark.line)};
	switch (raw->type) {
	case YAML_SCALAR_EVENT:
		event->kind = MP_YAML_SCALAR;
		event->text = (struct mp_str){(const char *)raw->data.scalar.value, raw->data.scalar.length};
		name = raw->data.scalar.anchor;
		tag = raw->data.scalar.tag;
		event->is_implicit =
			tag ? strcmp((const char *)tag, YAML_NULL_TAG) == 0 : raw->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
		break;
	case YAML_MAPPING_START_EVENT:
		event->kind = MP_YAML_MAPPING;
		name = raw->data.mapping_start.anchor;
		tag = raw->data.mapping_start.tag;
		break;
	case YAML_SEQUENCE_START_EVENT:
		event->kind = MP_YAML_LIST;
		name = raw->data.sequence_start.anchor;
		tag = raw->data.sequence_start.tag;
		break;
	case YAML_MAPPING_END_EVENT:
	case YAML_SEQUENCE_END_EVENT:
		event->kind = MP_YAML_END;
		break;
	case YAML_ALIAS_EVENT:
		event->kind = MP_YAML_ALIAS;
		name = raw->data.alias.anchor;
		break;
	case YAML_DOCUMENT_START_EVENT:
		event->kind = MP_YAML_DOCUMENT;
		break;
	case YAML_DOCUMENT_END_EVENT:
		event->kind = MP_YAML_DOCUMENT_END;
		event->is_implicit = raw->data.document_end.implicit;
		break;
	default:
		event->kind = MP_YAML_STREAM_END;
	}
	event->anchor = mp_str((const char *)name);
	return tag ? check_tag((const char *)tag, MP_LINE(parser->path, event->line)) : NULL;
}

bool mp_yaml_has_tag_directives(const struct mp_yaml_parser *parser)
{
	return parser->raw.data.document_start.tag_directives.start != parser->raw.data.document_start.tag_directives.end;
}

bool mp_yaml_has_exact_end(const struct mp_yaml_parser *parser)
{
	const yaml_event_t *raw = &parser->raw;
	return raw->type == YAML_ALIAS_EVENT ||
		   (raw->data.scalar.length && raw->data.scalar.style != YAML_LITERAL_SCALAR_STYLE &&
			raw->data.scalar.style != YAML_FOLDED_SCALAR_STYLE);
}

// The event of a block collection ends where its first entry starts, or after the dash of a list that is not indented.
bool mp_yaml_column_of_collection(const struct mp_yaml_parser *parser, size_t last, int *column)
{
	yaml_parser_state_t state = parser->libyaml.state;
	size_t end = parser->raw.end_mark.column;
	if (state == YAML_PARSE_FLOW_SEQUENCE_FIRST_ENTRY_STATE || state == YAML_PARSE_FLOW_MAPPING_FIRST_KEY_STATE) {
		*column = MP_YAML_IN_FLOW;
		return true;
	}
	*column = (int)MP_MIN(end, last) - (state == YAML_PARSE_INDENTLESS_SEQUENCE_ENTRY_STATE);
	return end <= last && state != YAML_PARSE_FLOW_SEQUENCE_ENTRY_MAPPING_KEY_STATE;
}

void mp_yaml_parser_deinit(struct mp_yaml_parser *parser)
{
	mp_buffer_deinit(&parser->prefix);
	MP_VEC_FREE(&parser->prefix_lines);
	yaml_event_delete(&parser->raw);
	yaml_parser_delete(&parser->libyaml);
	mp_error_destroy(parser->input_error);
}
