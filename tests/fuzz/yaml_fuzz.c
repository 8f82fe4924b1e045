// The fast path against libyaml. The input's length picks a small size of chunk, so that the cuts fall everywhere.
#include "tests/fuzz/fuzz.h"
#include "tests/unit/yaml_readers.h"

const char fuzz_seeds[] = "heap/{,dumped/}*.yaml";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct mp_yaml_read_options fast = {.threads = 2, .chunk_bytes = (size_t)64 << size % 7};
	fuzz_require(compare_yaml_readers((struct mp_str){(const char *)data, size}, fast) != READERS_DIFFER);
	return 0;
}
