// What --ignore asks for: "RULE", or "RULE:GLOB" for some files only, or several of those with commas between.
#ifndef MP_VERIFY_MUTING_H
#define MP_VERIFY_MUTING_H

#include "base/log.h"
#include "base/strings.h"

struct mp_mute {
	enum mp_rule_id rule;
	const char *glob; // NULL for every file
};

struct mp_muting {
	MP_VEC(struct mp_mute) list;
	struct mp_strings globs;
};

/** Adds one value of the option. */
MP_MUST_USE struct mp_error *mp_mute(struct mp_muting *muting, const char *text);
/** Whether the rule is muted for the file. `path` may be NULL. */
MP_MUST_USE struct mp_error *mp_is_muted(const struct mp_muting *muting, enum mp_rule_id rule, const char *path,
										 bool *is_muted);
/** Whether the glob takes in the file, by its path from the current directory or from the root. As in .gitignore, a
 * folder takes in all below it, and a name without a slash counts at any depth. */
MP_MUST_USE struct mp_error *mp_glob_covers(const char *glob, const char *path, bool *covers);
void mp_muting_deinit(struct mp_muting *muting);

#endif
