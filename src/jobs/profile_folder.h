// The directory that `profgen --all-binaries` fills, and the names of the files in it.
#ifndef MP_JOBS_PROFILE_FOLDER_H
#define MP_JOBS_PROFILE_FOLDER_H

#include "base/strings.h"
#include "formats/registry.h"
#include "profgen/roster.h"

struct mp_profile_folder {
	const char *path;
	bool is_new;
	struct mp_strings outputs;
};

/** Makes the directory if it is missing, and refuses one that could not be written. */
MP_MUST_USE struct mp_error *mp_profile_folder_open(struct mp_profile_folder *folder, const char *path);
/** Sets the output of each candidate that has not failed, to a path that no other has. */
MP_MUST_USE struct mp_error *mp_name_profiles(struct mp_profile_folder *folder, const mp_candidates *candidates,
											  enum mp_format format);
/** Removes a directory that it made and that has stayed empty. */
void mp_profile_folder_deinit(struct mp_profile_folder *folder);

#endif
