#include "tests/fuzz/recording.h"

const char fuzz_seeds[] = "perf/*.script";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct mp_str bytes = {(const char *)data, size};
	fuzz_recording(bytes, mp_perf_script_recognise(bytes));
	return 0;
}
