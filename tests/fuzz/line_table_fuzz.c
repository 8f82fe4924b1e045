#include "binary/dwarf/line_table.h"
#include "tests/fuzz/fuzz.h"

const char fuzz_seeds[] = "symbols/*.line";

// Looking up must move forwards through each sequence, or a walk over the code would never end.
static void walk(const struct mp_line_table *table)
{
	MP_EACH(sequence, &table->sequences) {
		for (uint64_t address = sequence->start, end; address < sequence->end; address = end) {
			end = UINT64_MAX;
			const struct mp_line_row *row = mp_line_table_find(table, address, &end);
			fuzz_require(row && row->address <= address && end > address && end <= sequence->end);
		}
	}
}

// The input serves as the string sections too.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct mp_str bytes = {(const char *)data, size};
	struct mp_line_sections sections = {"input", bytes, bytes, bytes};
	MP_AUTO(mp_line_table) table = {0};
	if (!fuzz_succeeds(mp_line_table_open(&table, &sections, 0)))
		return 0;
	MP_EACH(file, &table.files)
		fuzz_require(!file->name.size || !memchr(file->name.data, '\0', file->name.size));
	if (fuzz_succeeds(mp_line_table_decode(&table, 1)))
		walk(&table);
	return 0;
}
