// The MemProf section, V0 to V4.
#ifndef MP_FORMATS_INDEXED_SECTION_H
#define MP_FORMATS_INDEXED_SECTION_H

#include "base/cursor.h"
#include "formats/indexed/target.h"

/** `file` stands at the section, and is left at its end. */
MP_MUST_USE struct mp_error *mp_read_memprof_section(struct mp_profile *profile, struct mp_cursor *file,
													 struct mp_log *log);
/** `out` holds the file from its start. */
MP_MUST_USE struct mp_error *mp_write_memprof_section(struct mp_buffer *out, const struct mp_profile *profile,
													  const struct mp_stack_usage *usage,
													  const struct mp_indexed_target *target,
													  const struct mp_indexed_options *options);

#endif
