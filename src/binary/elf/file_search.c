#include "binary/elf/file_search.h"

#include <stdio.h>
#include <sys/stat.h>

static struct mp_error *judge_file(const struct mp_file_search *search, const char *path, const char **objection)
{
	struct mp_error *error = (search->takes_objects ? mp_image_open_object : mp_image_open)(search->found, path);
	*objection = error ? "unreadable or damaged" : NULL;
	error = error ? mp_only_out_of_memory(error) : search->judge(search->context, search->found, objection);
	if (error || *objection)
		mp_image_deinit(search->found);
	return error;
}

static struct mp_error *try_path(struct mp_file_search *search, const char *path)
{
	if (mp_strings_find(&search->paths, mp_str(path)) != MP_NO_ID)
		return NULL;
	MP_TRY(mp_strings_add(&search->paths, mp_str(path), &(mp_string_id){0}));
	// The path may come from a binary, and merely opening a device can act on it.
	struct stat status;
	const char *objection = NULL;
	if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
		MP_TRY(judge_file(search, path, &objection));
	mp_printf(&search->tried, "%s%s", search->tried.size ? ", " : "", path);
	if (objection)
		mp_printf(&search->tried, " (%s)", objection);
	return mp_buffer_error(&search->tried);
}

struct mp_error *mp_try_file(struct mp_file_search *search, const char *format, ...)
{
	if (search->found->path)
		return NULL;
	char *path;
	va_list arguments;
	va_start(arguments, format);
	int size = vasprintf(&path, format, arguments);
	va_end(arguments);
	if (size < 0)
		return mp_out_of_memory();
	struct mp_error *error = try_path(search, path);
	free(path);
	return error;
}

void mp_file_search_deinit(struct mp_file_search *search)
{
	mp_buffer_deinit(&search->tried);
	mp_strings_deinit(&search->paths);
}
