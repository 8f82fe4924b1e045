// Checking files and profiles.
#include "jobs/verify.h"
#include "api/boundary.h"

struct outcome {
	struct mpconv_listener listener;
	bool is_ok;
};

static struct mp_error *take_verdict(void *context, MP_UNUSED const char *path, const struct mp_verdict *verdict)
{
	struct outcome *outcome = context;
	outcome->is_ok &= verdict->is_ok;
	return mp_tell(outcome->listener, &verdict->log, NULL);
}

// With no profile, what the path stands for is checked.
static struct mp_error *verify(const struct mp_profile *profile, const char *path,
							   const struct mpconv_verify_options *given, bool *is_ok)
{
	struct mpconv_verify_options options;
	MP_AUTO(mp_binaries) binaries = {0};
	MP_AUTO(mp_inputs) inputs = {0};
	MP_AUTO(mp_log) log = {0};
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
	MP_TRY(mp_check_verify_options(&own));

	struct outcome outcome = {options.listener, true};
	if (profile) {
		MP_TRY(mp_verify_profile(&verdict, profile, &own));
		MP_TRY(take_verdict(&outcome, NULL, &verdict));
	} else {
		MP_TRY(mp_tell(options.listener, &log, mp_inputs_add(&inputs, path, &log)));
		MP_TRY(mp_verify_inputs(&inputs, &own, take_verdict, &outcome, NULL));
	}
	*is_ok = outcome.is_ok;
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
