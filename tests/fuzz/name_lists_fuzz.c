#include "edit/name_lists.h"
#include "tests/fuzz/fuzz.h"

const char fuzz_seeds[] = "samples/*.names";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct mp_str text = {(const char *)data, size};
	MP_AUTO(mp_strings) symbols = {0};
	MP_AUTO(mp_renaming) renaming = {0};
	if (fuzz_succeeds(mp_parse_symbol_list(&symbols, "symbols", text)))
		MP_EACH(symbol, &symbols.list)
			fuzz_require(symbol->size && mp_line_length(*symbol) == symbol->size);
	if (fuzz_succeeds(mp_parse_renaming(&renaming, "names", text)))
		fuzz_require(renaming.old.list.count == renaming.new.count);
	return 0;
}
