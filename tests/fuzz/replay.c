// Stands in for libFuzzer in `make check`: gives a target its seeds, and every input that once made it fail.
#include "tests/fuzz/fuzz.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>

// The bytes are copied to a block of their exact size, so that a sanitizer sees any read past their end.
static void replay(const char *path)
{
	FILE *file = fopen(path, "rb");
	fuzz_require(file && fseek(file, 0, SEEK_END) == 0);
	size_t size = (size_t)ftell(file);
	uint8_t *bytes = malloc(MP_MAX(size, 1));
	fuzz_require(bytes && fseek(file, 0, SEEK_SET) == 0 && fread(bytes, 1, size, file) == size);
	fclose(file);
	fprintf(stderr, "%s\n", path);
	LLVMFuzzerTestOneInput(bytes, size);
	free(bytes);
}

static size_t replay_all(const char *folder, const char *pattern)
{
	MP_AUTO(mp_buffer) whole = {0};
	glob_t paths = {0};
	mp_printf(&whole, "%s/%s", folder, pattern);
	glob(mp_buffer_text(&whole), GLOB_BRACE, NULL, &paths);
	size_t count = paths.gl_pathc;
	for (size_t i = 0; i < count; i++)
		replay(paths.gl_pathv[i]);
	globfree(&paths);
	return count;
}

int main(void)
{
	const char *fixtures = getenv("MPCONV_FIXTURES");
	fuzz_require(fixtures);
	MP_AUTO(mp_buffer) findings = {0};
	mp_printf(&findings, "../tests/fuzz/findings/%s/*", program_invocation_short_name);
	replay_all(fixtures, mp_buffer_text(&findings));
	return replay_all(fixtures, fuzz_seeds) ? EXIT_SUCCESS : EXIT_FAILURE;
}
