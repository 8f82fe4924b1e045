// Paths as a CI service wants them: relative to the top of the repository.
#ifndef MP_BASE_REPOSITORY_H
#define MP_BASE_REPOSITORY_H

#include "base/file_tree.h"
#include "base/paths.h"

/** Its files are listed when a source first has to be searched for. */
struct mp_repository {
	char *top; // with no links; NULL if not even the current directory has a name
	bool is_listed;
	struct mp_file_tree files;
	struct mp_strings paths;     // that have been handed out
	struct mp_strings sought;    // each function's file, line and name, since its contexts may be millions
	MP_VEC(struct mp_str) found; // beside those
};

/** A NULL `directory` is the nearest one with a .git from the current one upwards, or else the current one. */
MP_MUST_USE struct mp_error *mp_repository_open(struct mp_repository *repository, const char *directory);
void mp_repository_deinit(struct mp_repository *repository);

// The results end in a NUL, and live as long as the repository.
/** For a file that the user has named. One that lies outside keeps its path. */
MP_MUST_USE struct mp_error *mp_find_named_file(struct mp_repository *repository, const char *path,
												struct mp_str *relative);
/** For a file that debug information names. The result is empty if there is no telling. */
MP_MUST_USE struct mp_error *mp_find_source_file(struct mp_repository *repository, const struct mp_source_place *place,
												 struct mp_str *relative);

#endif
