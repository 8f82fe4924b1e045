// The files below a directory.
#ifndef MP_BASE_DIRECTORY_H
#define MP_BASE_DIRECTORY_H

#include "base/error.h"

enum mp_file_choice {
	MP_VISIBLE_FILES,  // no name that starts with a dot; broken links count, and what cannot be listed is an error
	MP_READABLE_FILES, // hidden ones too, and what cannot be listed is passed over
	MP_OWN_FILES,      // as that, but no hidden name, no link and no other file system
};

typedef struct mp_error *mp_file_visitor(void *context, const char *path);

/** Visits regular files at any depth in order of name. Links are followed, unless the choice says otherwise. */
MP_MUST_USE struct mp_error *mp_each_file_below(const char *directory, enum mp_file_choice choice,
												mp_file_visitor *visit, void *context);

#endif
