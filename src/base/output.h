// Where an output's bytes go. A file is replaced whole or not at all. Descriptors, pipes and devices are written to
// directly.
#ifndef MP_BASE_OUTPUT_H
#define MP_BASE_OUTPUT_H

#include "base/buffer.h"
#include "base/replacement.h"

struct mp_output {
	struct mp_buffer buffer;           // write here
	struct mp_replacement replacement; // all zeros when writing directly
	const struct mp_update *update;    // may be set before the commit
	bool owns_fd;
};

/** "-" is standard output. `path` must outlive the output. */
MP_MUST_USE struct mp_error *mp_output_open(struct mp_output *output, const char *path);
/** Finishes writing and puts the file in place. */
MP_MUST_USE struct mp_error *mp_output_commit(struct mp_output *output);
/** Without a commit, this leaves an older file as it was. */
void mp_output_deinit(struct mp_output *output);

#endif
