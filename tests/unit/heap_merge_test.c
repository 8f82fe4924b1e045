// The algebra of merging, on random profiles that have much in common.
#include "jobs/save.h"
#include "model/heap/merge.h"
#include "tests/unit/loading.h"
#include "tests/unit/support.h"

enum { TRIALS = 150, PARTS = 6, FUNCTIONS = 4 };

static const char *const words[] = {"alpha", "beta", "gamma", "delta"};

static mp_stack_id any_stack(struct chance *chance, struct mp_profile *profile)
{
	mp_frame_id frames[3];
	size_t depth = 1 + any_below(chance, any_below(chance, 3) ? 1 : MP_COUNT(frames));
	for (size_t i = 0; i < depth; i++) {
		struct mp_frame frame = {1 + any_below(chance, FUNCTIONS)};
		frame.is_inline = any_below(chance, 4) == 0;
		assert_ok(mp_add_frame(&profile->stacks, &frame, &frames[i]));
		struct mp_function function = {mp_str(words[frame.function - 1]), .line = any_below(chance, 3)};
		assert_ok(mp_names_add(&profile->names, frame.function, &function));
	}
	mp_stack_id stack;
	assert_ok(mp_add_stack(&profile->stacks, frames, depth, &stack));
	return stack;
}

// Large enough that the sums of a few pass 32 bits.
static mp_block_id any_block(struct chance *chance, struct mp_heap *heap)
{
	if (heap->block_count && any_below(chance, 3) == 0)
		return any_below(chance, heap->block_count);
	struct mp_block block = {0};
	mp_block_id id;
	MP_EACH_METRIC(metric, heap->schema)
		block.value[metric] = (uint32_t)any_u64(chance) >> (any_below(chance, 4) ? 16 : 0);
	assert_ok(mp_heap_add_block(heap, &block, &id));
	return id;
}

static void add_any_sites(struct chance *chance, struct mp_profile *profile)
{
	struct mp_heap *heap = &profile->heap;
	struct mp_heap_record *record;
	assert_ok(mp_heap_record(heap, 1 + any_below(chance, FUNCTIONS), &record));
	for (size_t count = any_below(chance, 4); count; count--) {
		struct mp_alloc_site site = {any_stack(chance, profile)};
		site.block = any_block(chance, heap);
		assert_ok(MP_PUSH(&record->alloc_sites, site));
	}
	struct mp_call_site call = {any_stack(chance, profile), .first_callee = heap->callees.count};
	for (; any_below(chance, 2); call.callee_count++)
		assert_ok(MP_PUSH(&heap->callees, 100 + any_below(chance, 5)));
	assert_ok(MP_PUSH(&record->call_sites, call));
}

static mp_string_id any_word(struct chance *chance, struct mp_strings *strings)
{
	mp_string_id id;
	assert_ok(mp_strings_add(strings, mp_str(words[any_below(chance, MP_COUNT(words))]), &id));
	return id;
}

static void add_any_data_access(struct chance *chance, struct mp_data_access *data)
{
	struct mp_data_record *record;
	bool is_literal = any_below(chance, 2);
	uint64_t key = is_literal ? any_below(chance, 3) : any_word(chance, &data->strings);
	assert_ok(mp_data_record(data, is_literal, key, &record));
	record->access_count = any_below(chance, 100);
	mp_string_id file = any_word(chance, &data->strings);
	assert_ok(MP_PUSH(&record->locations, (struct mp_data_location){file, any_below(chance, 2)}));
	assert_ok(mp_keys_add(&data->cold_symbols, any_word(chance, &data->strings), NULL));
	assert_ok(mp_keys_add(&data->cold_literals, any_below(chance, 5), NULL));
}

static void make_part(struct mp_profile *profile, uint64_t seed)
{
	struct chance chance = {seed << 32};
	mp_schema lacking = any_below(&chance, 2) ? MP_SCHEMA_OF(any_below(&chance, MP_METRIC_COUNT)) : 0;
	assert_ok(mp_heap_widen_schema(&profile->heap, MP_SCHEMA_FULL & ~lacking));
	for (size_t count = any_below(&chance, 6); count; count--)
		add_any_sites(&chance, profile);
	for (size_t count = any_below(&chance, 3); count; count--)
		add_any_data_access(&chance, &profile->data_access);
}

static void add_part(struct mp_heap_merger *merger, uint64_t seed, uint64_t weight)
{
	MP_AUTO(mp_profile) part = {0};
	make_part(&part, seed);
	assert_ok(mp_heap_merger_add(merger, &part, weight));
}

static void finish(struct mp_heap_merger *merger, struct mp_profile *result)
{
	MP_AUTO(mp_log) log = {0};
	assert_ok(mp_heap_merger_finish(merger, result, 1, &log));
}

