#include "base/replacement.h"

#include "base/identity.h"
#include "base/str.h"
#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

enum { NAME_ATTEMPTS = 1000, LONGEST_ACCESS_LIST = 4096 };

// Not flock, which would wait for ever in a script that runs `flock total mpconv ...`.
static bool lock(int fd, int command)
{
	struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
	int result;
	while ((result = fcntl(fd, command, &whole)) != 0 && errno == EINTR)
		continue;
	return result == 0;
}

// Returns the descriptor plus one, or 0.
static int hold(const char *name, int flags)
{
	int fd;
	// The job that was waited for has removed this file, or put another in its place.
	while ((fd = open(name, O_WRONLY | O_CLOEXEC | O_NONBLOCK | flags, 0666)) >= 0 && lock(fd, F_OFD_SETLKW) &&
		   !mp_is_name_of(name, fd))
		close(fd);
	return fd + 1;
}

// Where there are no locks, the check at the commit still turns a lost update into an error.
struct mp_error *mp_update_begin(struct mp_update *update, const char *path, bool may_be_new)
{
	const char *base = mp_base_name(mp_str(path)).data;
	char *stand_in = NULL;
	if (may_be_new && asprintf(&stand_in, "%.*s.%s.mpconv-lock", (int)(base - path), path, base) < 0)
		return mp_out_of_memory();
	*update = (struct mp_update){path, .stand_in = stand_in};
	update->fds_plus_one[0] = stand_in ? hold(stand_in, O_CREAT | O_NOFOLLOW) : 0;
	update->fds_plus_one[1] = hold(path, 0);
	if (stat(path, &update->status) != 0)
		update->status = (struct stat){0};
	return NULL;
}

void mp_update_deinit(struct mp_update *update)
{
	if (update->fds_plus_one[0])
		unlink(update->stand_in);
	for (size_t i = 0; i < MP_COUNT(update->fds_plus_one); i++)
		if (update->fds_plus_one[i])
			close(update->fds_plus_one[i] - 1);
	free(update->stand_in);
	*update = (struct mp_update){0};
}

static struct mp_error *check_update(const struct mp_update *update)
{
	const struct stat *old = &update->status;
	struct stat now;
	if (stat(update->path, &now) != 0 ||
		(mp_same_file(old, &now) && old->st_size == now.st_size && old->st_mtim.tv_sec == now.st_mtim.tv_sec &&
		 old->st_mtim.tv_nsec == now.st_mtim.tv_nsec))
		return NULL;
	return mp_fail_as(
		MP_SYSTEM_FAILURE, MP_FILE(update->path),
		"another job wrote this file after it was read, and its work would be lost; run this command again");
}

