#include "profgen/translator.h"

uint64_t mp_translate_afresh(struct mp_translator *translator, uint64_t address)
{
	uint64_t start, end;
	const struct mp_perf_mapping *mapping = mp_space_find_extent(translator->space, address, &start, &end);
	if (!mapping || mapping->binary != translator->binary) {
		translator->other_start = start;
		translator->other_size = end - start;
		return MP_EXTERNAL;
	}
	translator->start = start;
	translator->size = end - start;
	translator->bias = mapping->bias;
	return address + mapping->bias;
}
