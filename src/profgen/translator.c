#include "profgen/translator.h"

uint64_t mp_translate_afresh(struct mp_translator *translator, uint64_t address)
{
	uint64_t start = 0, end = UINT64_MAX;
	const struct mp_perf_mapping *mapping = mp_mappings_find_extent(translator->space.own, address, &start, &end);
	if (!mapping)
		mapping = mp_mappings_find_extent(translator->space.shared, address, &start, &end);
	if (!mapping || mapping->binary == MP_NO_ID) {
		translator->other_start = start;
		translator->other_size = end - start;
		return MP_EXTERNAL;
	}
	translator->start = start;
	translator->size = end - start;
	translator->bias = mapping->bias;
	return address + mapping->bias;
}
