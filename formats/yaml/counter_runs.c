// Reads a site's counters for a shortcut. The blocks of a file differ only in their digits, so the rest is compared.
#include "formats/yaml/pairs.h"

enum { BLOCK_START = MP_METRIC_COUNT };

static inline bool take_known_lead(struct mp_yaml_cursor *cursor, int column, const struct mp_yaml_counter_lead *lead)
{
	if (!lead->size || lead->column != column || memcmp(cursor->at, lead->text, lead->size) != 0 ||
		!mp_is_digit(cursor->at[lead->size]))
		return false;
	cursor->at += lead->size;
	cursor->line += lead->line_ends;
	if (lead->line_ends)
		cursor->line_start = cursor->at - lead->last_line_size;
	return true;
}

static inline bool take_metric(struct mp_yaml_cursor *cursor, bool is_in_flow, uint8_t *metric)
{
	struct mp_yaml_scalar key;
	if (!mp_yaml_take_key(cursor, is_in_flow, &key))
		return false;
	// Even where the layout varies, the keys mostly keep their order.
	for (unsigned tries = 0; tries < MP_METRIC_COUNT; tries++, *metric = (uint8_t)((*metric + 1) % MP_METRIC_COUNT))
		if (mp_str_is(key.text, mp_metrics[*metric].name))
			return true;
	return false;
}

// Reads what `lead` did not match, and notes it there.
static enum progress take_new_lead(struct mp_yaml_cursor *cursor, int column, bool is_first,
								   struct mp_yaml_counter_lead *lead)
{
	const struct mp_yaml_cursor start = *cursor;
	if (is_first)
		enter_mapping(cursor, column);
	enum progress progress = is_first ? MORE_KEYS : leave_value(cursor, column);
	if (progress != MORE_KEYS)
		return progress;
	lead->size = 0;
	if (!take_metric(cursor, column == MP_YAML_IN_FLOW, &lead->metric))
		return NOT_MINE;
	mp_yaml_skip_blanks(cursor);
	if (column != MP_YAML_IN_FLOW && mp_yaml_column(cursor) <= column)
		return NOT_MINE;
	size_t size = (size_t)(cursor->at - start.at);
	if (size <= sizeof(lead->text)) {
		memcpy(lead->text, start.at, size);
		lead->size = (uint8_t)size;
		lead->line_ends = (uint8_t)(cursor->line - start.line);
		lead->last_line_size = (uint8_t)mp_yaml_column(cursor);
		lead->column = column;
	}
	return MORE_KEYS;
}

// Up to seven digits are read in one word, since a loop over them would be mispredicted at its end.
static inline bool take_count(struct mp_yaml_cursor *cursor, uint64_t limit, uint64_t *count)
{
	const uint64_t ones = 0x0101010101010101;
	uint64_t digits = mp_load_u64(cursor->at) ^ '0' * ones;
	uint64_t others = (digits | (digits + (0x80 - 10) * ones)) & 0x80 * ones;
	unsigned size = others ? (unsigned)__builtin_ctzll(others) / 8 : 0;
	if (!size || (size > 1 && *cursor->at == '0') || mp_yaml_is_plain_byte[(uint8_t)cursor->at[size]]) {
		struct mp_yaml_scalar value;
		return mp_yaml_take_scalar(cursor, &value) && parse_number(value.text, limit, count);
	}
	digits <<= 64 - 8 * size;
	digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
	digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
	*count = (uint32_t)(digits * 10000 + (digits >> 32));
	cursor->at += size;
	return *count <= limit;
}

__attribute__((flatten)) bool mp_yaml_take_counters(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_cursor *shared,
													mp_schema *schema)
{
	struct mp_yaml_cursor cursor = *shared; // a copy stays in registers
	struct mp_block block;
	int column = mp_yaml_mapping_column(&cursor);
	for (unsigned metric = BLOCK_START;;) {
		struct mp_yaml_counter_lead *lead = &shortcuts->after[metric];
		enum progress progress = take_known_lead(&cursor, column, lead)
									 ? MORE_KEYS
									 : take_new_lead(&cursor, column, metric == BLOCK_START, lead);
		if (progress == ENDED)
			break;
		metric = lead->metric;
		if (progress == NOT_MINE || *schema & MP_SCHEMA_OF(metric) ||
			!take_count(&cursor, mp_metric_limit(metric), &block.value[metric]))
			return false;
		*schema |= MP_SCHEMA_OF(metric);
		shortcuts->events += PAIR_EVENTS;
	}
	*shared = cursor;
	shortcuts->events += COLLECTION_EVENTS;
	mp_u64_vec *numbers = &shortcuts->numbers;
	if (!succeeds(shortcuts, MP_RESERVE(numbers, numbers->count + MP_METRIC_COUNT)))
		return false;
	MP_EACH_METRIC(read, *schema)
		numbers->items[numbers->count++] = block.value[read];
	return true;
}
