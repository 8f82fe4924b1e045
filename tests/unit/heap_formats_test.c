// Properties of the YAML and indexed formats, on random profiles.
#include "jobs/save.h"
#include "tests/unit/loading.h"
#include "tests/unit/support.h"
#include "tests/unit/yaml_readers.h"

enum { PROFILES = 60, FUNCTIONS = 70 };

// Of any length, so that small numbers and the extremes both occur.
static uint64_t any_number(struct chance *chance, uint64_t limit)
{
	return any_below(chance, 10) ? (any_u64(chance) & limit) >> any_below(chance, 64) : limit;
}

static mp_string_id any_string(struct chance *chance, struct mp_strings *strings)
{
	static const char *const parts[] = {"a",  "Z_9", "1",  "e5",   " ", "'", "\"", "\\", "\n",       "\t",
										": ", " #",  "- ", "null", "~", ",", "{",  "é",  "\xc2\x85", "\x7f"};
	MP_AUTO(mp_buffer) text = {0};
	mp_string_id id;
	for (size_t count = 1 + any_below(chance, 4); count; count--)
		mp_put_text(&text, parts[any_below(chance, MP_COUNT(parts))]);
	assert_ok(mp_strings_add(strings, mp_buffer_str(&text), &id));
	return id;
}

static void choose_functions(struct chance *chance, struct mp_names *names, uint64_t *guids)
{
	for (size_t i = 0; i < FUNCTIONS; i++) {
		struct mp_function function = {mp_strings_get(&names->strings, any_string(chance, &names->strings))};
		bool is_named = any_below(chance, 4) == 0;
		guids[i] = is_named ? mp_heap_guid(function.name) : any_number(chance, UINT64_MAX);
		if (is_named)
			assert_ok(mp_names_add(names, guids[i], &function));
	}
}

// Frames recur, and some stacks outgrow one BLAKE3 chunk.
static mp_stack_id any_stack(struct chance *chance, struct mp_stacks *stacks, const uint64_t *guids)
{
	mp_frame_id frames[140];
	size_t depth = 1 + any_below(chance, any_below(chance, 40) ? 5 : MP_COUNT(frames));
	for (size_t i = 0; i < depth; i++) {
		struct chance of_frame = {any_below(chance, i + 1 == depth ? 2 : 200)};
		struct mp_frame frame = {guids[any_below(&of_frame, FUNCTIONS)]};
		frame.line_offset = (uint32_t)any_number(&of_frame, UINT32_MAX);
		frame.column = (uint32_t)any_number(&of_frame, UINT32_MAX);
		frame.is_inline = any_below(&of_frame, 2);
		assert_ok(mp_add_frame(stacks, &frame, &frames[i]));
	}
	mp_stack_id stack;
	assert_ok(mp_add_stack(stacks, frames, depth, &stack));
	return stack;
}

static void add_any_sites(struct chance *chance, struct mp_profile *profile, const uint64_t *guids, bool has_callees)
{
	struct mp_heap *heap = &profile->heap;
	struct mp_heap_record *record;
	assert_ok(mp_heap_record(heap, guids[any_below(chance, FUNCTIONS)], &record));
	for (size_t count = heap->block_count ? any_below(chance, 3) : 1; count; count--) {
		struct mp_alloc_site site = {any_stack(chance, &profile->stacks, guids)};
		struct mp_block block = {0};
		MP_EACH_METRIC(metric, heap->schema)
			block.value[metric] = any_number(chance, mp_metric_limit(metric));
		assert_ok(mp_heap_add_block(heap, &block, &site.block));
		assert_ok(MP_PUSH(&record->alloc_sites, site));
	}
	for (size_t count = any_below(chance, 3); count; count--) {
		struct mp_call_site site = {any_stack(chance, &profile->stacks, guids), .first_callee = heap->callees.count};
		site.callee_count = has_callees ? any_below(chance, 7) : 0;
		for (size_t i = 0; i < site.callee_count; i++)
			assert_ok(MP_PUSH(&heap->callees, guids[any_below(chance, FUNCTIONS)]));
		assert_ok(MP_PUSH(&record->call_sites, site));
	}
}

