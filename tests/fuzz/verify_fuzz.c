// What runs on top of the readers: the checks, on a profile that may be read only in part, the exports, and edits.
#include "edit/edit.h"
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
	MP_TRY(mp_save_profile(&out, &profile, MP_FORMAT_PPROF, &(struct mp_save_options){0}, &log));
	if (profile.kind != MP_HEAP_PROFILE)
		return NULL;
	MP_TRY(mp_save_profile(&out, &profile, MP_FORMAT_YAML, &(struct mp_save_options){.yaml.is_compact = true}, &log));
	struct mp_error *error = mp_edit_profile(&profile, &(struct mp_edit){.trims = true}, &log);
	fuzz_require(!error || error->kind != MP_SYSTEM_FAILURE); // which is what an account that does not balance gives
	return error;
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
