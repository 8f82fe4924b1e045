#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct mp_error out_of_memory = {MP_OUT_OF_MEMORY, .message = "out of memory", .cause = "out of memory"};

struct mp_error *mp_out_of_memory(void)
{
	return (struct mp_error *)&out_of_memory;
}

struct mp_error *mp_error_append(struct mp_error *error, const char *lines)
{
	if (mp_error_is_out_of_memory(error) || (error->appendix = strdup(lines)))
		return error;
	mp_error_destroy(error);
	return mp_out_of_memory();
}

bool mp_error_is_out_of_memory(const struct mp_error *error)
{
	return error == &out_of_memory;
}

struct mp_error *mp_only_out_of_memory(struct mp_error *error)
{
	if (mp_error_is_out_of_memory(error))
		return error;
	mp_error_destroy(error);
	return NULL;
}

static size_t print_place(char *text, size_t room, struct mp_place place)
{
	if (!place.path)
		return 0;
	if (place.unit == MP_AT_LINE)
		return (size_t)snprintf(text, room, "%s:%" PRIu64 ": ", place.path, place.at);
	if (place.unit == MP_AT_BYTE)
		return (size_t)snprintf(text, room, "%s: byte %" PRIu64 ": ", place.path, place.at);
	return (size_t)snprintf(text, room, "%s: ", place.path);
}

struct mp_error *mp_vfail(struct mp_place place, const char *format, va_list arguments)
{
	int number = errno;
	va_list measured;
	va_copy(measured, arguments);
	int cause_length = vsnprintf(NULL, 0, format, measured);
	va_end(measured);
	if (cause_length < 0)
		return mp_out_of_memory();

	size_t place_length = print_place(NULL, 0, place);
	size_t message_size = place_length + (size_t)cause_length + 1;
	size_t path_size = place.path ? strlen(place.path) + 1 : 0;
	struct mp_error *error = malloc(sizeof(*error) + message_size + path_size);
	if (!error)
		return mp_out_of_memory();

	char *message = (char *)(error + 1);
	print_place(message, message_size, place);
	errno = number; // for %m
	vsnprintf(message + place_length, message_size - place_length, format, arguments);
	if (place.path)
		place.path = memcpy(message + message_size, place.path, path_size);
	*error = (struct mp_error){MP_BAD_INPUT, place, message, message + place_length};
	return error;
}

struct mp_error *mp_fail_as(enum mp_error_kind kind, struct mp_place place, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	struct mp_error *error = mp_vfail(place, format, arguments);
	va_end(arguments);
	if (!mp_error_is_out_of_memory(error))
		error->kind = kind;
	return error;
}

static const char *remedy_for(int number)
{
	if (number == ENOENT || number == ENOTDIR || number == ELOOP)
		return "; check the path";
	if (number == EACCES || number == EPERM || number == EROFS)
		return "; check the permissions of the file and of its directory";
	if (number == ENOSPC || number == EDQUOT || number == EFBIG)
		return "; make room, or write somewhere else";
	return number == EISDIR ? "; name a file" : "";
}

struct mp_error *mp_fail_errno(const char *path, const char *action, int number)
{
	if (number == ENOMEM)
		return mp_out_of_memory();
	// The C libraries disagree on what strerror_r returns, and all have %m.
	errno = number;
	return mp_fail_as(number == ENOENT ? MP_NOT_FOUND : MP_SYSTEM_FAILURE, MP_FILE(path), "cannot %s: %m%s", action,
					  remedy_for(number));
}

struct mp_error *mp_error_locate(struct mp_error *error, struct mp_place place)
{
	if (!error || error->place.path || mp_error_is_out_of_memory(error))
		return error;
	struct mp_error *located = mp_fail_as(error->kind, place, "%s", error->cause);
	if (error->appendix)
		located = mp_error_append(located, error->appendix);
	mp_error_destroy(error);
	return located;
}

void mp_error_destroy(struct mp_error *error)
{
	if (!error || mp_error_is_out_of_memory(error))
		return;
	free(error->appendix);
	free(error);
}
