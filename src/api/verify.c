#include "jobs/verify.h"
#include "api/boundary.h"

// With no profile, the file is checked.
static struct mp_error *verify(const struct mp_profile *profile, const char *path,
							   const struct mpconv_verify_options *given, bool *is_ok)
{
	struct mpconv_verify_options options;
	MP_AUTO(mp_binaries) binaries = {0};
	MP_AUTO(mp_input) input = {0};
	MP_AUTO(mp_verdict) verdict = {0};
	*is_ok = false;
	MP_TRY(mp_adopt_options(&options, sizeof(options), given));
	MP_TRY(mp_add_listed_binaries(&binaries, options.binaries, options.debug_dirs));

	struct mp_verify_options own = {
		.load = {.threads = 1, .binaries = &binaries},
		.clang = (int)options.clang,
		.min_match = options.min_match_percent,
		.is_strict = options.is_strict,
		.ignored = options.ignored_rules,
	};
	while (own.ignored && own.ignored[own.ignored_count])
		own.ignored_count++;
	if (!profile)
		MP_TRY(mp_input_open(&input, path, NULL));
	MP_TRY(profile ? mp_verify_profile(&verdict, profile, &own) : mp_verify_input(&verdict, &input, &own));
	*is_ok = verdict.is_ok;
	return mp_tell(options.listener, &verdict.log, NULL);
}

struct mpconv_error *mpconv_verify_file(const char *path, const struct mpconv_verify_options *options, bool *is_ok)
{
	return mp_publish(verify(NULL, path, options, is_ok));
}

struct mpconv_error *mpconv_profile_verify(const struct mpconv_profile *profile,
										   const struct mpconv_verify_options *options, bool *is_ok)
{
	return mp_publish(verify(&profile->model, NULL, options, is_ok));
}
