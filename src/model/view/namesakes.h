// Functions of a recording that share a name, and so a GUID: those of different modules, and those that only their
// declarations tell apart, such as static functions in C. A report must not add them up.
#ifndef MP_MODEL_VIEW_NAMESAKES_H
#define MP_MODEL_VIEW_NAMESAKES_H

#include "model/names.h"
#include "model/stacks.h"

/** Adds the function to `functions`. Frames have its `key` in place of a GUID until mp_settle_namesakes. */
MP_MUST_USE struct mp_error *mp_add_namesake(struct mp_names *functions, const struct mp_function *function,
											 uint64_t *key);
/** Gives the frames their GUIDs and adds those to `names`. A function with no namesake gets LLVM's GUID, so that it is
 * the same in every build. Afterwards `frames` can be read, but not added to. */
MP_MUST_USE struct mp_error *mp_settle_namesakes(const struct mp_names *functions, struct mp_stacks *frames,
												 struct mp_names *names);

#endif
