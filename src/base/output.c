#include "base/output.h"

#include "base/identity.h"
#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

// The descriptor that a name such as /dev/fd/3 stands for, or -1.
static int descriptor_named(const char *path)
{
	struct mp_str base = mp_base_name(mp_str(path));
	char directory[PATH_MAX];
	struct stat named, ours;
	uint64_t number;
	snprintf(directory, sizeof(directory), "%.*s.", (int)(base.data - path), path);
	if (mp_parse_u64(base, 10, &number) != MP_NUMBER_OK || number > INT_MAX || stat(directory, &named) != 0)
		return -1;
	return stat("/proc/self/fd", &ours) == 0 && mp_same_file(&named, &ours) ? (int)number : -1;
}

// Renaming over a symbolic link would replace the link. realpath cannot serve: the target need not exist yet, and the
// link of a descriptor must not be followed.
static struct mp_error *follow_links(const char *path, char **target)
{
	*target = strdup(path);
	for (int links = 0; *target; links++) {
		char link[PATH_MAX], *next;
		ssize_t length = readlink(*target, link, sizeof(link));
		if (length <= 0 || descriptor_named(*target) >= 0)
			return NULL;
		if (links == MAX_LINKS)
			return mp_fail_errno(path, "write", ELOOP);
		int kept = link[0] == '/' ? 0 : (int)(mp_base_name(mp_str(*target)).data - *target);
		if (asprintf(&next, "%.*s%.*s", kept, *target, (int)length, link) < 0)
			next = NULL;
		free(*target);
		*target = next;
	}
	return mp_out_of_memory();
}

static struct mp_error *use_descriptor(struct mp_output *output, int fd)
{
	int flags = fcntl(fd, F_GETFL);
	output->buffer.fd = fd;
	if (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY)
		return NULL;
	return mp_fail_as(MP_SYSTEM_FAILURE, MP_FILE(output->buffer.path),
					  "cannot write: descriptor %d is not open for writing; open it with %d>FILE, or name a file", fd,
					  fd);
}

struct mp_error *mp_output_open(struct mp_output *output, const char *path)
{
	bool is_dash = strcmp(path, "-") == 0;
	*output = (struct mp_output){.buffer.path = is_dash ? "standard output" : path};
	if (is_dash)
		return use_descriptor(output, STDOUT_FILENO);

	MP_AUTO_FREE char *target = NULL;
	MP_TRY(follow_links(path, &target));
	if (descriptor_named(target) >= 0)
		return use_descriptor(output, descriptor_named(target));
	struct stat old;
	bool exists = stat(path, &old) == 0;
	if (mp_is_name_of(path, STDOUT_FILENO))
		return use_descriptor(output, STDOUT_FILENO);
	// Another process's descriptor may be open on a file that has no name to replace.
	if (exists && (!S_ISREG(old.st_mode) || access(target, F_OK) != 0)) {
		output->buffer.fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | (S_ISREG(old.st_mode) ? O_APPEND : 0));
		output->owns_fd = output->buffer.fd >= 0;
		return output->owns_fd ? NULL : mp_fail_errno(path, "write", errno);
	}
	struct mp_error *error = mp_replacement_begin(&output->replacement, path, target);
	target = NULL;
	output->buffer.fd = output->replacement.fd;
	output->buffer.will_be_synced = true;
	return error;
}

struct mp_error *mp_output_commit(struct mp_output *output)
{
	mp_buffer_drain(&output->buffer);
	MP_TRY(mp_buffer_error(&output->buffer));
	return output->replacement.path ? mp_replacement_commit(&output->replacement, output->update) : NULL;
}

void mp_output_deinit(struct mp_output *output)
{
	if (output->owns_fd)
		close(output->buffer.fd);
	mp_replacement_deinit(&output->replacement);
	mp_buffer_deinit(&output->buffer);
	*output = (struct mp_output){0};
}