static void add_any_data_access(struct chance *chance, struct mp_data_access *data)
{
	struct mp_data_record *record;
	bool is_literal = any_below(chance, 2);
	assert_ok(mp_data_record(
		data, is_literal, is_literal ? any_number(chance, UINT64_MAX) : any_string(chance, &data->strings), &record));
	record->access_count = any_number(chance, UINT64_MAX);
	for (size_t count = any_below(chance, 3); count; count--) {
		mp_string_id file = any_string(chance, &data->strings);
		assert_ok(MP_PUSH(&record->locations, (struct mp_data_location){file, any_below(chance, 3)}));
	}
	assert_ok(mp_keys_add(&data->cold_symbols, any_string(chance, &data->strings), NULL));
	assert_ok(mp_keys_add(&data->cold_literals, any_number(chance, UINT64_MAX), NULL));
}

static void make_profile(struct chance *chance, struct mp_profile *profile, size_t records, bool needs_v4)
{
	uint64_t guids[FUNCTIONS];
	choose_functions(chance, &profile->names, guids);
	assert_ok(mp_heap_widen_schema(&profile->heap, 1 + any_below(chance, MP_SCHEMA_FULL)));
	for (; records; records--)
		add_any_sites(chance, profile, guids, needs_v4);
	for (size_t count = needs_v4 ? any_below(chance, 6) : 0; count; count--)
		add_any_data_access(chance, &profile->data_access);
}

static void save(struct mp_buffer *out, const struct mp_profile *profile, enum mp_format format,
				 struct mp_save_options options)
{
	MP_AUTO(mp_log) log = {0};
	assert_ok(mp_save_profile(out, profile, format, &options, &log));
}

static void assert_same_stack(const struct mp_profile *a, mp_stack_id in_a, const struct mp_profile *b,
							  mp_stack_id in_b)
{
	struct mp_stack left = mp_stack_of(&a->stacks, in_a), right = mp_stack_of(&b->stacks, in_b);
	assert_int_equal(left.depth, right.depth);
	for (size_t i = 0; i < left.depth; i++)
		assert_int_equal(
			mp_compare_frames(mp_frame_of(&a->stacks, left.frames[i]), mp_frame_of(&b->stacks, right.frames[i])), 0);
}

static void assert_same_record(const struct mp_profile *a, const struct mp_heap_record *record,
							   const struct mp_profile *b)
{
	uint32_t id = mp_keys_find(&b->heap.functions, record->function);
	assert_int_not_equal(id, MP_NO_ID);
	const struct mp_heap_record *other = &b->heap.records.items[id];
	assert_int_equal(record->alloc_sites.count, other->alloc_sites.count);
	assert_int_equal(record->call_sites.count, other->call_sites.count);
	MP_EACH(site, &record->alloc_sites) {
		const struct mp_alloc_site *twin = &other->alloc_sites.items[site - record->alloc_sites.items];
		assert_same_stack(a, site->stack, b, twin->stack);
		MP_EACH_METRIC(metric, MP_SCHEMA_FULL)
			assert_int_equal(mp_heap_metric(&a->heap, site->block, metric),
							 mp_heap_metric(&b->heap, twin->block, metric));
	}
	MP_EACH(site, &record->call_sites) {
		const struct mp_call_site *twin = &other->call_sites.items[site - record->call_sites.items];
		assert_same_stack(a, site->stack, b, twin->stack);
		assert_int_equal(site->callee_count, twin->callee_count);
		for (size_t i = 0; i < site->callee_count; i++)
			assert_int_equal(mp_callees_of(&a->heap, site)[i], mp_callees_of(&b->heap, twin)[i]);
	}
}

// The printed form is in a set order, and spells each string in one way.
static void assert_same_data_access(const struct mp_profile *a, const struct mp_profile *b)
{
	MP_AUTO(mp_buffer) left = {0};
	MP_AUTO(mp_buffer) right = {0};
	save(&left, &(struct mp_profile){.data_access = a->data_access}, MP_FORMAT_YAML, (struct mp_save_options){0});
	save(&right, &(struct mp_profile){.data_access = b->data_access}, MP_FORMAT_YAML, (struct mp_save_options){0});
	assert_string_equal(mp_buffer_text(&left), mp_buffer_text(&right));
}

