// cmocka, with assertions about errors and a seeded source of chance.
#ifndef MP_TESTS_SUPPORT_H
#define MP_TESTS_SUPPORT_H

#include "base/index.h"
#include "base/str.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(MP_UNUSED void **state)

#define assert_ok(call) check_ok((call), __FILE__, __LINE__)
/** Asserts that `call` fails with a message that holds `part`. */
#define assert_fails(call, part) check_fails((call), (part), __FILE__, __LINE__)

static inline void check_ok(struct mp_error *error, const char *file, int line)
{
	if (error) {
		print_error("unexpected error: %s\n", error->message);
		_fail(file, line);
		abort();
	}
}

static inline void check_fails(struct mp_error *error, const char *part, const char *file, int line)
{
	if (!error || !strstr(error->message, part)) {
		print_error("wanted an error with \"%s\", got: %s\n", part, error ? error->message : "success");
		_fail(file, line);
	}
	mp_error_destroy(error);
}

/** The same seed gives the same numbers on every machine. */
struct chance {
	uint64_t seed;
};

static inline uint64_t any_u64(struct chance *chance)
{
	return mp_hash_u64(chance->seed += 0x9e3779b97f4a7c15);
}

static inline uint32_t any_below(struct chance *chance, size_t bound)
{
	return bound ? (uint32_t)(any_u64(chance) % bound) : 0;
}

#endif
