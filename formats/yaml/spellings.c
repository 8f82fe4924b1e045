#include "formats/yaml/spellings.h"

// No spelling is shorter, so the slots cannot all be taken.
enum { BYTES_PER_SLOT = 64, ALIGNMENT = _Alignof(struct mp_yaml_spelling) };

struct mp_error *mp_yaml_spellings_init(struct mp_yaml_spellings *spellings, size_t bytes, unsigned threads)
{
	*spellings = (struct mp_yaml_spellings){
		.mask = bytes / BYTES_PER_SLOT - 1, .store = malloc(bytes), .used = ALIGNMENT, .capacity = bytes};
	MP_TRY(MP_ALLOCATE(&spellings->callers, (size_t)threads * MP_YAML_CALLERS));
	return spellings->store ? MP_ALLOCATE(&spellings->slots, spellings->mask + 1) : mp_out_of_memory();
}

void mp_yaml_spellings_add(struct mp_yaml_spellings *spellings, const struct mp_yaml_spelling *spelling,
						   const char *text)
{
	size_t size = (sizeof(*spelling) + spelling->size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	if (size > spellings->capacity - spellings->used ||
		mp_yaml_spellings_find(spellings, spelling->hash, spelling->column, (struct mp_str){text, spelling->size}))
		return;
	for (uint32_t probe = 0; probe < MP_YAML_SPELLING_PROBES; probe++) {
		_Atomic uint32_t *slot = &spellings->slots[(spelling->hash + probe) & spellings->mask];
		if (atomic_load_explicit(slot, memory_order_relaxed))
			continue;
		memcpy(mempcpy(spellings->store + spellings->used, spelling, sizeof(*spelling)), text, spelling->size);
		atomic_store_explicit(slot, (uint32_t)spellings->used, memory_order_release);
		spellings->used += size;
		return;
	}
}

void mp_yaml_spellings_deinit(struct mp_yaml_spellings *spellings)
{
	free((void *)spellings->slots);
	free(spellings->store);
	free(spellings->callers);
}
