#include "model/heap/data_access.h"

struct mp_str mp_shorten_data_symbol(struct mp_str symbol)
{
	static const char unique_marker[] = ".__uniq.";
	const char *unique = mp_str_find(symbol, unique_marker);
	size_t kept = unique ? (size_t)(unique - symbol.data) + strlen(unique_marker) : 0;
	const char *dot = mp_str_find(mp_str_after(symbol, kept), ".");
	return dot && dot != symbol.data ? (struct mp_str){symbol.data, (size_t)(dot - symbol.data)} : symbol;
}

struct mp_error *mp_data_record(struct mp_data_access *data, bool is_literal, uint64_t key,
								struct mp_data_record **record)
{
	uint64_t hash = mp_hash_pair(key, is_literal);
	for (struct mp_probe probe = mp_probe(hash); mp_index_next(&data->record_index, &probe);) {
		*record = &data->records.items[probe.id];
		if ((*record)->key == key && (*record)->is_literal == is_literal)
			return NULL;
	}
	MP_TRY(MP_RESERVE(&data->records, data->records.count + 1));
	MP_TRY(mp_index_add(&data->record_index, hash, data->records.count));
	*record = &data->records.items[data->records.count++];
	**record = (struct mp_data_record){.is_literal = is_literal, .key = key};
	return NULL;
}

bool mp_data_access_is_empty(const struct mp_data_access *data)
{
	return !data->records.count && !data->cold_symbols.list.count && !data->cold_literals.list.count;
}

void mp_data_access_deinit(struct mp_data_access *data)
{
	mp_strings_deinit(&data->strings);
	MP_EACH(record, &data->records)
		MP_VEC_FREE(&record->locations);
	MP_VEC_FREE(&data->records);
	mp_index_deinit(&data->record_index);
	mp_keys_deinit(&data->cold_symbols);
	mp_keys_deinit(&data->cold_literals);
}
