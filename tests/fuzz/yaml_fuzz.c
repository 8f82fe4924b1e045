// The recogniser against libyaml.
#include "tests/fuzz/fuzz.h"
#include "tests/unit/yaml_readers.h"

const char fuzz_seeds[] = "heap/*.yaml";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_require(compare_yaml_readers((struct mp_str){(const char *)data, size}) != READERS_DIFFER);
	return 0;
}
