#include "api/boundary.h"

#include <config.h>

_Static_assert((unsigned)MPCONV_WARNING == MP_WARNING && (unsigned)MPCONV_ERROR == MP_ERROR,
			   "severities are passed as they are");

_Static_assert((unsigned)MPCONV_MISMATCH == MP_MISMATCH && (unsigned)MPCONV_OVER_LIMIT == MP_OVER_LIMIT &&
				   (unsigned)MPCONV_OUT_OF_MEMORY == MP_OUT_OF_MEMORY,
			   "kinds of error are passed as they are");

const char *mpconv_version(void)
{
	return PACKAGE_VERSION;
}

const char *mpconv_error_message(const struct mpconv_error *error)
{
	return ((const struct mp_error *)error)->message;
}

enum mpconv_error_kind mpconv_error_kind_of(const struct mpconv_error *error)
{
	return (enum mpconv_error_kind)((const struct mp_error *)error)->kind;
}

bool mpconv_error_is_out_of_memory(const struct mpconv_error *error)
{
	return mp_error_is_out_of_memory((const struct mp_error *)error);
}

void mpconv_error_destroy(struct mpconv_error *error)
{
	mp_error_destroy((struct mp_error *)error);
}

static struct mp_error *check_size(size_t size)
{
	return size < sizeof(size_t) || size % sizeof(size_t)
			   ? mp_refuse("a struct has the size %zu; set its field 'size' to its sizeof", size)
			   : NULL;
}

struct mp_error *mp_fill_result(void *given, const void *result, size_t size)
{
	if (!given)
		return NULL;
	size_t given_size = *(const size_t *)given;
	MP_TRY(check_size(given_size));
	memset(given, 0, given_size);
	memcpy(given, result, MP_MIN(size, given_size));
	*(size_t *)given = given_size;
	return NULL;
}

struct mp_error *mp_adopt_options(void *options, size_t size, const void *given)
{
	memset(options, 0, size);
	if (!given)
		return NULL;
	size_t given_size = *(const size_t *)given;
	MP_TRY(check_size(given_size));
	for (size_t i = size; i < given_size; i++)
		if (((const char *)given)[i])
			return mp_refuse("an option is set that libmpconv %s does not have; upgrade it", PACKAGE_VERSION);
	memcpy(options, given, MP_MIN(size, given_size));
	return NULL;
}

static void destroy_error(struct mp_error **error)
{
	mp_error_destroy(*error);
}

struct mp_error *mp_tell(struct mpconv_listener listener, const struct mp_log *log, struct mp_error *error)
{
	__attribute__((cleanup(destroy_error))) struct mp_error *in_case_of_a_throw = error;
	for (size_t i = 0; listener.hear && i < log->findings.count; i++) {
		const struct mp_finding *finding = &log->findings.items[i];
		const struct mp_place *place = &finding->detail->place;
		struct mpconv_finding told = {mp_finding_rule(finding),
									  (enum mpconv_severity)finding->severity,
									  finding->detail->message,
									  finding->count,
									  place->path,
									  place->unit == MP_AT_LINE ? place->at : 0};
		listener.hear(listener.context, &told);
	}
	in_case_of_a_throw = NULL;
	return error;
}

struct mp_error *mp_deliver(struct mp_profile *made, struct mpconv_profile **result)
{
	MP_TRY(MP_ALLOCATE(result, 1));
	MP_SWAP((*result)->model, *made);
	return NULL;
}

struct mp_error *mp_add_listed_inputs(struct mp_inputs *inputs, const char *const *paths, const char *const *lists,
									  struct mp_log *log)
{
	for (; paths && *paths; paths++)
		MP_TRY(mp_inputs_add(inputs, *paths, log));
	for (; lists && *lists; lists++)
		MP_TRY(mp_inputs_add_listed(inputs, *lists, log));
	return inputs->files.count ? NULL : mp_refuse("no input is given; name at least one");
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
