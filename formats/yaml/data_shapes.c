// The keys of the data-access records in YAML.
#include "formats/yaml/shapes.h"

// A sampled record, before its key is known.
struct sampled {
	mp_string_id symbol;
	bool has_hash;
	struct mp_data_record record;
};

static void sampled_deinit(struct sampled *sampled)
{
	MP_VEC_FREE(&sampled->record.locations);
}

static struct mp_data_access *data_of(const struct mp_yaml_reader *reader)
{
	return &reader->builder->profile->data_access;
}

static struct mp_error *read_symbol(struct mp_yaml_reader *reader, mp_string_id *id)
{
	struct mp_str text;
	MP_TRY(mp_yaml_read_string(reader, &text));
	return mp_strings_add(&data_of(reader)->strings, mp_shorten_data_symbol(text), id);
}

static struct mp_error *read_location_value(struct mp_yaml_reader *reader, unsigned key, void *target)
{
	enum { FILE_NAME };
	struct mp_data_location *location = target;
	struct mp_str text;
	if (key != FILE_NAME)
		return mp_yaml_read_u32(reader, &location->line);
	MP_TRY(mp_yaml_read_string(reader, &text));
	return mp_strings_add(&data_of(reader)->strings, text, &location->file);
}

static const struct mp_yaml_shape location_shape = {
	"a location", (const struct mp_yaml_key[]){{"FileName", MP_YAML_TEXT}, {"Line", MP_YAML_U32}, {0}}, 0,
	read_location_value};

static struct mp_error *read_location(struct mp_yaml_reader *reader, void *target)
{
	struct mp_data_record *record = target;
	struct mp_data_location location = {0};
	MP_TRY(mp_yaml_read_mapping(reader, &location_shape, &location));
	return MP_PUSH(&record->locations, location);
}

static struct mp_error *read_sampled_value(struct mp_yaml_reader *reader, unsigned key, void *target)
{
	enum { ACCESS_COUNT, SYMBOL, HASH };
	struct sampled *sampled = target;
	switch (key) {
	case ACCESS_COUNT:
		return mp_yaml_read_number(reader, UINT64_MAX, &sampled->record.access_count);
	case SYMBOL:
		return read_symbol(reader, &sampled->symbol);
	case HASH:
		sampled->has_hash = true;
		return mp_yaml_read_number(reader, UINT64_MAX, &sampled->record.key);
	default:
		return mp_yaml_read_list(reader, read_location, &sampled->record);
	}
}

static const struct mp_yaml_shape sampled_shape = {
	"a sampled record",
	(const struct mp_yaml_key[]){{"AccessCount", MP_YAML_U64},
								 {"Symbol", MP_YAML_TEXT, "A variable."},
								 {"Hash", MP_YAML_U64, "In place of a symbol, for a string literal."},
								 {"Locations", MP_YAML_SHAPE, NULL, &location_shape, .is_list = true},
								 {0}},
	1, read_sampled_value};

static struct mp_error *read_sampled(struct mp_yaml_reader *reader, MP_UNUSED void *target)
{
	struct mp_data_access *data = data_of(reader);
	struct mp_place place = mp_yaml_place(reader);
	MP_AUTO(sampled) sampled = {0};
	MP_TRY(mp_yaml_read_mapping(reader, &sampled_shape, &sampled));
	if (!sampled.symbol && !sampled.has_hash)
		return mp_fail(place, "a sampled record names nothing; give it a Symbol or a Hash");

	struct mp_data_record *record;
	MP_TRY(mp_data_record(data, !sampled.symbol, sampled.symbol ? sampled.symbol : sampled.record.key, &record));
	uint64_t number = (uint64_t)(record - data->records.items);
	if (mp_keys_find(&reader->data_records, number) != MP_NO_ID)
		return mp_fail(place, "an earlier sampled record has the same %s; add the two up in one",
					   sampled.symbol ? "Symbol (a suffix after a dot does not count)" : "Hash");
	MP_TRY(mp_keys_add(&reader->data_records, number, NULL));
	record->access_count = mp_saturating_add(record->access_count, sampled.record.access_count);
	return MP_APPEND(&record->locations, sampled.record.locations.items, sampled.record.locations.count);
}

static struct mp_error *read_cold_symbol(struct mp_yaml_reader *reader, MP_UNUSED void *target)
{
	mp_string_id id = 0;
	MP_TRY(read_symbol(reader, &id));
	if (!id)
		return mp_fail(mp_yaml_place(reader), "a cold symbol is empty; name it, or remove the item");
	return mp_keys_add(&data_of(reader)->cold_symbols, id, NULL);
}

static struct mp_error *read_cold_literal(struct mp_yaml_reader *reader, MP_UNUSED void *target)
{
	uint64_t hash = 0;
	MP_TRY(mp_yaml_read_number(reader, UINT64_MAX, &hash));
	return mp_keys_add(&data_of(reader)->cold_literals, hash, NULL);
}

static struct mp_error *read_data_access_value(struct mp_yaml_reader *reader, unsigned key, MP_UNUSED void *target)
{
	static mp_yaml_item_reader *const item_readers[] = {read_sampled, read_cold_symbol, read_cold_literal};
	return mp_yaml_read_list(reader, item_readers[key], NULL);
}

const struct mp_yaml_shape mp_yaml_data_access = {
	"DataAccessProfiles",
	(const struct mp_yaml_key[]){{"SampledRecords", MP_YAML_SHAPE, NULL, &sampled_shape, .is_list = true},
								 {"KnownColdSymbols", MP_YAML_TEXT, .is_list = true},
								 {"KnownColdStrHashes", MP_YAML_U64, .is_list = true},
								 {0}},
	0, read_data_access_value};
