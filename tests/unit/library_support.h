// Jobs that the library's tests share. They pass errors up, so that they also serve when allocations fail.
#ifndef MP_TESTS_LIBRARY_SUPPORT_H
#define MP_TESTS_LIBRARY_SUPPORT_H

#include "base/buffer.h"
#include "mpconv.h"
#include "tests/unit/support.h"

#include <stdio.h>

#define SAMPLE_TEXT "main:700:1\n 1: 100\n 2: work:600\n  1: 400\n  2.1: 200\n"

#define assert_done(call) assert_ok((struct mp_error *)(call))
#define assert_refused(call, part) assert_fails((struct mp_error *)(call), part)

#define TRY(call) \
	do { \
		struct mpconv_error *failure = (call); \
		if (failure) \
			return failure; \
	} while (0)

/** Declares a profile that is destroyed on every return. */
#define HANDLE __attribute__((cleanup(destroy_handle))) struct mpconv_profile *

static inline void destroy_handle(struct mpconv_profile **profile)
{
	mpconv_profile_destroy(*profile);
}

static inline const char *fixture(struct mp_buffer *path, const char *name)
{
	mp_printf(path, "%s/%s", getenv("MPCONV_FIXTURES"), name);
	return mp_buffer_text(path);
}

/** One cold allocation by foo, inlined into bar. */
static inline struct mpconv_error *build_example(struct mpconv_profile **profile, uint64_t bytes)
{
	struct mpconv_frame foo = {0, 20, 5, true}, bar = {0, 10, 2, false};
	const struct mpconv_counter counters[] = {{MPCONV_ALLOC_COUNT, 1},
											  {MPCONV_TOTAL_SIZE, bytes},
											  {MPCONV_TOTAL_LIFETIME, 300000},
											  {MPCONV_TOTAL_LIFETIME_ACCESS_DENSITY, 1}};
	mpconv_frame_id frames[2];
	mpconv_stack_id stack;
	TRY(mpconv_profile_create(profile));
	TRY(mpconv_profile_add_function(*profile, "foo", &foo.function));
	TRY(mpconv_profile_add_function(*profile, "bar", &bar.function));
	TRY(mpconv_profile_add_frame(*profile, &foo, &frames[0]));
	TRY(mpconv_profile_add_frame(*profile, &bar, &frames[1]));
	TRY(mpconv_profile_add_stack(*profile, frames, 2, &stack));
	TRY(mpconv_profile_add_alloc_site(*profile, foo.function, stack, counters, MP_COUNT(counters)));
	TRY(mpconv_profile_add_alloc_site(*profile, bar.function, stack, counters, MP_COUNT(counters)));
	return mpconv_profile_add_call_site(*profile, bar.function, stack, &foo.function, 1);
}

static inline struct mpconv_error *write_and_read(const struct mpconv_profile *profile,
												  const struct mpconv_write_options *options,
												  struct mpconv_profile **again)
{
	MP_AUTO_FREE void *bytes = NULL;
	size_t size;
	TRY(mpconv_profile_write_memory(profile, options, &bytes, &size));
	return mpconv_profile_read_memory(bytes, size, NULL, again);
}

#endif
