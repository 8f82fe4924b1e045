#include "model/sample/table.h"

#include <string.h>

// Moving more entries than this for each insertion would make a reversed input quadratic.
enum { LONGEST_MOVE = 256, GREATEST_CAPACITY = (1 << 30) - 1 };

// There are millions of tables and few have one, so it hangs on an extra entry past the capacity.
struct tail {
	uint32_t start; // the entries before it are sorted
	struct mp_index index;
};

static struct tail *tail_of(const struct mp_sample_table *table)
{
	return table->has_tail ? table->items[table->capacity].link : NULL;
}

static bool precedes(const struct mp_sample_entry *entry, uint64_t location, uint64_t function)
{
	uint64_t own = mp_location_key(entry->at);
	return own < location || (own == location && entry->function < function);
}

static bool matches(const struct mp_sample_entry *entry, uint64_t location, uint64_t function)
{
	return mp_location_key(entry->at) == location && entry->function == function;
}

static int compare_entries(const void *left, const void *right)
{
	const struct mp_sample_entry *a = left, *b = right;
	return precedes(b, mp_location_key(a->at), a->function) - precedes(a, mp_location_key(b->at), b->function);
}

// Also tells where a missing entry belongs among the sorted ones.
static inline struct mp_sample_entry *search(const struct mp_sample_table *table, uint64_t location, uint64_t function,
											 uint32_t *position)
{
	const struct tail *tail = tail_of(table);
	uint32_t sorted = tail ? tail->start : table->count;
	// The indexes of probes follow one another, so an entry is mostly where its offset says.
	*position = sorted ? (uint32_t)(location >> 32) - table->items[0].at.offset : 0;
	if (*position < sorted && matches(&table->items[*position], location, function))
		return &table->items[*position];
	uint32_t low = sorted && precedes(&table->items[sorted - 1], location, function) ? sorted : 0;
	for (uint32_t high = sorted; low < high;) {
		uint32_t middle = low + (high - low) / 2;
		if (precedes(&table->items[middle], location, function))
			low = middle + 1;
		else
			high = middle;
	}
	*position = low;
	if (low < sorted && matches(&table->items[low], location, function))
		return &table->items[low];
	if (!tail)
		return NULL;
	for (struct mp_probe probe = mp_probe(mp_hash_pair(location, function)); mp_index_next(&tail->index, &probe);)
		if (matches(&table->items[probe.id], location, function))
			return &table->items[probe.id];
	return NULL;
}

struct mp_sample_entry *mp_sample_find(const struct mp_sample_table *table, struct mp_sample_location at,
									   uint64_t function)
{
	uint32_t position;
	return search(table, mp_location_key(at), function, &position);
}

static struct mp_error *take_entries(struct mp_table_pool *pool, size_t count, struct mp_sample_entry **items)
{
	if (!pool || count > MP_LARGEST_POOLED_TABLE) {
		*items = reallocarray(NULL, count + (count > LONGEST_MOVE), sizeof(**items));
		return *items ? NULL : mp_out_of_memory();
	}
	*items = pool->outgrown[count];
	if (!*items)
		return MP_ARENA_TAKE(&pool->arena, items, count);
	pool->outgrown[count] = (*items)->link;
	return NULL;
}

// For a table that is empty or pooled, and so has no tail.
static struct mp_error *move_entries(struct mp_table_pool *pool, struct mp_sample_table *table, size_t capacity)
{
	struct mp_sample_entry *items;
	MP_TRY(take_entries(pool, capacity, &items));
	for (size_t i = 0; i < table->count; i++)
		items[i] = table->items[i];
	if (pool && table->items) {
		table->items->link = pool->outgrown[table->capacity];
		pool->outgrown[table->capacity] = table->items;
	}
	*table = (struct mp_sample_table){items, table->count, capacity & GREATEST_CAPACITY,
									  .is_pooled = pool && capacity <= MP_LARGEST_POOLED_TABLE};
	return NULL;
}

struct mp_error *mp_sample_table_reserve(struct mp_table_pool *pool, struct mp_sample_table *table, size_t total)
{
	if (total <= table->capacity)
		return NULL;
	// Not a vector, whose growth is too generous for tables that mostly hold one or two entries.
	if (total > GREATEST_CAPACITY)
		return mp_out_of_memory();
	if (!table->items || table->is_pooled)
		return move_entries(pool, table, total);
	struct tail *tail = tail_of(table);
	struct mp_sample_entry *items = reallocarray(table->items, total + (total > LONGEST_MOVE), sizeof(*items));
	if (!items)
		return mp_out_of_memory();
	table->items = items;
	table->capacity = total & GREATEST_CAPACITY;
	if (tail)
		items[total].link = tail;
	return NULL;
}

static struct mp_error *begin_tail(struct mp_sample_table *table)
{
	struct tail *tail;
	MP_TRY(MP_ALLOCATE(&tail, 1));
	tail->start = table->count;
	table->items[table->capacity].link = tail;
	table->has_tail = true;
	return NULL;
}

__attribute__((noinline)) static struct mp_error *find_or_insert(struct mp_table_pool *pool,
																 struct mp_sample_table *table,
																 struct mp_sample_location at, uint64_t function,
																 struct mp_sample_entry **entry)
{
	uint32_t position;
	*entry = search(table, mp_location_key(at), function, &position);
	if (*entry)
		return NULL;

	if (table->count == table->capacity)
		MP_TRY(mp_sample_table_reserve(pool, table, (size_t)table->count + table->count / 2 + 1));
	if (!table->has_tail && table->count - position > LONGEST_MOVE)
		MP_TRY(begin_tail(table));
	if (table->has_tail) {
		position = table->count;
		MP_TRY(mp_index_add(&tail_of(table)->index, mp_hash_pair(mp_location_key(at), function), position));
	}
	*entry = &table->items[position];
	if (position < table->count)
		memmove(*entry + 1, *entry, (table->count - position) * sizeof(**entry));
	**entry = (struct mp_sample_entry){.at = at, .function = function};
	table->count++;
	return NULL;
}

struct mp_error *mp_sample_touch_in(struct mp_table_pool *pool, struct mp_sample_table *table,
									struct mp_sample_location at, uint64_t function, struct mp_sample_entry **entry)
{
	// Files list their entries in order.
	bool belongs_last = !table->count || precedes(&table->items[table->count - 1], mp_location_key(at), function);
	if (!belongs_last || table->has_tail || table->count == table->capacity)
		return find_or_insert(pool, table, at, function, entry);
	*entry = &table->items[table->count++];
	**entry = (struct mp_sample_entry){.at = at, .function = function};
	return NULL;
}

static void drop_tail(struct mp_sample_table *table)
{
	struct tail *tail = tail_of(table);
	if (tail) {
		mp_index_deinit(&tail->index);
		free(tail);
		table->has_tail = false;
	}
}

void mp_sample_table_sort(struct mp_sample_table *table)
{
	if (table->has_tail) {
		MP_SORT(table, compare_entries);
		drop_tail(table);
	}
}

void mp_sample_table_remove_if(struct mp_sample_table *table,
							   bool (*is_unwanted)(const struct mp_sample_entry *entry, const void *context),
							   const void *context)
{
	uint32_t kept = 0;
	mp_sample_table_sort(table);
	MP_EACH(entry, table)
		if (!is_unwanted(entry, context))
			table->items[kept++] = *entry;
	table->count = kept;
}

void mp_sample_table_deinit(struct mp_sample_table *table)
{
	drop_tail(table);
	if (!table->is_pooled)
		free(table->items);
	*table = (struct mp_sample_table){0};
}
