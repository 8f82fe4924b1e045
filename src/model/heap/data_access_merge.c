#include "model/heap/data_access_merge.h"

#include "model/tallies.h"

static int compare_strings(const struct mp_strings *strings, uint64_t a, uint64_t b)
{
	return mp_str_compare(mp_strings_get(strings, (mp_string_id)a), mp_strings_get(strings, (mp_string_id)b));
}

static int compare_locations(const void *left, const void *right, void *strings)
{
	const struct mp_data_location *a = left, *b = right;
	return a->file != b->file ? compare_strings(strings, a->file, b->file) : MP_ORDER(a->line, b->line);
}

static void keep_distinct_locations(struct mp_data_record *record, const struct mp_strings *strings)
{
	struct mp_data_location *locations = record->locations.items;
	size_t kept = 0;
	MP_SORT_WITH(&record->locations, compare_locations, strings);
	MP_EACH(location, &record->locations)
		if (!kept || location->file != locations[kept - 1].file || location->line != locations[kept - 1].line)
			locations[kept++] = *location;
	record->locations.count = kept;
}

static struct mp_error *copy_string(struct mp_data_access *sum, const struct mp_data_access *part, uint64_t id,
									mp_string_id *copy)
{
	return mp_strings_add(&sum->strings, mp_strings_get(&part->strings, (mp_string_id)id), copy);
}

static struct mp_error *add_record(struct mp_data_access *sum, const struct mp_data_access *part,
								   const struct mp_data_record *added, uint64_t weight)
{
	mp_string_id name = 0;
	struct mp_data_record *record;
	if (!added->is_literal)
		MP_TRY(copy_string(sum, part, added->key, &name));
	MP_TRY(mp_data_record(sum, added->is_literal, added->is_literal ? added->key : name, &record));
	MP_TRY(mp_add_exactly(&record->access_count, added->access_count, weight));
	MP_EACH(location, &added->locations) {
		// Repeats are weeded out whenever the vector is full, so that neither time nor memory runs away.
		if (record->locations.count == record->locations.capacity) {
			keep_distinct_locations(record, &sum->strings);
			MP_TRY(MP_RESERVE(&record->locations, 2 * record->locations.count));
		}
		MP_TRY(copy_string(sum, part, location->file, &name));
		MP_TRY(MP_PUSH(&record->locations, (struct mp_data_location){name, location->line}));
	}
	return NULL;
}

struct mp_error *mp_data_access_add(struct mp_data_access *sum, const struct mp_data_access *part, uint64_t weight)
{
	MP_EACH(record, &part->records)
		MP_TRY(add_record(sum, part, record, weight));
	MP_EACH(symbol, &part->cold_symbols.list) {
		mp_string_id name;
		MP_TRY(copy_string(sum, part, *symbol, &name));
		MP_TRY(mp_keys_add(&sum->cold_symbols, name, NULL));
	}
	MP_EACH(hash, &part->cold_literals.list)
		MP_TRY(mp_keys_add(&sum->cold_literals, *hash, NULL));
	return NULL;
}

static int compare_records(const void *left, const void *right, void *strings)
{
	const struct mp_data_record *a = left, *b = right;
	if (a->is_literal != b->is_literal)
		return a->is_literal - b->is_literal;
	return a->is_literal ? MP_ORDER(a->key, b->key) : compare_strings(strings, a->key, b->key);
}

static int compare_symbols(const void *left, const void *right, void *strings)
{
	return compare_strings(strings, *(const uint64_t *)left, *(const uint64_t *)right);
}

// Sorting in place spoils the indexes, so the sorted parts are then added to an empty whole.
struct mp_error *mp_data_access_sort(struct mp_data_access *data)
{
	MP_AUTO(mp_data_access) unindexed = *data;
	*data = (struct mp_data_access){0};
	MP_SORT_WITH(&unindexed.records, compare_records, &unindexed.strings);
	MP_EACH(record, &unindexed.records)
		keep_distinct_locations(record, &unindexed.strings);
	MP_SORT_WITH(&unindexed.cold_symbols.list, compare_symbols, &unindexed.strings);
	MP_SORT(&unindexed.cold_literals.list, mp_compare_u64);
	return mp_data_access_add(data, &unindexed, 1);
}
