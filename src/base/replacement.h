// A new file that takes the place of a path whole or not at all, through a kill, a power cut or a second writer.
//
// It is written with no name where the file system allows, so that a kill leaves nothing. It is synced, given a hidden
// name beside the path, and renamed. Its writer holds a lock on it, so a hidden file with no lock was abandoned, and
// the next writer of that path removes it.
#ifndef MP_BASE_REPLACEMENT_H
#define MP_BASE_REPLACEMENT_H

#include "base/error.h"

#include <sys/stat.h>

/** A hold on a file that is read, changed and replaced. All zeros is none. */
struct mp_update {
	const char *path;
	struct stat status; // when the hold was taken; zeros if there was no file
	char *stand_in;     // a hidden file that bears the lock while there is no other; or NULL
	int fds_plus_one[2];
};

/** Waits until no other job is updating the file. `path` must outlive the update. */
MP_MUST_USE struct mp_error *mp_update_begin(struct mp_update *update, const char *path, bool may_be_new);
void mp_update_deinit(struct mp_update *update);

struct mp_replacement {
	const char *path; // for messages; NULL until begun
	char *target;     // with no symbolic link at its end
	char *directory;
	char *temporary; // NULL while the new file has no name
	int fd;          // write here
	bool is_in_memory;
};

/** Takes over `target`. The new file gets the owner and the permissions of an older one, as far as we may give them. */
MP_MUST_USE struct mp_error *mp_replacement_begin(struct mp_replacement *replacement, const char *path, char *target);
/** `update` may be NULL. Otherwise it is an error if someone else has changed the file since that began. */
MP_MUST_USE struct mp_error *mp_replacement_commit(struct mp_replacement *replacement, const struct mp_update *update);
/** Without a commit, this leaves an older file as it was. */
void mp_replacement_deinit(struct mp_replacement *replacement);

#endif