static void assert_reads_as(struct mp_str bytes, const struct mp_profile *profile)
{
	MP_AUTO(mp_profile) read = {0};
	assert_ok(load(&read, bytes));
	assert_int_equal(read.heap.schema, profile->heap.schema);
	assert_int_equal(read.heap.records.count, profile->heap.records.count);
	MP_EACH(record, &profile->heap.records)
		assert_same_record(profile, record, &read);
	assert_same_data_access(profile, &read);
}

TEST(any_profile_survives_yaml)
{
	for (uint64_t seed = 0; seed < PROFILES; seed++) {
		MP_AUTO(mp_profile) profile = {0};
		MP_AUTO(mp_buffer) text = {0};
		make_profile(&(struct chance){seed}, &profile, 1 + seed, true);
		save(&text, &profile, MP_FORMAT_YAML, (struct mp_save_options){.yaml.uses_names = seed % 2});
		assert_reads_as(mp_buffer_str(&text), &profile);
	}
}

TEST(any_profile_survives_every_indexed_version)
{
	for (uint64_t seed = 0; seed < PROFILES; seed++) {
		for (int version = 0; version <= MP_NEWEST_MEMPROF; version++) {
			MP_AUTO(mp_profile) profile = {0};
			MP_AUTO(mp_buffer) file = {0};
			make_profile(&(struct chance){seed}, &profile, 1 + 2 * seed, version == 4);
			save(&file, &profile, MP_FORMAT_INDEXED,
				 (struct mp_save_options){.indexed = {.version_plus_one = version + 1, .is_plain = seed % 2}});
			assert_reads_as(mp_buffer_str(&file), &profile);
		}
	}
}

// Compressed input arrives a window at a time, so sites lie across the windows' edges.
TEST(yaml_longer_than_the_window_is_read_whole)
{
	MP_AUTO(mp_profile) profile = {0};
	MP_AUTO(mp_buffer) text = {0};
	MP_AUTO(mp_buffer) packed = {0};
	make_profile(&(struct chance){1}, &profile, 4000, true);
	save(&text, &profile, MP_FORMAT_YAML, (struct mp_save_options){0});
	assert_true(text.size > (size_t)20 * MP_INPUT_STEP);
	assert_ok(mp_deflate(&packed, MP_ZSTD, 1, mp_buffer_str(&text)));
	assert_reads_as(mp_buffer_str(&packed), &profile);
	assert_int_equal(compare_yaml_readers(mp_buffer_str(&packed), (struct mp_yaml_read_options){.threads = 3}),
					 BOTH_READ);
}

static void assert_refused(const char *bytes, size_t size)
{
	MP_AUTO(mp_profile) profile = {0};
	assert_fails(load(&profile, (struct mp_str){bytes, size}), "input");
}

TEST(the_annex_catches_every_flipped_bit_and_every_cut)
{
	MP_AUTO(mp_profile) profile = {0};
	MP_AUTO(mp_buffer) file = {0};
	MP_AUTO(mp_buffer) plain = {0};
	make_profile(&(struct chance){3}, &profile, 2, true);
	save(&file, &profile, MP_FORMAT_INDEXED, (struct mp_save_options){0});
	save(&plain, &profile, MP_FORMAT_INDEXED, (struct mp_save_options){.indexed.is_plain = true});
	for (size_t at = 0; at < file.size; at++) {
		uint8_t *byte = (uint8_t *)file.data + at;
		*byte ^= (uint8_t)(1 << at % 8);
		assert_refused(file.data, file.size);
		*byte ^= (uint8_t)(1 << at % 8);
		if (at != plain.size) // which leaves a whole plain file
			assert_refused(file.data, at);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_profile_survives_yaml),
		cmocka_unit_test(any_profile_survives_every_indexed_version),
		cmocka_unit_test(yaml_longer_than_the_window_is_read_whole),
		cmocka_unit_test(the_annex_catches_every_flipped_bit_and_every_cut),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
