#include "tests/fuzz/fuzz.h"

const char fuzz_seeds[] = "samples/*.afdo";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_round_trip((struct mp_str){(const char *)data, size}, &(struct mp_load_options){0}, MP_FORMAT_GCOV);
	return 0;
}
