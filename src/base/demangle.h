// C++ and Rust symbols as people read them. For display only: the result is not escaped, and depends on the build.
#ifndef MP_BASE_DEMANGLE_H
#define MP_BASE_DEMANGLE_H

#include "base/buffer.h"

enum mp_demangling { MP_WITH_PARAMETERS, MP_NAME_ONLY };

static inline bool mp_is_mangled(struct mp_str symbol)
{
	return mp_str_starts(symbol, "_Z") || mp_str_starts(symbol, "_R");
}

/** Puts the symbol as it is if it is not mangled or too long, or if the build has no demangler. `out` must be a
 * buffer in memory. Dots stand for a part with C++20 constraints that the demangler does not know. */
void mp_put_demangled(struct mp_buffer *out, struct mp_str symbol, enum mp_demangling form);
/** Puts a demangled name with "<...>" for each long list of template arguments, and "(...)" for each long list of
 * parameters. */
void mp_put_shortened(struct mp_buffer *out, struct mp_str name);

#endif
