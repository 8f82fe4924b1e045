#include "base/arena.h"

#include <stdlib.h>
#include <sys/mman.h>

// A huge page costs a fraction of the faults of small ones, but all of it is resident at once. So an arena takes them
// only when it is large already.
enum { FIRST_BLOCK = 4 << 10, LARGEST_SMALL_BLOCK = 256 << 10, HUGE_PAGE = 2 << 20 };

struct mp_arena_block {
	struct mp_arena_block *next;
};

static void *allocate_huge(size_t size)
{
	void *block;
	if (posix_memalign(&block, HUGE_PAGE, size) != 0)
		return NULL;
	madvise(block, size, MADV_HUGEPAGE);
	return block;
}

struct mp_error *mp_arena_grow(struct mp_arena *arena, size_t size)
{
	bool is_large = arena->total_bytes >= HUGE_PAGE;
	size_t usual = is_large ? HUGE_PAGE : MP_MIN(arena->total_bytes + FIRST_BLOCK, LARGEST_SMALL_BLOCK);
	size = MP_MAX(size + sizeof(struct mp_arena_block), usual);
	struct mp_arena_block *block = is_large ? allocate_huge(size) : malloc(size);
	if (!block)
		return mp_out_of_memory();
	block->next = arena->blocks;
	*arena = (struct mp_arena){block, (char *)(block + 1), size - sizeof(*block), arena->total_bytes + size};
	return NULL;
}

void mp_arena_adopt(struct mp_arena *arena, struct mp_arena *other)
{
	if (other->free_bytes > arena->free_bytes)
		MP_SWAP(*arena, *other);
	struct mp_arena_block **end = &other->blocks;
	while (*end)
		end = &(*end)->next;
	*end = arena->blocks;
	arena->blocks = other->blocks;
	arena->total_bytes += other->total_bytes;
	*other = (struct mp_arena){0};
}

void mp_arena_deinit(struct mp_arena *arena)
{
	for (struct mp_arena_block *block = arena->blocks, *next; block; block = next) {
		next = block->next;
		free(block);
	}
	*arena = (struct mp_arena){0};
}
