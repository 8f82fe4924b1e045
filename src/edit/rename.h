// Gives the functions of a sample profile the new names that a person has listed.
#ifndef MP_EDIT_RENAME_H
#define MP_EDIT_RENAME_H

#include "edit/name_lists.h"
#include "model/profile.h"

/** Each function is renamed once, wherever it is mentioned, so two can swap their names. */
MP_MUST_USE struct mp_error *mp_rename_functions(struct mp_profile *profile, const struct mp_renaming *renaming,
												 struct mp_log *log);

#endif
