// The files that a job reads, all checked to be there before the work begins. A directory stands for the profiles in
// it. A file that is reached twice counts once, unless the caller gives its own name twice.
#ifndef MP_JOBS_INPUTS_H
#define MP_JOBS_INPUTS_H

#include "base/log.h"
#include "base/strings.h"
#include "formats/registry.h"

#include <sys/stat.h>

struct mp_input_file {
	const char *path;
	uint64_t weight;
	dev_t device;
	ino_t inode;
	uint64_t size;
	bool is_regular; // otherwise the three above are unset
	bool is_named;   // by the caller, and not only in a list or a directory
	bool is_in_directory;
	bool is_output; // so it may never be skipped
};

struct mp_inputs {
	/** Set this first to go on past inputs that cannot be read, naming each. It is an error only if none can. */
	bool keeps_going;
	MP_VEC(struct mp_input_file) files;
	MP_VEC(const char *) lists;
	bool uses_standard_input;
	enum mp_format first_format;
	struct mp_index by_inode;
	struct mp_strings paths;
};

/** Adds a file, or the profiles below a directory in order of name. Other files there are named in a note. */
MP_MUST_USE struct mp_error *mp_inputs_add(struct mp_inputs *inputs, const char *path, struct mp_log *log);
/** Takes "WEIGHT,PATH". */
MP_MUST_USE struct mp_error *mp_inputs_add_weighted(struct mp_inputs *inputs, const char *text, struct mp_log *log);
/** Each line of the list is a path, "WEIGHT,PATH", a comment after #, or blank. `list` must outlive the inputs. */
MP_MUST_USE struct mp_error *mp_inputs_add_listed(struct mp_inputs *inputs, const char *list, struct mp_log *log);
/** Sets `first_format`, if that can be told without using the first input up. */
void mp_inputs_peek(struct mp_inputs *inputs);
void mp_inputs_deinit(struct mp_inputs *inputs);

#endif
