// An output file that appears whole or not at all. Pipes and devices are written to directly.
#ifndef MP_BASE_OUTPUT_H
#define MP_BASE_OUTPUT_H

#include "base/buffer.h"

struct mp_output {
	struct mp_buffer buffer; // write here
	char *final_path;
	char *temporary_path; // NULL when writing directly
	bool owns_fd;
};

/** "-" is standard output. `path` must outlive the output. */
MP_MUST_USE struct mp_error *mp_output_open(struct mp_output *output, const char *path);
bool mp_output_is_terminal(const struct mp_output *output);
/** Finishes writing and puts the file in place. */
MP_MUST_USE struct mp_error *mp_output_commit(struct mp_output *output);
/** Without a commit, this leaves an older file as it was. */
void mp_output_deinit(struct mp_output *output);

#endif
