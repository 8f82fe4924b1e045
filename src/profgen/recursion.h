// Shortening a calling context: first the immediate repeats go, then the outermost frames.
#ifndef MP_PROFGEN_RECURSION_H
#define MP_PROFGEN_RECURSION_H

#include "base/compiler.h"

/**
 * Shortens in place a list of ids, outermost first and without the leaf, and returns its new length. Repeats of up to
 * `max_width` frames are removed, and then the last `max_depth` frames kept; -1 means no limit.
 */
size_t mp_shorten_context(uint32_t *frames, size_t depth, int64_t max_width, int64_t max_depth);

#endif
