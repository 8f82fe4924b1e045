// Prints the data-access records.
#include "formats/yaml/layout.h"
#include "formats/yaml/printed.h"
#include "formats/yaml/scalars.h"

struct writer {
	const struct mp_profile *profile;
	struct mp_log *log;
};

static struct mp_error *put_string_line(const struct writer *writer, struct mp_buffer *out, uint64_t id)
{
	struct mp_str text = mp_strings_get(&writer->profile->data_access.strings, (mp_string_id)id);
	bool is_faithful = mp_yaml_put_string(out, text, false);
	mp_put_char(out, '\n');
	return is_faithful
			   ? NULL
			   : mp_warn(writer->log, MP_RULE_NOT_UTF_8, MP_FILE(writer->profile->origin.path),
						 "YAML holds only Unicode, so bytes of '%.*s' are replaced; the indexed format keeps them",
						 MP_SHOW(text));
}

static struct mp_error *put_data_record(const struct writer *writer, struct mp_buffer *out,
										const struct mp_data_record *record)
{
	if (record->is_literal) {
		put_number_line(out, "    - ", "Hash", record->key);
	} else {
		put_key(out, "    - ", "Symbol");
		MP_TRY(put_string_line(writer, out, record->key));
	}
	put_number_line(out, "      ", "AccessCount", record->access_count);
	if (record->locations.count)
		mp_put_text(out, "      Locations:\n");
	MP_EACH(location, &record->locations) {
		put_key(out, "        - ", "FileName");
		MP_TRY(put_string_line(writer, out, location->file));
		put_number_line(out, "          ", "Line", location->line);
	}
	return NULL;
}

static int by_falling_count(const void *left, const void *right, void *records)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	uint64_t count_of_a = ((const struct mp_data_record *)records)[a].access_count;
	uint64_t count_of_b = ((const struct mp_data_record *)records)[b].access_count;
	return count_of_a != count_of_b ? MP_ORDER(count_of_b, count_of_a) : MP_ORDER(a, b);
}

static int by_text(const void *left, const void *right, void *strings)
{
	return mp_str_compare(mp_strings_get(strings, (mp_string_id) * (const uint64_t *)left),
						  mp_strings_get(strings, (mp_string_id) * (const uint64_t *)right));
}

struct mp_error *mp_yaml_put_data_access(struct mp_buffer *out, const struct mp_profile *profile, struct mp_log *log)
{
	const struct writer *writer = &(struct writer){profile, log};
	const struct mp_data_access *data = &writer->profile->data_access;
	MP_AUTO_FREE mp_u32_vec records = {0};
	MP_AUTO_FREE mp_u64_vec symbols = {0};
	MP_AUTO_FREE mp_u64_vec literals = {0};
	for (uint32_t i = 0; i < data->records.count; i++)
		MP_TRY(MP_PUSH(&records, i));
	MP_TRY(MP_APPEND(&symbols, data->cold_symbols.list.items, data->cold_symbols.list.count));
	MP_TRY(MP_APPEND(&literals, data->cold_literals.list.items, data->cold_literals.list.count));
	MP_SORT_WITH(&records, by_falling_count, data->records.items);
	MP_SORT_WITH(&symbols, by_text, &data->strings);
	MP_SORT(&literals, mp_compare_u64);

	mp_put_text(out, records.count ? "DataAccessProfiles:\n  SampledRecords:\n" : "DataAccessProfiles:\n");
	MP_EACH(number, &records)
		MP_TRY(put_data_record(writer, out, &data->records.items[*number]));
	if (symbols.count)
		mp_put_text(out, "  KnownColdSymbols:\n");
	MP_EACH(symbol, &symbols) {
		mp_put_text(out, "    - ");
		MP_TRY(put_string_line(writer, out, *symbol));
	}
	if (!literals.count)
		return NULL;
	struct flow flow = begin_flow_list(out, "  ", "KnownColdStrHashes");
	MP_EACH(literal, &literals) {
		begin_flow_item(&flow);
		mp_put_decimal(out, *literal);
	}
	mp_put_text(out, " ]\n");
	return NULL;
}
