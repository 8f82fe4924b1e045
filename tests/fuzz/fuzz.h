// What a fuzz target defines, and what targets share. README.md says how to run them.
#ifndef MP_TESTS_FUZZ_H
#define MP_TESTS_FUZZ_H

#include "jobs/save.h"
#include "tests/unit/loading.h"

/** A glob under fixtures/, in which braces may list choices. */
extern const char fuzz_seeds[];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_require(bool holds)
{
	if (!holds)
		abort();
}

/** Any message is a fine answer to bad input. Returns whether there was none. */
static inline bool fuzz_succeeds(struct mp_error *error)
{
	bool is_success = !error;
	mp_error_destroy(error);
	return is_success;
}

static inline bool fuzz_load(struct mp_profile *profile, struct mp_str bytes, const struct mp_load_options *options,
							 bool audits)
{
	return fuzz_succeeds(load_with(profile, bytes, options, audits));
}

static inline bool fuzz_save(struct mp_buffer *out, const struct mp_profile *profile, enum mp_format format)
{
	MP_AUTO(mp_log) log = {0};
	return fuzz_succeeds(mp_save_profile(out, profile, format, &(struct mp_save_options){0}, &log));
}

/** Audits the bytes, then reads them as usual. What was read and can be written in `format` must read back. */
static inline void fuzz_round_trip(struct mp_str bytes, const struct mp_load_options *options, enum mp_format format)
{
	MP_AUTO(mp_profile) audited = {0};
	MP_AUTO(mp_profile) profile = {0};
	MP_AUTO(mp_profile) again = {0};
	MP_AUTO(mp_buffer) written = {0};
	fuzz_load(&audited, bytes, options, true);
	if (fuzz_load(&profile, bytes, options, false) && fuzz_save(&written, &profile, format))
		fuzz_require(fuzz_load(&again, mp_buffer_str(&written), options, false));
}

#endif
