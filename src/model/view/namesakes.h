// Functions of a recording that share a name, and so a GUID: those of different modules, and those that only their
// declarations tell apart, such as static functions in C. A report must not add them up.
#ifndef MP_MODEL_VIEW_NAMESAKES_H
#define MP_MODEL_VIEW_NAMESAKES_H

#include "model/view/labels.h"

/** What the frames of a recording have in place of a GUID. */
uint64_t mp_namesake_key(const struct mp_function *function);
/** Fills `guids` for each label of each list in turn. A GUID is LLVM's if the function has no namesake in any one list,
 * so that it is the same in every build. */
MP_MUST_USE struct mp_error *mp_list_namesake_guids(const struct mp_labels *const *lists, size_t count,
													mp_u64_vec *guids);
/** Gives such GUIDs to labels that were added by their keys. */
MP_MUST_USE struct mp_error *mp_settle_namesakes(struct mp_labels *labels);

#endif
