#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_ATTEMPTS = 1000, MAX_LINKS = 40 };

static bool is_standard_output(const struct stat *file)
{
	struct stat standard;
	return fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == file->st_dev && standard.st_ino == file->st_ino;
}

static int directory_length(const char *path)
{
	return (int)(strlen(path) - mp_base_name(mp_str(path)).size);
}

// Renaming over a symbolic link would replace the link. realpath cannot serve: the target need not exist yet.
static struct mp_error *follow_links(struct mp_output *output, const char *path)
{
	output->final_path = strdup(path);
	for (int links = 0; output->final_path; links++) {
		char target[PATH_MAX], *next;
		ssize_t length = readlink(output->final_path, target, sizeof(target));
		if (length <= 0)
			return NULL;
		if (links == MAX_LINKS)
			return mp_fail_errno(path, "write", ELOOP);
		int kept = target[0] == '/' ? 0 : directory_length(output->final_path);
		if (asprintf(&next, "%.*s%.*s", kept, output->final_path, (int)length, target) < 0)
			next = NULL;
		free(output->final_path);
		output->final_path = next;
	}
	return mp_out_of_memory();
}

// mkstemp cannot serve: it ignores the umask, which a library cannot read without changing it.
static struct mp_error *create_temporary(struct mp_output *output, const char *path)
{
	int failure = EEXIST;
	for (int attempt = 0; attempt < NAME_ATTEMPTS && failure == EEXIST; attempt++) {
		char *name;
		if (asprintf(&name, "%.*s.mpconv-%ld-%d.tmp", directory_length(output->final_path), output->final_path,
					 (long)getpid(), attempt) < 0)
			return mp_out_of_memory();
		output->buffer.fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		if (output->buffer.fd >= 0) {
			output->temporary_path = name;
			output->owns_fd = true;
			return NULL;
		}
		failure = errno;
		free(name);
	}
	return mp_fail_errno(path, "create a file in its directory", failure);
}

struct mp_error *mp_output_open(struct mp_output *output, const char *path)
{
	struct stat old;
	bool is_dash = strcmp(path, "-") == 0;
	bool exists = !is_dash && stat(path, &old) == 0;

	*output = (struct mp_output){.buffer = {.path = is_dash ? "standard output" : path, .fd = STDOUT_FILENO}};
	if (is_dash || (exists && is_standard_output(&old)))
		return NULL;
	if (exists && !S_ISREG(old.st_mode)) {
		output->buffer.fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
		output->owns_fd = output->buffer.fd >= 0;
		return output->owns_fd ? NULL : mp_fail_errno(path, "write", errno);
	}
	MP_TRY(follow_links(output, path));
	MP_TRY(create_temporary(output, path));
	if (exists)
		(void)fchmod(output->buffer.fd, old.st_mode & 0777); // some file systems have no modes
	return NULL;
}

bool mp_output_is_terminal(const struct mp_output *output)
{
	return isatty(output->buffer.fd);
}

struct mp_error *mp_output_commit(struct mp_output *output)
{
	mp_buffer_drain(&output->buffer);
	MP_TRY(mp_buffer_error(&output->buffer));
	if (output->owns_fd) {
		output->owns_fd = false;
		if (close(output->buffer.fd) != 0)
			return mp_fail_errno(output->buffer.path, "write", errno);
	}
	if (output->temporary_path && rename(output->temporary_path, output->final_path) != 0)
		return mp_fail_errno(output->buffer.path, "put the new file in place", errno);
	free(output->temporary_path);
	output->temporary_path = NULL;
	return NULL;
}

void mp_output_deinit(struct mp_output *output)
{
	if (output->owns_fd)
		close(output->buffer.fd);
	if (output->temporary_path)
		unlink(output->temporary_path);
	free(output->temporary_path);
	free(output->final_path);
	mp_buffer_deinit(&output->buffer);
	*output = (struct mp_output){0};
}
