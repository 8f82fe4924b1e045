#include "binary/dwarf/compilers.h"

#include "binary/dwarf/look_up.h"

#define ASSEMBLER "GNU AS "

uint8_t mp_gcc_release_of(struct mp_str producer)
{
	if (!mp_str_starts(producer, "GNU ") || mp_str_starts(producer, ASSEMBLER))
		return 0;
	mp_str_split(&producer, ' ');
	mp_str_split(&producer, ' ');
	uint64_t release;
	bool is_number = mp_parse_u64(mp_str_before(producer, "."), 10, &release) == MP_NUMBER_OK;
	return is_number && release <= UINT8_MAX ? (uint8_t)release : 0;
}

struct mp_error *mp_find_compilers(struct mp_symbolizer *symbolizer, struct mp_compilers *compilers)
{
	uint64_t bytes_of_release[UINT8_MAX + 1] = {0};
	*compilers = (struct mp_compilers){0};
	MP_EACH(unit, &symbolizer->units) {
		struct mp_unit_code *code = &unit->code;
		MP_TRY(mp_list_unit_code(code, symbolizer->dwarf));
		if (mp_str_starts(code->producer, ASSEMBLER))
			continue;
		uint64_t bytes = 0, *sum = code->gcc_release ? &compilers->bytes_by_gcc : &compilers->bytes_by_others;
		MP_EACH(range, &code->ranges)
			bytes += range->end - range->start;
		*sum += bytes;
		if (!code->gcc_release) {
			compilers->other = compilers->other.size || !bytes ? compilers->other : code->producer;
			continue;
		}
		bytes_of_release[code->gcc_release] += bytes;
		if (bytes_of_release[code->gcc_release] > bytes_of_release[compilers->gcc_release])
			compilers->gcc_release = code->gcc_release;
	}
	return NULL;
}
