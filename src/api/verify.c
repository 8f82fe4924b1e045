// Checking files and profiles.
#include "jobs/verify.h"
#include "api/boundary.h"
#include "model/heap/releases.h"

// With no profile, what the path stands for is checked.
static struct mp_error *verify(const struct mp_profile *profile, const char *path,
							   const struct mpconv_verify_options *given, bool *is_ok)
{
	struct mpconv_verify_options options;
	MP_AUTO(mp_binaries) binaries = {0};
	MP_AUTO(mp_builds) builds = {.after = {&binaries}};
	MP_AUTO(mp_inputs) inputs = {.keeps_going = true};
	MP_AUTO(mp_log) log = {0};
	*is_ok = false;
	MP_TRY(mp_adopt_options(&options, sizeof(options), given));
	MP_TRY(mp_add_listed_binaries(&binaries, options.binaries, options.debug_dirs));
	MP_TRY(mp_check_clang_release(options.clang));

	MP_AUTO(mp_verify_options) own = {
		.load = {.threads = 1, .binaries = &binaries},
		.clangs = options.clang ? (uint64_t)1 << options.clang : 0,
		.min_match = options.min_match_percent,
		.is_strict = options.is_strict,
	};
	for (const char *const *text = options.ignored_rules; text && *text; text++)
		MP_TRY(mp_mute(&own.muting, *text));
	MP_TRY(mp_check_verify_options(&own, &builds));

	if (!profile)
		MP_TRY(mp_tell(options.listener, &log, mp_inputs_add(&inputs, path, &log)));
	builds.serves_many = inputs.files.count > 1;
	bool are_ok = true;
	size_t unchecked = 0;
	for (size_t i = 0; i < (profile ? 1 : inputs.files.count); i++) {
		MP_AUTO(mp_verdict) verdict = {0};
		MP_TRY(profile ? mp_verify_profile(&verdict, profile, &builds, &own)
					   : mp_verify_file(&verdict, inputs.files.items[i].path, &builds, &own, NULL));
		MP_TRY(mp_tell(options.listener, &verdict.log, NULL));
		are_ok &= verdict.is_ok;
		unchecked += verdict.is_unchecked;
	}
	if (unchecked)
		return mp_fail_as(MP_NOT_FOUND, MP_FILE(path),
						  "%zu of its %zu profiles could not be checked; see the findings of the rule not-checked",
						  unchecked, inputs.files.count);
	*is_ok = are_ok;
	return NULL;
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
