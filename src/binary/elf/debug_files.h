// Where the files with a binary's debug information are looked for. docs/binaries.md lists the places.
#ifndef MP_BINARY_ELF_DEBUG_FILES_H
#define MP_BINARY_ELF_DEBUG_FILES_H

#include "binary/elf/file_search.h"

struct mp_debug_places {
	const char *binary;  // the file with the code
	const char *package; // a .dwp file that the user named; or NULL
	const char *const *debug_dirs;
	size_t debug_dir_count;
};

// `found` stays empty if there is none. `debug` is the file with the DWARF, which may be the binary.

/** A stripped binary's debug file. `tried` receives the paths. */
MP_MUST_USE struct mp_error *mp_find_debug_file(const struct mp_image *stripped, const struct mp_debug_places *places,
												struct mp_image *found, struct mp_buffer *tried);
/** The file that dwz made. It is an error if `debug` names one and it is not there. */
MP_MUST_USE struct mp_error *mp_find_supplement(struct mp_image *debug, const struct mp_debug_places *places,
												struct mp_image *found);
/** `tried` receives the paths, unless the user named the package. */
MP_MUST_USE struct mp_error *mp_find_package(const struct mp_image *debug, const struct mp_debug_places *places,
											 struct mp_image *found, struct mp_buffer *tried);
/** The compiler ran in `directory`, and called the file `name`. */
MP_MUST_USE struct mp_error *mp_find_dwo(struct mp_file_search *search, const struct mp_image *debug,
										 const struct mp_debug_places *places, const char *directory, const char *name);

#endif
