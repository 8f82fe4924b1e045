// The files of names that people give beside a sample profile: a list of symbols, and a list of old and new names.
// Blank lines and those that start with # are passed over.
#ifndef MP_EDIT_NAME_LISTS_H
#define MP_EDIT_NAME_LISTS_H

#include "model/names.h"

struct mp_renaming {
	const char *path;
	struct mp_names names;
	struct mp_keys old;
	mp_u64_vec new; // beside `old`
};

/** Adds a symbol for each line. */
MP_MUST_USE struct mp_error *mp_parse_symbol_list(struct mp_strings *symbols, const char *path, struct mp_str text);
/** Each line is "OLD NEW". `path` must outlive the renaming. */
MP_MUST_USE struct mp_error *mp_parse_renaming(struct mp_renaming *renaming, const char *path, struct mp_str text);
void mp_renaming_deinit(struct mp_renaming *renaming);

#endif
