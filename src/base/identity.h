// Whether two names or descriptors stand for one file.
#ifndef MP_BASE_IDENTITY_H
#define MP_BASE_IDENTITY_H

#include <stdbool.h>
#include <sys/stat.h>

static inline bool mp_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static inline bool mp_is_name_of(const char *name, int fd)
{
	struct stat named, opened;
	return stat(name, &named) == 0 && fstat(fd, &opened) == 0 && mp_same_file(&named, &opened);
}

#endif
