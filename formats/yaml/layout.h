// Keys and brackets, spaced and wrapped as llvm-profdata prints them.
#ifndef MP_FORMATS_YAML_LAYOUT_H
#define MP_FORMATS_YAML_LAYOUT_H

#include "base/buffer.h"

enum { WRAP_COLUMN = 80, KEY_WIDTH = 16 };

// A list or mapping in brackets, wrapped as LLVM does it.
struct flow {
	struct mp_buffer *out;
	uint64_t line_start;
	size_t indent;
	bool has_items;
};

static inline uint64_t position(const struct mp_buffer *out)
{
	return out->drained + out->size;
}

// Starts a line whose value follows on it.
static inline void put_key(struct mp_buffer *out, const char *indent, const char *key)
{
	size_t size = strlen(key);
	mp_put_text(out, indent);
	mp_put_bytes(out, key, size);
	mp_put_char(out, ':');
	mp_put_repeated(out, ' ', size < KEY_WIDTH ? KEY_WIDTH - size : 1);
}

static inline void put_number_line(struct mp_buffer *out, const char *indent, const char *key, uint64_t value)
{
	put_key(out, indent, key);
	mp_put_decimal(out, value);
	mp_put_char(out, '\n');
}

static inline void begin_flow_item(struct flow *flow)
{
	if (!flow->has_items) {
		flow->has_items = true;
		flow->indent = position(flow->out) - flow->line_start;
		return;
	}
	mp_put_text(flow->out, ", ");
	if (position(flow->out) - flow->line_start > WRAP_COLUMN) {
		mp_put_char(flow->out, '\n');
		flow->line_start = position(flow->out);
		mp_put_repeated(flow->out, ' ', flow->indent);
	}
}

static inline struct flow begin_flow_list(struct mp_buffer *out, const char *indent, const char *key)
{
	struct flow flow = {out, position(out)};
	put_key(out, indent, key);
	mp_put_text(out, "[ ");
	return flow;
}

#endif
