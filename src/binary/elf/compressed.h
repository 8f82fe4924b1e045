// Sections that the linker or a packager compressed with zlib or zstd.
#ifndef MP_BINARY_ELF_COMPRESSED_H
#define MP_BINARY_ELF_COMPRESSED_H

#include "binary/elf/image.h"

/** Gives every section with one of those names its plain bytes. Threads start on them in the order of the names. */
MP_MUST_USE struct mp_error *mp_inflate_sections(struct mp_image *image, const char *const *names, size_t count,
												 unsigned threads);

#endif
