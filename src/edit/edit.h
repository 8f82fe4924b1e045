// The changes that a person asks for in a profile.
#ifndef MP_EDIT_EDIT_H
#define MP_EDIT_EDIT_H

#include "model/profile.h"

enum mp_edit_action { MP_MAKE_COLD, MP_MAKE_NOT_COLD, MP_DROP, MP_KEEP, MP_EDIT_ACTIONS };

/** All zeros changes no context, and derives a heap profile's copies and call sites anew, as any edit does. */
struct mp_edit {
	struct {
		const char *const *items; // as for mp_select
		size_t count;
	} selections[MP_EDIT_ACTIONS];
	bool trims;
	const struct mp_thresholds *thresholds; // NULL for clang's defaults
};

/** `log` gets a note of what changed. After a failure the profile can only be released. */
MP_MUST_USE struct mp_error *mp_edit_profile(struct mp_profile *profile, const struct mp_edit *edit,
											 struct mp_log *log);

#endif
