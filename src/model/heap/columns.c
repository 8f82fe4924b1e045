#include "model/heap/columns.h"

void mp_get_block(const mp_columns columns, mp_schema schema, size_t id, struct mp_block *block)
{
	*block = (struct mp_block){0};
	MP_EACH_METRIC(metric, schema)
		block->value[metric] = columns[metric].items[id];
}

void mp_set_block(mp_columns columns, mp_schema schema, size_t id, const struct mp_block *block)
{
	MP_EACH_METRIC(metric, schema)
		columns[metric].items[id] = block->value[metric];
}

struct mp_error *mp_extend_columns(mp_columns columns, mp_schema schema, size_t count)
{
	MP_EACH_METRIC(metric, schema) {
		mp_u64_vec *column = &columns[metric];
		if (count <= column->count)
			continue;
		MP_TRY(MP_RESERVE(column, count));
		memset(column->items + column->count, mp_metrics[metric].combine == MP_COMBINE_MIN ? 0xff : 0,
			   (count - column->count) * sizeof(*column->items));
		column->count = count;
	}
	return NULL;
}

struct mp_error *mp_load_column(mp_columns columns, unsigned metric, const uint8_t *const *blocks, size_t count,
								size_t offset)
{
	mp_u64_vec *column = &columns[metric];
	size_t first = column->count;
	bool is_wide = mp_metrics[metric].disk_bytes == 8;
	MP_TRY(MP_RESERVE(column, first + count));
	for (size_t i = 0; i < count; i++)
		column->items[first + i] = is_wide ? mp_load_u64(blocks[i] + offset) : mp_load_u32(blocks[i] + offset);
	column->count = first + count;
	return NULL;
}

static void combine_column(uint64_t *sum, const uint64_t *part, enum mp_combine rule, const struct mp_block_pair *pairs,
						   size_t count, uint64_t weight)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t a = sum[pairs[i].sum], b = part[pairs[i].part];
		if (rule == MP_COMBINE_SUM)
			sum[pairs[i].sum] = mp_saturating_add(a, mp_saturating_multiply(b, weight));
		else
			sum[pairs[i].sum] = rule == MP_COMBINE_MIN ? MP_MIN(a, b) : MP_MAX(a, b);
	}
}

void mp_combine_columns(mp_columns sum, const mp_columns part, mp_schema schema, const mp_block_pairs *pairs,
						uint64_t weight)
{
	MP_EACH_METRIC(metric, schema)
		combine_column(sum[metric].items, part[metric].items, mp_metrics[metric].combine, pairs->items, pairs->count,
					   weight);
}

void mp_free_columns(mp_columns columns, mp_schema schema)
{
	MP_EACH_METRIC(metric, schema)
		MP_VEC_FREE(&columns[metric]);
}
