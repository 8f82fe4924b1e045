// libyaml reading from an input, with our line numbers and messages.
#ifndef MP_FORMATS_YAML_PARSER_H
#define MP_FORMATS_YAML_PARSER_H

#include "formats/yaml/events.h"

#include <yaml.h>

struct mp_yaml_parser {
	yaml_parser_t libyaml;
	yaml_event_t raw;
	struct mp_input *input;
	const struct mp_yaml_handover *handover;
	struct mp_str unread_prefix;
	size_t prefix_lines;
	bool is_past_indent; // in the line that libyaml was last given a part of
	uint64_t offset_at_event;
	struct mp_error *input_error;
};

/** The parser must not move afterwards. */
MP_MUST_USE struct mp_error *mp_yaml_parser_init(struct mp_yaml_parser *parser, struct mp_input *input,
												 const struct mp_yaml_handover *handover);
/** `anchor` is set to the name that the node defines or the alias uses, or to NULL. */
MP_MUST_USE struct mp_error *mp_yaml_parse(struct mp_yaml_parser *parser, struct mp_yaml_event *event,
										   const char **anchor);
void mp_yaml_parser_deinit(struct mp_yaml_parser *parser);

#endif
