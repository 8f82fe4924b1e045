// Access counts of global variables (by name) and string literals (by a hash of their contents).
#ifndef MP_MODEL_HEAP_DATA_ACCESS_H
#define MP_MODEL_HEAP_DATA_ACCESS_H

#include "base/strings.h"

struct mp_data_location {
	mp_string_id file;
	uint32_t line;
};

struct mp_data_record {
	bool is_literal;
	uint64_t key; // a literal's hash, or a symbol's string id
	uint64_t access_count;
	MP_VEC(struct mp_data_location) locations;
};

struct mp_data_access {
	struct mp_strings strings;
	MP_VEC(struct mp_data_record) records;
	struct mp_index record_index;
	struct mp_keys cold_symbols; // string ids
	struct mp_keys cold_literals;
};

/** LLVM's rule for the names of variables, which is not its rule for functions. */
struct mp_str mp_shorten_data_symbol(struct mp_str symbol);

/** Finds or appends a record. The pointer is valid until the next one is added. */
MP_MUST_USE struct mp_error *mp_data_record(struct mp_data_access *data, bool is_literal, uint64_t key,
											struct mp_data_record **record);
bool mp_data_access_is_empty(const struct mp_data_access *data);
void mp_data_access_deinit(struct mp_data_access *data);

#endif
