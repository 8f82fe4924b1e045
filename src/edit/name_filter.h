// Keeps or drops the top-level nodes of a sample profile by regular expressions on their headings, which are names or
// call paths as text has them: "main:3 @ work".
#ifndef MP_EDIT_NAME_FILTER_H
#define MP_EDIT_NAME_FILTER_H

#include "model/profile.h"

#include <regex.h>

/** All zeros is no pattern. */
struct mp_name_pattern {
	const char *option, *text;
	uint64_t guid; // of the text, which may be a whole name
	bool is_compiled;
	regex_t expression;
};

struct mp_name_filter {
	struct mp_name_pattern wanted, unwanted; // the second outweighs the first
};

/** `text` is a POSIX extended expression, or NULL or empty for none. Both strings must outlive the pattern. */
MP_MUST_USE struct mp_error *mp_compile_name_pattern(struct mp_name_pattern *pattern, const char *option,
													 const char *text);
/** Dropped functions leave the list of symbols too. */
MP_MUST_USE struct mp_error *mp_filter_by_name(struct mp_profile *profile, const struct mp_name_filter *filter,
											   struct mp_log *log);
void mp_name_filter_deinit(struct mp_name_filter *filter);

#endif
