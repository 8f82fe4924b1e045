// Whose code a function is. Reports name the user's own function, and pass over the libraries that it calls.
#ifndef MP_MODEL_VIEW_LIBRARIES_H
#define MP_MODEL_VIEW_LIBRARIES_H

#include "model/view/labels.h"

/** What --library gives: patterns for source paths, or for the file names of modules. */
struct mp_library_globs {
	const char *const *items;
	size_t count;
};

/** Sets the owner of each label. */
void mp_find_owners(struct mp_labels *labels, struct mp_library_globs globs);
/** Whether it has a name, and is not the standard library's. */
bool mp_is_users(const struct mp_function *function);
/** A pattern need not start at the top, so that "parse.cc" and "net/" with a star serve. */
bool mp_is_in_file(const struct mp_label *label, const char *pattern);

#endif
