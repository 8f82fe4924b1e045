// The annex on its own, since in a whole file the checksum would stop every mutation.
#include "formats/indexed/annex.h"
#include "tests/fuzz/fuzz.h"

const char fuzz_seeds[] = "heap/*annex*.profdata";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *start = mp_str_find((struct mp_str){(const char *)data, size}, "MPCANNEX");
	if (!start)
		return 0;
	MP_AUTO(mp_profile) profile = {0};
	MP_AUTO(mp_log) log = {0};
	struct mp_cursor annex = mp_cursor_over(start, size - (size_t)(start - (const char *)data), "input");
	fuzz_succeeds(mp_read_annex(&profile, &annex, &log));
	return 0;
}
