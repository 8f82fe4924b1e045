#include "match/tokens.h"
#include "tests/fuzz/fuzz.h"

const char fuzz_seeds[] = "freshness/*.c*";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct mp_str text = {(const char *)data, size};
	MP_AUTO_FREE mp_tokens tokens = {0};
	fuzz_require(fuzz_succeeds(mp_tokenize(text, &tokens)) && tokens.count <= size);
	for (size_t i = 1; i < tokens.count; i++)
		fuzz_require(tokens.items[i - 1].line <= tokens.items[i].line);
	struct mp_str line = mp_str_line(&text);
	for (uint32_t column = 0; column < MP_MIN(line.size + 2, 200); column++)
		fuzz_require(!mp_may_start_token(line, column) || line.size);
	return 0;
}
