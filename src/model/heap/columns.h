// Many blocks of counters, stored by metric. A metric that is not wanted takes no memory, and a loop over one metric
// knows its rule.
#ifndef MP_MODEL_HEAP_COLUMNS_H
#define MP_MODEL_HEAP_COLUMNS_H

#include "base/vec.h"
#include "model/heap/metrics.h"

typedef uint32_t mp_block_id;
/** By metric, and then by block. Each function touches only the columns of its `schema`. */
typedef mp_u64_vec mp_columns[MP_METRIC_COUNT];

enum { MP_BLOCKS_AT_ONCE = 64 };

/** A block that is to be added to another. */
struct mp_block_pair {
	mp_block_id sum, part;
};

typedef MP_VEC(struct mp_block_pair) mp_block_pairs;

/** The other metrics are 0. */
void mp_get_block(const mp_columns columns, mp_schema schema, size_t id, struct mp_block *block);
void mp_set_block(mp_columns columns, mp_schema schema, size_t id, const struct mp_block *block);
/** Appends blocks, up to `count`, to which nothing has been added: one that is combined with a block equals it. */
MP_MUST_USE struct mp_error *mp_extend_columns(mp_columns columns, mp_schema schema, size_t count);
/** Appends to the metric's column the values that lie at `offset` in each of the blocks of a file. Readers do this for
 * MP_BLOCKS_AT_ONCE blocks, since writing to all columns in turn would thrash the cache. */
MP_MUST_USE struct mp_error *mp_load_column(mp_columns columns, unsigned metric, const uint8_t *const *blocks,
											size_t count, size_t offset);
/** As mp_combine_blocks, with each part `weight` times over. `sum` and `part` may be the same. */
void mp_combine_columns(mp_columns sum, const mp_columns part, mp_schema schema, const mp_block_pairs *pairs,
						uint64_t weight);
void mp_free_columns(mp_columns columns, mp_schema schema);

#endif
