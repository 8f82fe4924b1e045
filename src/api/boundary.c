#include "api/boundary.h"

#include <config.h>

_Static_assert((unsigned)MPCONV_WARNING == MP_WARNING && (unsigned)MPCONV_ERROR == MP_ERROR,
			   "severities are passed as they are");

const char *mpconv_version(void)
{
	return PACKAGE_VERSION;
}

const char *mpconv_error_message(const struct mpconv_error *error)
{
	return ((const struct mp_error *)error)->message;
}

bool mpconv_error_is_out_of_memory(const struct mpconv_error *error)
{
	return mp_error_is_out_of_memory((const struct mp_error *)error);
}

void mpconv_error_destroy(struct mpconv_error *error)
{
	mp_error_destroy((struct mp_error *)error);
}

struct mp_error *mp_adopt_options(void *options, size_t size, const void *given)
{
	memset(options, 0, size);
	if (!given)
		return NULL;
	size_t given_size = *(const size_t *)given;
	if (given_size < sizeof(size_t) || given_size % sizeof(size_t))
		return mp_fail(MP_NOWHERE, "the options have the size %zu; set their field 'size' to their sizeof", given_size);
	for (size_t i = size; i < given_size; i++)
		if (((const char *)given)[i])
			return mp_fail(MP_NOWHERE, "an option is set that libmpconv %s does not have; upgrade it", PACKAGE_VERSION);
	memcpy(options, given, MP_MIN(size, given_size));
	return NULL;
}

struct mp_error *mp_tell(struct mpconv_listener listener, const struct mp_log *log, struct mp_error *error)
{
	if (!listener.hear)
		return error;
	MP_EACH(finding, &log->findings) {
		struct mpconv_finding told = {mp_finding_rule(finding), (enum mpconv_severity)finding->severity,
									  finding->detail->message, finding->count};
		listener.hear(listener.context, &told);
	}
	return error;
}

struct mpconv_error *mp_deliver(struct mp_error *error, struct mpconv_profile *made, struct mpconv_profile **result)
{
	*result = error ? NULL : made;
	if (error)
		mpconv_profile_destroy(made);
	return mp_publish(error);
}

struct mp_error *mp_add_listed_binaries(struct mp_binaries *binaries, const char *const *paths,
										const char *const *debug_dirs)
{
	for (; debug_dirs && *debug_dirs; debug_dirs++)
		MP_TRY(mp_binaries_add_debug_dir(binaries, *debug_dirs));
	for (; paths && *paths; paths++)
		MP_TRY(mp_binaries_add(binaries, *paths));
	return NULL;
}
