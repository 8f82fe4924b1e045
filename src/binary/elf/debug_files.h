// The search for a stripped binary's debug file: by build id in the debug directories, then by .gnu_debuglink.
#ifndef MP_BINARY_ELF_DEBUG_FILES_H
#define MP_BINARY_ELF_DEBUG_FILES_H

#include "binary/elf/image.h"

struct mp_debug_search {
	const char *const *debug_dirs;
	size_t debug_dir_count;
	struct mp_image *found;  // stays empty if there is none
	struct mp_buffer *tried; // receives the paths, and why a file that is there would not do
};

MP_MUST_USE struct mp_error *mp_find_debug_file(const struct mp_image *stripped, const struct mp_debug_search *search);

#endif