static void remove_if_abandoned(const char *name)
{
	int fd = open(name, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return;
	if (lock(fd, F_OFD_SETLK) && mp_is_name_of(name, fd))
		unlink(name);
	close(fd);
}

// Names the new file, or creates it under that name if there is none yet. Returns an errno value, or 0.
static int take_name(struct mp_replacement *replacement, const char *name, mode_t mode)
{
	if (replacement->fd >= 0) {
		char self[32];
		snprintf(self, sizeof(self), "/proc/self/fd/%d", replacement->fd);
		lock(replacement->fd, F_OFD_SETLK);
		return linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
	}
	int fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (fd < 0)
		return errno;
	// Before it was locked, another writer may have taken it for abandoned.
	lock(fd, F_OFD_SETLKW);
	if (!mp_is_name_of(name, fd)) {
		close(fd);
		return EEXIST;
	}
	replacement->fd = fd;
	return 0;
}

// mkstemp cannot serve: the next writer could not find its names, and it ignores the umask.
static int take_hidden_name(struct mp_replacement *replacement, mode_t mode)
{
	struct mp_str base = mp_base_name(mp_str(replacement->target));
	int failure = EEXIST;
	for (int attempt = 0; attempt < NAME_ATTEMPTS && failure == EEXIST; attempt++) {
		char *name;
		if (asprintf(&name, "%s/.%.*s.mpconv-%d", replacement->directory, MP_SHOW(base), attempt) < 0)
			return ENOMEM;
		remove_if_abandoned(name);
		failure = take_name(replacement, name, mode);
		if (failure)
			free(name);
		else
			replacement->temporary = name;
	}
	return failure;
}

// Failures are no errors: some file systems have no owners or modes, and only root may give a file away.
static void copy_permissions(const struct mp_replacement *replacement, const struct stat *old)
{
	int fd = replacement->fd;
	char list[LONGEST_ACCESS_LIST];
	bool has_group = fchown(fd, old->st_uid, old->st_gid) == 0 || fchown(fd, (uid_t)-1, old->st_gid) == 0;
	ssize_t size = getxattr(replacement->target, ACCESS_LIST, list, sizeof(list));
	if (size > 0 && has_group)
		fsetxattr(fd, ACCESS_LIST, list, (size_t)size, 0);
	else
		fremovexattr(fd, ACCESS_LIST);
	// Another group than the old one gets no more than everybody had.
	mode_t mode = old->st_mode & 0777;
	fchmod(fd, has_group ? mode : (mode & 0707) | (mode & 07) << 3);
}

// A file that is mounted by itself, as into a container, often lies in a directory that is not ours.
static bool is_mounted(const struct mp_replacement *replacement, const struct stat *old)
{
	struct stat directory;
	return stat(replacement->directory, &directory) == 0 && directory.st_dev != old->st_dev;
}

struct mp_error *mp_replacement_begin(struct mp_replacement *replacement, const char *path, char *target)
{
	size_t length = strlen(target) - mp_base_name(mp_str(target)).size;
	*replacement = (struct mp_replacement){path, target, length ? strndup(target, length) : strdup("."), .fd = -1};
	if (!replacement->directory)
		return mp_out_of_memory();
	struct stat old;
	bool exists = stat(target, &old) == 0;
	// A rename would not mind that the file is write-protected.
	if (exists ? access(target, W_OK) != 0 && errno != ETXTBSY : errno != ENOENT)
		return mp_fail_errno(path, "write", errno);

	mode_t mode = exists ? 0600 : 0666;
	if (access("/proc/self/fd", X_OK) == 0)
		replacement->fd = open(replacement->directory, O_RDWR | O_TMPFILE | O_CLOEXEC, mode);
	int failure = replacement->fd < 0 ? take_hidden_name(replacement, mode) : 0;
	if (exists && (failure == EACCES || failure == EROFS) && is_mounted(replacement, &old)) {
		replacement->is_in_memory = true;
		replacement->fd = memfd_create("mpconv", MFD_CLOEXEC);
		failure = errno;
	}
	if (replacement->fd < 0)
		return mp_fail_errno(path, "create a file in its directory", failure);
	if (exists)
		copy_permissions(replacement, &old);
	return NULL;
}

static bool is_synced(int fd)
{
	return fsync(fd) == 0 || errno == EINVAL || errno == ENOTSUP;
}

// Linux renames nothing onto a mount point. Room is made first, so that a full disk leaves the old contents.
static struct mp_error *copy_in_place(const struct mp_replacement *replacement)
{
	off_t size = lseek(replacement->fd, 0, SEEK_END), copied = 0;
	int fd = open(replacement->target, O_WRONLY | O_CLOEXEC);
	bool is_well =
		fd >= 0 && (fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, size) == 0 || (errno != ENOSPC && errno != EDQUOT));
	while (is_well && copied < size)
		is_well = sendfile(fd, replacement->fd, &copied, (size_t)(size - copied)) > 0;
	is_well = is_well && ftruncate(fd, size) == 0 && is_synced(fd);
	int failure = errno;
	if (fd >= 0)
		close(fd);
	return is_well ? NULL : mp_fail_errno(replacement->path, "write", failure);
}

struct mp_error *mp_replacement_commit(struct mp_replacement *replacement, const struct mp_update *update)
{
	if (!is_synced(replacement->fd))
		return mp_fail_errno(replacement->path, "write", errno);
	if (update)
		MP_TRY(check_update(update));
	if (replacement->is_in_memory)
		return copy_in_place(replacement);
	int failure = replacement->temporary ? 0 : take_hidden_name(replacement, 0);
	// Where locks do not reach other hosts, a writer there may have taken the name.
	if (!failure && !mp_is_name_of(replacement->temporary, replacement->fd))
		failure = ESTALE;
	if (!failure && rename(replacement->temporary, replacement->target) != 0)
		failure = errno;
	if (failure == EBUSY)
		return copy_in_place(replacement);
	if (failure)
		return mp_fail_errno(replacement->path, "put the new file in place", failure);
	// The new name must last too, since the user may now delete the inputs.
	int directory = open(replacement->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (directory >= 0) {
		fsync(directory);
		close(directory);
	}
	return NULL;
}

void mp_replacement_deinit(struct mp_replacement *replacement)
{
	if (replacement->temporary && mp_is_name_of(replacement->temporary, replacement->fd))
		unlink(replacement->temporary);
	if (replacement->path && replacement->fd >= 0)
		close(replacement->fd);
	free(replacement->temporary);
	free(replacement->directory);
	free(replacement->target);
	*replacement = (struct mp_replacement){0};
}
