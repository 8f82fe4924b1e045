// Source paths as a profile may hold them: with nothing of the person or the machine that built the program.
#ifndef MP_BASE_PATHS_H
#define MP_BASE_PATHS_H

#include "base/buffer.h"

/** How much of the path names somebody's home directory, as "/home/ann" or "../../home/ann" does; or 0. */
size_t mp_home_length(struct mp_str path);
/** Puts `path` relative to the directory of the build, if both are absolute and lie in one tree that is not the
 * system's; otherwise as it is. */
void mp_put_relative_path(struct mp_buffer *out, struct mp_str path, struct mp_str build);

#endif