static void finish_as_file(struct mp_heap_merger *merger, struct mp_buffer *file)
{
	MP_AUTO(mp_log) log = {0};
	MP_AUTO(mp_profile) result = {0};
	finish(merger, &result);
	assert_ok(mp_save_profile(file, &result, MP_FORMAT_INDEXED, &(struct mp_save_options){0}, &log));
}

static void assert_same_file(struct mp_heap_merger *a, struct mp_heap_merger *b)
{
	MP_AUTO(mp_buffer) left = {0};
	MP_AUTO(mp_buffer) right = {0};
	finish_as_file(a, &left);
	finish_as_file(b, &right);
	assert_true(mp_str_equal(mp_buffer_str(&left), mp_buffer_str(&right)));
}

static void add_by_way_of_file(struct mp_heap_merger *merger, struct mp_heap_merger *branch)
{
	MP_AUTO(mp_buffer) file = {0};
	MP_AUTO(mp_profile) read = {0};
	finish_as_file(branch, &file);
	assert_ok(load(&read, mp_buffer_str(&file)));
	assert_ok(mp_heap_merger_take(merger, &read));
}

// Leaves the sum in the first of the mergers.
static void merge_in_any_tree(struct chance *chance, struct mp_heap_merger *mergers, size_t count)
{
	for (; count > 1; count--) {
		size_t chosen = any_below(chance, count);
		MP_SWAP(mergers[chosen], mergers[count - 1]);
		struct mp_heap_merger *into = &mergers[any_below(chance, count - 1)];
		add_by_way_of_file(into, &mergers[count - 1]);
	}
}

TEST(any_order_and_any_tree_give_the_same_bytes)
{
	struct chance chance = {1};
	for (uint64_t trial = 0; trial < TRIALS; trial++) {
		struct mp_heap_merger flat = {0}, leaves[PARTS] = {0};
		for (size_t i = 0; i < PARTS; i++) {
			MP_AUTO(mp_profile) part = {0};
			make_part(&part, trial * PARTS + i);
			assert_ok(mp_heap_merger_add(&flat, &part, 1));
			assert_ok(mp_heap_merger_take(&leaves[i], &part));
		}
		merge_in_any_tree(&chance, leaves, PARTS);
		assert_same_file(&flat, &leaves[0]);
	}
}

TEST(a_weight_equals_repetition)
{
	for (uint64_t seed = 0; seed < TRIALS; seed++) {
		struct mp_heap_merger weighted = {0}, repeated = {0};
		add_part(&weighted, seed, 3);
		for (size_t i = 0; i < 3; i++)
			add_part(&repeated, seed, 1);
		assert_same_file(&weighted, &repeated);
	}
}

TEST(an_empty_profile_changes_nothing)
{
	for (uint64_t seed = 0; seed < TRIALS; seed++) {
		struct mp_heap_merger alone = {0}, padded = {0};
		assert_ok(mp_heap_merger_add(&padded, &(struct mp_profile){0}, 1));
		add_part(&alone, seed, 1);
		add_part(&padded, seed, 1);
		assert_same_file(&alone, &padded);
	}
}

// Each site's value is weighted by its record and its frames, so a count that moves to another site shows.
static uint64_t fingerprint(const struct mp_profile *profile, unsigned metric)
{
	uint64_t total = 0;
	MP_EACH(record, &profile->heap.records) {
		MP_EACH(site, &record->alloc_sites) {
			struct mp_stack stack = mp_stack_of(&profile->stacks, site->stack);
			uint64_t hash = record->function;
			for (size_t i = 0; i < stack.depth; i++) {
				const struct mp_frame *frame = mp_frame_of(&profile->stacks, stack.frames[i]);
				hash = mp_hash_pair(hash, 2 * frame->function + frame->is_inline);
			}
			total += hash * mp_heap_metric(&profile->heap, site->block, metric);
		}
	}
	return total;
}

TEST(every_sum_is_kept_exactly_where_it_was)
{
	for (uint64_t trial = 0; trial < TRIALS; trial++) {
		MP_AUTO(mp_profile) result = {0};
		struct mp_heap_merger merger = {0};
		struct mp_block expected = {0};
		for (uint64_t weight = 1; weight <= PARTS; weight++) {
			MP_AUTO(mp_profile) part = {0};
			make_part(&part, trial * PARTS + weight);
			MP_EACH_METRIC(metric, MP_SCHEMA_FULL)
				expected.value[metric] += weight * fingerprint(&part, metric);
			assert_ok(mp_heap_merger_add(&merger, &part, weight));
		}
		finish(&merger, &result);
		MP_EACH_METRIC(metric, result.heap.schema)
			if (mp_metrics[metric].combine == MP_COMBINE_SUM)
				assert_int_equal(fingerprint(&result, metric), expected.value[metric]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_order_and_any_tree_give_the_same_bytes),
		cmocka_unit_test(a_weight_equals_repetition),
		cmocka_unit_test(an_empty_profile_changes_nothing),
		cmocka_unit_test(every_sum_is_kept_exactly_where_it_was),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
