#include "binary/dwarf/line_table.h"
#include "tests/fuzz/fuzz.h"

const char fuzz_seeds[] = "symbols/*.line";

// Looking up must move forwards through each sequence, or a walk over the code would never end.
static void walk(const struct mp_line_rows *rows)
{
	MP_EACH(sequence, &rows->sequences) {
		for (uint64_t address = sequence->start, end; address < sequence->end; address = end) {
			end = UINT64_MAX;
			const struct mp_line_row *row = mp_line_row_at(rows, address, &end);
			fuzz_require(row && row->address <= address && end > address && end <= sequence->end);
		}
	}
}

// The input serves as the string sections too.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct mp_str bytes = {(const char *)data, size};
	struct mp_dwarf_sections sections = {
		"input", {[MP_DEBUG_LINE] = bytes, [MP_DEBUG_LINE_STR] = bytes, [MP_DEBUG_STR] = bytes}};
	struct mp_line_header header;
	MP_AUTO_FREE mp_line_file_vec files = {0};
	MP_AUTO(mp_line_rows) rows = {0};
	if (!fuzz_succeeds(mp_read_line_header(&header, &sections, 0)))
		return 0;
	fuzz_succeeds(mp_read_line_files(&header, &files));
	MP_EACH(file, &files)
		fuzz_require(!file->name.size || !memchr(file->name.data, '\0', file->name.size));
	if (fuzz_succeeds(mp_read_line_rows(&header, 1, &rows)))
		walk(&rows);
	return 0;
}
