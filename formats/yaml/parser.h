// libyaml, with our line numbers and messages. It can start in the middle of a file, behind a made-up prefix.
#ifndef MP_FORMATS_YAML_PARSER_H
#define MP_FORMATS_YAML_PARSER_H

#include "formats/yaml/events.h"

#include <yaml.h>

enum { MP_YAML_LONGEST_INDENT = 1024 };

/** Gives the next `size` bytes, at most `room`, as the start of `ahead`. That holds over MP_YAML_LONGEST_INDENT more,
 * or all the rest of the file. */
typedef struct mp_error *mp_yaml_supplier(void *context, size_t room, struct mp_str *ahead, size_t *size);

/** The caller sets the first group. */
struct mp_yaml_parser {
	const char *path;
	mp_yaml_supplier *supply;
	void *context;
	struct mp_buffer prefix; // the supplied text continues its last line
	mp_u64_vec prefix_lines; // what to report for each of its other lines
	uint64_t first_line;     // of the supplied text

	yaml_parser_t libyaml;
	yaml_event_t raw;
	struct mp_str unread_prefix;
	bool is_past_indent; // in the line that libyaml was last given a part of
	uint64_t bytes_since_event;
	struct mp_error *input_error;
};

/** Forgets any earlier text. The parser must not move afterwards. */
MP_MUST_USE struct mp_error *mp_yaml_parser_start(struct mp_yaml_parser *parser);
MP_MUST_USE struct mp_error *mp_yaml_parse(struct mp_yaml_parser *parser, struct mp_yaml_event *event);
/** `line` is that of one of libyaml's marks. */
uint64_t mp_yaml_line_in_file(const struct mp_yaml_parser *parser, size_t line);
void mp_yaml_parser_deinit(struct mp_yaml_parser *parser);

// These ask about the latest event.

/** Of a document. */
bool mp_yaml_has_tag_directives(const struct mp_yaml_parser *parser);
/** Of a scalar or an alias: whether its end mark is just after its last character. */
bool mp_yaml_has_exact_end(const struct mp_yaml_parser *parser);
/** That of its keys or dashes, or MP_YAML_IN_FLOW. False if it is past `last`, and for the mapping in [ a: b ]. */
bool mp_yaml_column_of_collection(const struct mp_yaml_parser *parser, size_t last, int *column);

#endif
