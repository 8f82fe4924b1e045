#include "model/heap/metrics.h"

const struct mp_metric mp_metrics[MP_METRIC_COUNT] = {
	[MP_ALLOC_COUNT] = {"AllocCount", 4, MP_COMBINE_SUM},
	[MP_TOTAL_ACCESS_COUNT] = {"TotalAccessCount", 8, MP_COMBINE_SUM},
	[MP_MIN_ACCESS_COUNT] = {"MinAccessCount", 8, MP_COMBINE_MIN},
	[MP_MAX_ACCESS_COUNT] = {"MaxAccessCount", 8, MP_COMBINE_MAX},
	[MP_TOTAL_SIZE] = {"TotalSize", 8, MP_COMBINE_SUM},
	[MP_MIN_SIZE] = {"MinSize", 4, MP_COMBINE_MIN},
	[MP_MAX_SIZE] = {"MaxSize", 4, MP_COMBINE_MAX},
	[MP_ALLOC_TIMESTAMP] = {"AllocTimestamp", 4, MP_COMBINE_MIN},
	[MP_DEALLOC_TIMESTAMP] = {"DeallocTimestamp", 4, MP_COMBINE_MAX},
	[MP_TOTAL_LIFETIME] = {"TotalLifetime", 8, MP_COMBINE_SUM},
	[MP_MIN_LIFETIME] = {"MinLifetime", 4, MP_COMBINE_MIN},
	[MP_MAX_LIFETIME] = {"MaxLifetime", 4, MP_COMBINE_MAX},
	[MP_ALLOC_CPU_ID] = {"AllocCpuId", 4, MP_COMBINE_MAX},
	[MP_DEALLOC_CPU_ID] = {"DeallocCpuId", 4, MP_COMBINE_MAX},
	[MP_NUM_MIGRATED_CPU] = {"NumMigratedCpu", 4, MP_COMBINE_SUM},
	[MP_NUM_LIFETIME_OVERLAPS] = {"NumLifetimeOverlaps", 4, MP_COMBINE_SUM},
	[MP_NUM_SAME_ALLOC_CPU] = {"NumSameAllocCpu", 4, MP_COMBINE_SUM},
	[MP_NUM_SAME_DEALLOC_CPU] = {"NumSameDeallocCpu", 4, MP_COMBINE_SUM},
	[MP_DATA_TYPE_ID] = {"DataTypeId", 8, MP_COMBINE_MAX},
	[MP_TOTAL_ACCESS_DENSITY] = {"TotalAccessDensity", 8, MP_COMBINE_SUM},
	[MP_MIN_ACCESS_DENSITY] = {"MinAccessDensity", 4, MP_COMBINE_MIN},
	[MP_MAX_ACCESS_DENSITY] = {"MaxAccessDensity", 4, MP_COMBINE_MAX},
	[MP_TOTAL_LIFETIME_ACCESS_DENSITY] = {"TotalLifetimeAccessDensity", 8, MP_COMBINE_SUM},
	[MP_MIN_LIFETIME_ACCESS_DENSITY] = {"MinLifetimeAccessDensity", 4, MP_COMBINE_MIN},
	[MP_MAX_LIFETIME_ACCESS_DENSITY] = {"MaxLifetimeAccessDensity", 4, MP_COMBINE_MAX},
	[MP_ACCESS_HISTOGRAM_SIZE] = {"AccessHistogramSize", 4, MP_COMBINE_MAX},
	[MP_ACCESS_HISTOGRAM] = {"AccessHistogram", 8, MP_COMBINE_MAX},
};

void mp_combine_blocks(struct mp_block *sum, const struct mp_block *part)
{
	// Unrolled, the choice of rule is made by the compiler.
#pragma GCC unroll 32
	for (size_t metric = 0; metric < MP_METRIC_COUNT; metric++) {
		uint64_t a = sum->value[metric], b = part->value[metric];
		if (mp_metrics[metric].combine == MP_COMBINE_SUM)
			sum->value[metric] = mp_saturating_add(a, b);
		else
			sum->value[metric] = mp_metrics[metric].combine == MP_COMBINE_MIN ? MP_MIN(a, b) : MP_MAX(a, b);
	}
}

size_t mp_schema_disk_bytes(mp_schema schema)
{
	size_t bytes = 0;
	MP_EACH_METRIC(metric, schema)
		bytes += mp_metrics[metric].disk_bytes;
	return bytes;
}

void mp_put_schema(struct mp_buffer *out, mp_schema schema)
{
	const char *separator = "";
	MP_EACH_METRIC(metric, schema) {
		mp_printf(out, "%s%s", separator, mp_metrics[metric].name);
		separator = ", ";
	}
}
