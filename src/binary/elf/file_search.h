// Tries one path after another for a file of debug information, and keeps a list of them for the message.
#ifndef MP_BINARY_ELF_FILE_SEARCH_H
#define MP_BINARY_ELF_FILE_SEARCH_H

#include "base/strings.h"
#include "binary/elf/image.h"

/** Sets `*objection`, such as "of another build", unless this is the right file. An error ends the search. */
typedef struct mp_error *mp_file_judge(void *context, struct mp_image *file, const char **objection);

struct mp_file_search {
	struct mp_image *found; // stays empty if there is none
	mp_file_judge *judge;
	void *context;
	bool takes_objects; // files that are not linked

	struct mp_buffer tried; // the paths, and why a file that is there would not do
	struct mp_strings paths;
};

/** Does nothing once the file is found. */
MP_MUST_USE MP_PRINTF(2, 3) struct mp_error *mp_try_file(struct mp_file_search *search, const char *format, ...);
void mp_file_search_deinit(struct mp_file_search *search);

#endif
