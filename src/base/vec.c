#include "base/vec.h"

#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LEAST_FOR_HUGE_PAGES = 4 << 20 };

// The pointers come in as `void *` and may point at any type, so they are copied, never cast.
static char *load_pointer(const void *address)
{
	char *pointer;
	memcpy((void *)&pointer, address, sizeof(pointer));
	return pointer;
}

void mp_free_pointee(void *address_of_pointer)
{
	free(load_pointer(address_of_pointer));
}

// Faults of small pages would take a fifth of a large job's time. The advice covers all the block's pages, since
// realloc could no longer move a mapping that had been split.
static void ask_for_huge_pages(char *block)
{
	size_t into_page = (uintptr_t)block % (size_t)getpagesize();
	madvise(block - into_page, into_page + malloc_usable_size(block), MADV_HUGEPAGE);
}

struct mp_error *mp_vec_grow(void *address_of_items, size_t *capacity, size_t total, size_t item_size)
{
	size_t grown = MP_MAX(total, *capacity * 2), bytes;
	if (__builtin_mul_overflow(grown, item_size, &bytes) || bytes > PTRDIFF_MAX)
		return mp_out_of_memory();
	void *items = realloc(load_pointer(address_of_items), bytes);
	if (!items)
		return mp_out_of_memory();
	if (bytes >= LEAST_FOR_HUGE_PAGES)
		ask_for_huge_pages(items);
	memcpy(address_of_items, (const void *)&items, sizeof(items));
	*capacity = grown;
	return NULL;
}

struct mp_error *mp_vec_resize(void *address_of_items, size_t *count, size_t *capacity, size_t total, size_t item_size)
{
	MP_TRY(mp_vec_reserve(address_of_items, capacity, total, item_size));
	if (total > *count)
		memset(load_pointer(address_of_items) + *count * item_size, 0, (total - *count) * item_size);
	*count = total;
	return NULL;
}

struct mp_error *mp_vec_append(void *address_of_items, size_t *count, size_t *capacity, const void *source,
							   size_t added, size_t item_size)
{
	if (!added)
		return NULL;
	MP_TRY(mp_vec_reserve(address_of_items, capacity, *count + added, item_size));
	memcpy(load_pointer(address_of_items) + *count * item_size, source, added * item_size);
	*count += added;
	return NULL;
}

void mp_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(items, count, item_size, compare);
}

void mp_sort_with(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *, void *),
				  const void *context)
{
	if (count > 1)
		qsort_r(items, count, item_size, compare, (void *)context);
}

int mp_compare_u64(const void *a, const void *b)
{
	return MP_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}
