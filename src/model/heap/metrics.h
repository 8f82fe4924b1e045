// The counters of an allocation site (LLVM's MemInfoBlock), described once for readers, writers and merge.
#ifndef MP_MODEL_HEAP_METRICS_H
#define MP_MODEL_HEAP_METRICS_H

#include "base/buffer.h"

/** In the order of a raw block. A metric's field number in LLVM's files is one more. */
enum mp_metric_id {
	MP_ALLOC_COUNT,
	MP_TOTAL_ACCESS_COUNT,
	MP_MIN_ACCESS_COUNT,
	MP_MAX_ACCESS_COUNT,
	MP_TOTAL_SIZE,
	MP_MIN_SIZE,
	MP_MAX_SIZE,
	MP_ALLOC_TIMESTAMP,
	MP_DEALLOC_TIMESTAMP,
	MP_TOTAL_LIFETIME,
	MP_MIN_LIFETIME,
	MP_MAX_LIFETIME,
	MP_ALLOC_CPU_ID,
	MP_DEALLOC_CPU_ID,
	MP_NUM_MIGRATED_CPU,
	MP_NUM_LIFETIME_OVERLAPS,
	MP_NUM_SAME_ALLOC_CPU,
	MP_NUM_SAME_DEALLOC_CPU,
	MP_DATA_TYPE_ID,
	MP_TOTAL_ACCESS_DENSITY,
	MP_MIN_ACCESS_DENSITY,
	MP_MAX_ACCESS_DENSITY,
	MP_TOTAL_LIFETIME_ACCESS_DENSITY,
	MP_MIN_LIFETIME_ACCESS_DENSITY,
	MP_MAX_LIFETIME_ACCESS_DENSITY,
	MP_ACCESS_HISTOGRAM_SIZE,
	MP_ACCESS_HISTOGRAM,
	MP_METRIC_COUNT
};

/** Across files only these three are used, because the runtime's other rules depend on order. */
enum mp_combine { MP_COMBINE_SUM, MP_COMBINE_MIN, MP_COMBINE_MAX };

struct mp_metric {
	const char *name;
	uint8_t disk_bytes;
	enum mp_combine combine;
};

extern const struct mp_metric mp_metrics[MP_METRIC_COUNT];

/** A set of metrics, one bit each. */
typedef uint32_t mp_schema;

#define MP_SCHEMA_OF(metric) ((mp_schema)1 << (metric))
/** Fields 1 to `count`. */
#define MP_SCHEMA_UP_TO(count) (MP_SCHEMA_OF(count) - 1)
#define MP_SCHEMA_FULL MP_SCHEMA_UP_TO(MP_METRIC_COUNT)
/** The four that clang 19 and later use. */
#define MP_SCHEMA_CLANG \
	(MP_SCHEMA_OF(MP_ALLOC_COUNT) | MP_SCHEMA_OF(MP_TOTAL_SIZE) | MP_SCHEMA_OF(MP_TOTAL_LIFETIME) | \
	 MP_SCHEMA_OF(MP_TOTAL_LIFETIME_ACCESS_DENSITY))

/** Loops over the metrics of a schema, in rising order. */
#define MP_EACH_METRIC(metric, schema) \
	for (unsigned metric##_left = (schema), metric; \
		 metric##_left && (metric = (unsigned)__builtin_ctz(metric##_left), true); metric##_left &= metric##_left - 1)

/** Every metric in 64 bits, whatever its width on disk. One that is unknown is 0. */
struct mp_block {
	uint64_t value[MP_METRIC_COUNT];
};

/** The largest value that a file can hold. */
static inline uint64_t mp_metric_limit(unsigned metric)
{
	return mp_metrics[metric].disk_bytes == 4 ? UINT32_MAX : UINT64_MAX;
}

/** Combines each metric by its rule. Sums stop at the largest value, so the order never matters. */
void mp_combine_blocks(struct mp_block *sum, const struct mp_block *part);
/** The bytes of one packed block. */
size_t mp_schema_disk_bytes(mp_schema schema);
/** "AllocCount, TotalSize", for messages. */
void mp_put_schema(struct mp_buffer *out, mp_schema schema);

#endif
