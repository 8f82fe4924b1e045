#include "formats/unsymbolized/unsymbolized.h"
#include "tests/fuzz/fuzz.h"

const char fuzz_seeds[] = "perf/*.counters";

static bool rewrite(struct mp_str bytes, struct mp_buffer *out)
{
	enum { BASE = 0x1000 };
	MP_AUTO(mp_input) input = {0};
	MP_AUTO(mp_counters) counters = {0};
	MP_AUTO(mp_log) log = {0};
	return fuzz_succeeds(mp_input_open_memory(&input, "input", bytes)) &&
		   fuzz_succeeds(mp_unsymbolized_read(&counters, &input, BASE, &log)) &&
		   fuzz_succeeds(mp_counters_finish(&counters)) && fuzz_succeeds(mp_unsymbolized_write(&counters, BASE, out));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct mp_str bytes = {(const char *)data, size};
	MP_AUTO(mp_buffer) written = {0};
	if (mp_unsymbolized_recognise(bytes) && rewrite(bytes, &written))
		fuzz_require(mp_unsymbolized_recognise(mp_buffer_str(&written)));
	return 0;
}
