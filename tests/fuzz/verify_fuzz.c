// What runs on top of the readers: the checks, on a profile that may be read only in part, and the exports.
#include "jobs/save.h"
#include "jobs/verify.h"
#include "tests/fuzz/fuzz.h"

const char fuzz_seeds[] = "heap/*.*a*";

static struct mp_error *verify(struct mp_str bytes)
{
	MP_AUTO(mp_source) source = {0};
	MP_AUTO(mp_verdict) verdict = {0};
	if (!fuzz_succeeds(mp_source_open_memory(&source, "input", bytes)))
		return NULL;
	return mp_verify_source(&verdict, &source, &(struct mp_builds){0},
							&(struct mp_verify_options){.clangs = 1 << MP_OLDEST_CLANG});
}

static struct mp_error *export(struct mp_str bytes)
{
	MP_AUTO(mp_profile) profile = {0};
	MP_AUTO(mp_log) log = {0};
	MP_AUTO(mp_buffer) out = {0};
	MP_TRY(load(&profile, bytes));
	MP_TRY(mp_save_profile(&out, &profile, MP_FORMAT_FOLDED, &(struct mp_save_options){0}, &log));
	return mp_save_profile(&out, &profile, MP_FORMAT_PPROF, &(struct mp_save_options){0}, &log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct mp_str bytes = {(const char *)data, size};
	struct mp_error *error = verify(bytes);
	if (error) // whatever is wrong with the bytes must be a finding
		abort();
	mp_error_destroy(export(bytes));
	return 0;
}
