// LLVM's indexed profile (.profdata): the container, its MemProf section and our annex. README.md has the layout.
#ifndef MP_FORMATS_INDEXED_H
#define MP_FORMATS_INDEXED_H

#include "base/input.h"
#include "formats/indexed/target.h"

bool mp_indexed_recognise(struct mp_str start);
MP_MUST_USE struct mp_error *mp_indexed_read(struct mp_profile *profile, struct mp_input *input, struct mp_log *log);
MP_MUST_USE struct mp_error *mp_indexed_write(struct mp_buffer *out, const struct mp_profile *profile,
											  const struct mp_indexed_options *options, struct mp_log *log);
/** The carried PGO counters without the file's header, whose offsets depend on the other sections. */
struct mp_str mp_pgo_counter_contents(const struct mp_pgo *pgo);

#endif
