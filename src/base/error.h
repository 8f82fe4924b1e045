// Errors that say where. A function that can fail returns an error that the caller owns, or NULL.
#ifndef MP_BASE_ERROR_H
#define MP_BASE_ERROR_H

#include "base/compiler.h"

#include <stdarg.h>

enum mp_place_unit { MP_WHOLE_FILE, MP_AT_LINE, MP_AT_BYTE };

struct mp_place {
	const char *path; // NULL when no file is concerned
	enum mp_place_unit unit;
	uint64_t at;
};

#define MP_NOWHERE ((struct mp_place){0})
#define MP_FILE(path) ((struct mp_place){(path), MP_WHOLE_FILE, 0})
#define MP_LINE(path, line) ((struct mp_place){(path), MP_AT_LINE, (line)})
#define MP_BYTE(path, offset) ((struct mp_place){(path), MP_AT_BYTE, (offset)})

/** As enum mpconv_error_kind, which describes them. */
enum mp_error_kind {
	MP_BAD_INPUT,
	MP_BAD_REQUEST,
	MP_MISMATCH,
	MP_UNSUPPORTED,
	MP_OVER_LIMIT,
	MP_NOT_FOUND,
	MP_SYSTEM_FAILURE,
	MP_OUT_OF_MEMORY
};

struct mp_error {
	enum mp_error_kind kind;
	struct mp_place place;
	const char *message; // "FILE:LINE: cause; remedy". Holds users' text as it is: escape it for display.
	const char *cause;   // the message without its place
	char *appendix;      // lines to show below it, such as a table; or NULL
};

/** Returns from the calling function if `call` fails. */
#define MP_TRY(call) \
	do { \
		struct mp_error *failure_ = (call); \
		if (MP_UNLIKELY(failure_)) \
			return failure_; \
	} while (0)

#define MP_MAKES_ERROR MP_MUST_USE __attribute__((cold, returns_nonnull))

/** Word it as "cause; remedy", in lower case and with no full stop. */
MP_MAKES_ERROR MP_PRINTF(3, 4) struct mp_error *mp_fail_as(enum mp_error_kind kind, struct mp_place place,
														   const char *format, ...);
MP_MAKES_ERROR MP_PRINTF(2, 0) struct mp_error *mp_vfail(struct mp_place place, const char *format, va_list arguments);
/** For a fault of the input. */
#define mp_fail(...) mp_fail_as(MP_BAD_INPUT, __VA_ARGS__)
/** For a fault of the options or arguments. */
#define mp_refuse(...) mp_fail_as(MP_BAD_REQUEST, MP_NOWHERE, __VA_ARGS__)
/** "PATH: cannot ACTION: ", the system's text for `number`, and a remedy if there is a usual one. */
MP_MAKES_ERROR struct mp_error *mp_fail_errno(const char *path, const char *action, int number);
/** Always the same object, so reporting it needs no memory. */
MP_MAKES_ERROR struct mp_error *mp_out_of_memory(void);

/** Gives a place to an error that has none. Takes over `error`, which may be NULL. */
MP_MUST_USE struct mp_error *mp_error_locate(struct mp_error *error, struct mp_place place);
/** Gives a copy of `lines` to an error that has its place. Takes over `error`. */
MP_MAKES_ERROR struct mp_error *mp_error_append(struct mp_error *error, const char *lines);
/** For a failure that the caller can do without. Takes over `error`, which may be NULL. */
MP_MUST_USE struct mp_error *mp_only_out_of_memory(struct mp_error *error);
bool mp_error_is_out_of_memory(const struct mp_error *error);
void mp_error_destroy(struct mp_error *error);

#endif
