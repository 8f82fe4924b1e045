// libyaml reading from an input, with our line numbers and messages. It alone turns bytes into text.
#ifndef MP_FORMATS_YAML_PARSER_H
#define MP_FORMATS_YAML_PARSER_H

#include "formats/yaml/events.h"

#include <yaml.h>

enum { MP_YAML_MAX_NESTING = 64 };

struct mp_yaml_parser {
	yaml_parser_t libyaml;
	yaml_event_t raw;
	struct mp_input *input;
	const struct mp_yaml_handover *handover;
	struct mp_str unread_prefix;
	size_t prefix_lines, depth;
	struct mp_error *input_error;
};

/** The parser must not move afterwards. */
MP_MUST_USE struct mp_error *mp_yaml_parser_init(struct mp_yaml_parser *parser, struct mp_input *input,
												 const struct mp_yaml_handover *handover);
/** `anchor` is empty, or the name that the node defines or the alias uses. */
MP_MUST_USE struct mp_error *mp_yaml_parse(struct mp_yaml_parser *parser, struct mp_yaml_event *event,
										   struct mp_str *anchor);
MP_MAKES_ERROR struct mp_error *mp_yaml_refuse_nesting(struct mp_place place);
void mp_yaml_parser_deinit(struct mp_yaml_parser *parser);

#endif
