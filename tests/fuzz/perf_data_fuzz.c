#include "tests/fuzz/recording.h"

const char fuzz_seeds[] = "perf/*.data";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct mp_str bytes = {(const char *)data, size};
	if (mp_perf_data_recognise(bytes))
		fuzz_recording(bytes, size % 2);
	return 0;
}
