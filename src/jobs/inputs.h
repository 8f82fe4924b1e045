// The list of files that a job reads. A directory stands for the profiles in it.
#ifndef MP_JOBS_INPUTS_H
#define MP_JOBS_INPUTS_H

#include "base/log.h"
#include "base/strings.h"

struct mp_input_file {
	const char *path;
	uint64_t weight;
	bool is_from_directory;
};

struct mp_inputs {
	MP_VEC(struct mp_input_file) files;
	struct mp_strings paths;
};

/** Adds a file, or the profiles below a directory in order of name. Other files there are named in a note. */
MP_MUST_USE struct mp_error *mp_inputs_add(struct mp_inputs *inputs, struct mp_str path, uint64_t weight,
										   struct mp_log *log);
/** Takes "WEIGHT,PATH". An error has no place. */
MP_MUST_USE struct mp_error *mp_inputs_add_weighted(struct mp_inputs *inputs, struct mp_str text, struct mp_log *log);
/** Each line of the list is a path, "WEIGHT,PATH", a comment after #, or blank. */
MP_MUST_USE struct mp_error *mp_inputs_add_listed(struct mp_inputs *inputs, const char *list, struct mp_log *log);
void mp_inputs_deinit(struct mp_inputs *inputs);

#endif
