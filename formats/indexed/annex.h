// Our addition after LLVM's last section: names, modules, the account and a checksum. README.md has the layout.
#ifndef MP_FORMATS_INDEXED_ANNEX_H
#define MP_FORMATS_INDEXED_ANNEX_H

#include "base/cursor.h"
#include "base/log.h"
#include "model/profile.h"

/** Comes before all other reading, so that damage is called damage and not something that follows from it. */
MP_MUST_USE struct mp_error *mp_check_annex_checksum(const struct mp_cursor *file, struct mp_log *log,
													 bool *has_checksum);
/** `file` stands at the end of LLVM's last section. */
MP_MUST_USE struct mp_error *mp_read_annex(struct mp_profile *profile, struct mp_cursor *file, struct mp_log *log);
/** All but its checksum, so that it can be made beside the rest of the file. */
MP_MUST_USE struct mp_error *mp_make_annex(struct mp_buffer *annex, const struct mp_profile *profile,
										   const struct mp_stack_usage *usage);
/** `file` holds all that comes before. */
MP_MUST_USE struct mp_error *mp_append_annex(struct mp_buffer *file, struct mp_str annex);

#endif
