// A map from a source location and a function to a count or a link. The lists of a sample profile are all of this type.
#ifndef MP_MODEL_SAMPLE_TABLE_H
#define MP_MODEL_SAMPLE_TABLE_H

#include "base/arena.h"
#include "model/stacks.h"

struct mp_sample_location {
	uint32_t offset; // from the function's first line; or a probe index
	uint32_t discriminator;
};

/** The frames of sample profiles share the pool of heap frames. These two are the only way in and out. */
static inline struct mp_frame mp_sample_frame(uint64_t function, struct mp_sample_location at)
{
	return (struct mp_frame){function, at.offset, at.discriminator};
}

static inline struct mp_sample_location mp_frame_location(const struct mp_frame *frame)
{
	return (struct mp_sample_location){frame->line_offset, frame->column};
}

struct mp_sample_entry {
	struct mp_sample_location at;
	uint64_t function; // a GUID; 0 where the location alone is the key
	union {
		uint64_t count;
		struct mp_sample_node *inlinee;
		void *link; // for tables outside the model
	};
};

/** Walk it with MP_EACH, and rely on no order. Entries are kept sorted while that is cheap; a large table that is
 * filled out of order gets a hash index for the rest. */
struct mp_sample_table {
	struct mp_sample_entry *items;
	uint32_t count;
	uint32_t capacity : 30;
	uint32_t is_pooled : 1; // its items are a pool's, and are not freed
	uint32_t has_tail : 1;  // of entries that are not sorted
};

enum { MP_LARGEST_POOLED_TABLE = 64 };

/** Memory for small tables, which is quicker to get than malloc's. It must outlive them, and serves one thread. */
struct mp_table_pool {
	struct mp_arena arena;
	struct mp_sample_entry *outgrown[MP_LARGEST_POOLED_TABLE + 1]; // by capacity; each links to the next
};

/** Finds the entry, or adds it with a value of zero. The pointer is valid until the table next changes. `pool`
 * may be NULL, and need not be the same each time. */
MP_MUST_USE struct mp_error *mp_sample_touch_in(struct mp_table_pool *pool, struct mp_sample_table *table,
												struct mp_sample_location at, uint64_t function,
												struct mp_sample_entry **entry);
/** NULL if there is none. */
struct mp_sample_entry *mp_sample_find(const struct mp_sample_table *table, struct mp_sample_location at,
									   uint64_t function);
MP_MUST_USE struct mp_error *mp_sample_table_reserve(struct mp_table_pool *pool, struct mp_sample_table *table,
													 size_t total);
/** Puts the entries in order of location and then GUID. */
void mp_sample_table_sort(struct mp_sample_table *table);
/** Removes the entries for which `is_unwanted` holds. */
void mp_sample_table_remove_if(struct mp_sample_table *table,
							   bool (*is_unwanted)(const struct mp_sample_entry *entry, const void *context),
							   const void *context);
void mp_sample_table_deinit(struct mp_sample_table *table);

MP_MUST_USE static inline struct mp_error *mp_sample_touch(struct mp_sample_table *table, struct mp_sample_location at,
														   uint64_t function, struct mp_sample_entry **entry)
{
	return mp_sample_touch_in(NULL, table, at, function, entry);
}

/** One number that sorts as the location does: by offset, then by discriminator. */
static inline uint64_t mp_location_key(struct mp_sample_location at)
{
	return (uint64_t)at.offset << 32 | at.discriminator;
}

static inline bool mp_same_location(struct mp_sample_location a, struct mp_sample_location b)
{
	return mp_location_key(a) == mp_location_key(b);
}

#endif
