// What a function's name says of whether it allocates.
#ifndef MP_MATCH_ALLOCATORS_H
#define MP_MATCH_ALLOCATORS_H

#include "base/str.h"

enum mp_allocator {
	MP_MAY_ALLOCATE,
	MP_NEVER_ALLOCATES,
	MP_OTHER_ALLOCATOR, // malloc and its like, or a function of the C++ library
	MP_OPERATOR_NEW,    // the only kind that clang gives hints to
};

enum mp_allocator mp_allocator_named(struct mp_str symbol);

#endif
