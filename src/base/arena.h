// Memory for very many small things that are released together.
#ifndef MP_BASE_ARENA_H
#define MP_BASE_ARENA_H

#include "base/error.h"

/** Serves one thread at a time. */
struct mp_arena {
	struct mp_arena_block *blocks;
	char *free_space;
	size_t free_bytes, total_bytes;
};

MP_MUST_USE struct mp_error *mp_arena_grow(struct mp_arena *arena, size_t size);
/** Takes over what `other` handed out, and leaves it empty. */
void mp_arena_adopt(struct mp_arena *arena, struct mp_arena *other);
void mp_arena_deinit(struct mp_arena *arena);

/** Points `*pointer` at `count` items that are not initialised. Their type is aligned as a pointer is. */
#define MP_ARENA_TAKE(arena, pointer, count) \
	__extension__({ \
		size_t bytes_ = (count) * sizeof(**(pointer)); \
		struct mp_error *full_ = MP_UNLIKELY(bytes_ > (arena)->free_bytes) ? mp_arena_grow((arena), bytes_) : NULL; \
		if (!full_) { \
			*(pointer) = (void *)(arena)->free_space; \
			(arena)->free_space += bytes_; \
			(arena)->free_bytes -= bytes_; \
		} \
		full_; \
	})

#endif
