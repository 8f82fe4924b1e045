// The program's addresses, cut wherever a symbol or a range of a function starts. Every address is in one region, which
// is found in constant time.
#ifndef MP_PROFGEN_REGIONS_H
#define MP_PROFGEN_REGIONS_H

#include "base/sorted.h"
#include "profgen/functions.h"

struct mp_region {
	const struct mp_function_range *range; // that covers its start, or NULL
	const struct mp_source_row *rows;      // NULL until the region is described
	size_t row_count;
};

struct mp_regions {
	struct mp_sorted lasts;        // the last address of each
	MP_VEC(struct mp_region) list; // beside `lasts.list`
};

/** `symbols` are sorted by address. `functions` must outlive the regions. */
MP_MUST_USE struct mp_error *mp_regions_init(struct mp_regions *regions, const struct mp_functions *functions,
											 const mp_symbol_vec *symbols);
void mp_regions_deinit(struct mp_regions *regions);

static inline size_t mp_region_at(const struct mp_regions *regions, uint64_t address)
{
	return mp_sorted_count_below(&regions->lasts, address);
}

/** As mp_function_range_at, but quicker. */
static inline const struct mp_function_range *mp_range_at(const struct mp_regions *regions, uint64_t address)
{
	const struct mp_function_range *range = regions->list.items[mp_region_at(regions, address)].range;
	return range && address < range->end ? range : NULL;
}

#endif
