#include "base/words.h"
#include "tests/fuzz/fuzz.h"

const char fuzz_seeds[] = "settings/*";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct mp_words words = {"settings", {(const char *)data, size}};
	MP_AUTO(mp_buffer) word = {0};
	while (mp_find_word(&words)) {
		size_t left = words.rest.size;
		if (!fuzz_succeeds(mp_take_word(&words, &word)))
			break;
		fuzz_require(words.rest.size < left && word.size <= left - words.rest.size && words.lines_passed <= size);
	}
	return 0;
}
