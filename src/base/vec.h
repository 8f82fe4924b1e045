// The one growable array. All zeros is an empty one. The macros evaluate `vec` more than once.
#ifndef MP_BASE_VEC_H
#define MP_BASE_VEC_H

#include "base/error.h"

#include <stdlib.h>

#define MP_VEC(type) \
	struct { \
		type *items; \
		size_t count, capacity; \
	}

typedef MP_VEC(uint32_t) mp_u32_vec;
typedef MP_VEC(uint64_t) mp_u64_vec;

/** Put before a local vector or a local pointer from malloc, to free it on every return. */
#define MP_AUTO_FREE __attribute__((cleanup(mp_free_pointee)))

/** Makes room for `total` items in all. */
#define MP_RESERVE(vec, total) mp_vec_reserve(&(vec)->items, &(vec)->capacity, (total), sizeof(*(vec)->items))
/** Sets the count; new items are zero. */
#define MP_RESIZE(vec, total) \
	mp_vec_resize(&(vec)->items, &(vec)->count, &(vec)->capacity, (total), sizeof(*(vec)->items))
/** Appends one item, which may be a compound literal. */
#define MP_PUSH(vec, ...) \
	__extension__({ \
		__typeof__(*(vec)->items) pushed_ = (__VA_ARGS__); \
		struct mp_error *full_ = MP_RESERVE(vec, (vec)->count + 1); \
		if (!full_) \
			(vec)->items[(vec)->count++] = pushed_; \
		full_; \
	})
/** Appends `added` items that lie outside the vector. */
#define MP_APPEND(vec, source, added) \
	mp_vec_append(&(vec)->items, &(vec)->count, &(vec)->capacity, (source), (added), sizeof(*(vec)->items))
#define MP_VEC_FREE(vec) (free((void *)(vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)
/** Loops with `item` pointing at each item in turn. The vector must not grow meanwhile. */
#define MP_EACH(item, vec) \
	for (__typeof__(*(vec)->items) *item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)
#define MP_SORT(vec, compare) mp_sort((void *)(vec)->items, (vec)->count, sizeof(*(vec)->items), (compare))
/** Sorts with a comparison that takes `context` as its third argument. */
#define MP_SORT_WITH(vec, compare, context) \
	mp_sort_with((void *)(vec)->items, (vec)->count, sizeof(*(vec)->items), (compare), (context))

/** Binary search: how many items `is_before` holds for, which must all come first. It reads each as `*item`. */
#define MP_COUNT_LEADING(item, vec, is_before) \
	__extension__({ \
		size_t low_ = 0, high_ = (vec)->count; \
		while (low_ < high_) { \
			size_t middle_ = low_ + (high_ - low_) / 2; \
			const __typeof__(*(vec)->items) *item = &(vec)->items[middle_]; \
			if (is_before) \
				low_ = middle_ + 1; \
			else \
				high_ = middle_; \
		} \
		low_; \
	})

/** Points `*pointer` at `count` zeroed items. */
#define MP_ALLOCATE(pointer, count) \
	((*(pointer) = (__typeof__(*(pointer)))calloc(MP_MAX((size_t)(count), 1), sizeof(**(pointer)))) \
		 ? NULL \
		 : mp_out_of_memory())

void mp_free_pointee(void *address_of_pointer);
MP_MUST_USE struct mp_error *mp_vec_grow(void *address_of_items, size_t *capacity, size_t total, size_t item_size);
MP_MUST_USE struct mp_error *mp_vec_resize(void *address_of_items, size_t *count, size_t *capacity, size_t total,
										   size_t item_size);
MP_MUST_USE struct mp_error *mp_vec_append(void *address_of_items, size_t *count, size_t *capacity, const void *source,
										   size_t added, size_t item_size);

MP_MUST_USE static inline struct mp_error *mp_vec_reserve(void *address_of_items, size_t *capacity, size_t total,
														  size_t item_size)
{
	return MP_UNLIKELY(total > *capacity) ? mp_vec_grow(address_of_items, capacity, total, item_size) : NULL;
}

/** Not stable: where the order shows in output, give `compare` a total order. */
void mp_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));
void mp_sort_with(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *, void *),
				  const void *context);
int mp_compare_u64(const void *a, const void *b);

#endif
