// Cold, not cold or hot, exactly as clang 17 and later decide it, and the summary that LLVM makes of that.
#ifndef MP_MODEL_HEAP_HEAT_H
#define MP_MODEL_HEAP_HEAT_H

#include "base/log.h"
#include "model/heap/records.h"

enum mp_heat { MP_NOT_COLD, MP_COLD, MP_HOT };

struct mp_thresholds {
	float cold_density; // accesses per byte per second
	uint32_t cold_lifetime_seconds;
	uint32_t hot_density;
	bool uses_hot_hints;
};

extern const struct mp_thresholds mp_clang_thresholds;

/** The means that clang compares, in its single precision. Not numbers when AllocCount is 0. */
struct mp_means {
	float density, lifetime_ms;
};

struct mp_means mp_means_of(uint64_t alloc_count, uint64_t total_lifetime, uint64_t total_density);
enum mp_heat mp_classify(struct mp_means means, const struct mp_thresholds *thresholds);
/** "notcold", "cold" or "hot". */
const char *mp_heat_name(enum mp_heat heat);

static inline struct mp_means mp_block_means(const struct mp_heap *heap, mp_block_id block)
{
	return mp_means_of(mp_heap_metric(heap, block, MP_ALLOC_COUNT), mp_heap_metric(heap, block, MP_TOTAL_LIFETIME),
					   mp_heap_metric(heap, block, MP_TOTAL_LIFETIME_ACCESS_DENSITY));
}

/** Changes the lifetimes or the densities so that the block is cold, or not cold, by these thresholds and by clang's
 * own. NULL `thresholds` are clang's. */
MP_MUST_USE struct mp_error *mp_force_class(struct mp_block *block, bool is_cold,
											const struct mp_thresholds *thresholds);

/** Brings the block's mean lifetime down to this, and its mean density up to this, where they are not yet. */
void mp_limit_coldness(struct mp_block *block, uint64_t lifetime, uint64_t density);

/** What mp_estimate_density reads. */
#define MP_SCHEMA_FOR_DENSITY \
	(MP_SCHEMA_OF(MP_TOTAL_ACCESS_COUNT) | MP_SCHEMA_OF(MP_MIN_SIZE) | MP_SCHEMA_OF(MP_MIN_LIFETIME))

/** LLVM 14 and 15 did not measure the access density, and clang takes its absence for 0, which is as cold as can be.
 * Whether such a schema has what mp_estimate_density needs. */
bool mp_can_estimate_density(mp_schema schema);
/** The most that TotalLifetimeAccessDensity can have been, so nothing busy passes for cold. Exact where all
 * allocations have one size and lifetime. */
uint64_t mp_estimate_density(const struct mp_block *block);
/** Gives a heap that estimate, if it needs and allows one. */
MP_MUST_USE struct mp_error *mp_supply_density(struct mp_heap *heap, struct mp_place place, struct mp_log *log);
MP_MUST_USE struct mp_error *mp_note_estimated_density(struct mp_place place, struct mp_log *log);

/** In the order of an indexed file. */
enum mp_summary_field {
	MP_SUMMARY_CONTEXTS,
	MP_SUMMARY_COLD_CONTEXTS,
	MP_SUMMARY_HOT_CONTEXTS,
	MP_SUMMARY_LARGEST_COLD,
	MP_SUMMARY_LARGEST_NOT_COLD,
	MP_SUMMARY_LARGEST_HOT,
	MP_SUMMARY_FIELDS
};

struct mp_summary {
	uint64_t field[MP_SUMMARY_FIELDS];
};

/** As LLVM does, this counts only the first site of each stack. It tells stacks apart by their inline flags when it
 * writes a file, and not when it prints one. NULL `thresholds` are clang's defaults. */
MP_MUST_USE struct mp_error *mp_summarize(const struct mp_heap *heap, const struct mp_stacks *stacks,
										  bool ignores_inline_flags, const struct mp_thresholds *thresholds,
										  struct mp_summary *summary);

#endif
