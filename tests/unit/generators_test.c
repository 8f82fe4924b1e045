// The generators' building blocks, each against a slow and obvious way to the same answer.
#include "model/sample/discriminator.h"
#include "profgen/coverage.h"
#include "profgen/tail_calls.h"
#include "tests/unit/support.h"

TEST(discriminators_of_every_kind_decode)
{
	static const struct {
		uint32_t raw, base, factor;
	} examples[] = {
		{0, 0, 1},
		{1, 0, 1},
		{2, 1, 1},
		{7, 0, 1},
		{33, 0, 8},
		{2050, 1, 8},
		{0xd0, 40, 1},      // a base in 14 bits
		{5 << 3 | 7, 5, 1}, // a probe
		{1U << 28 | 3 << 16 | 5 << 3 | 7, 3, 1},
	};
	for (size_t i = 0; i < MP_COUNT(examples); i++) {
		assert_int_equal(mp_decode_discriminator(examples[i].raw, false).base, examples[i].base);
		assert_int_equal(mp_decode_discriminator(examples[i].raw, false).factor, examples[i].factor);
		assert_int_equal(mp_decode_discriminator(examples[i].raw, true).base, examples[i].raw);
	}
	assert_int_equal(mp_discriminator_probe_index(1U << 28 | 3 << 16 | 5 << 3 | 7), 5);
}

TEST(flattening_gives_each_address_the_sum_of_its_ranges)
{
	enum { ADDRESSES = 40, RANGES = 6 };
	struct chance chance = {2};
	MP_AUTO(mp_coverage) coverage = {0};
	for (int round = 0; round < 500; round++) {
		struct mp_count ranges[RANGES];
		uint64_t wanted_plus_one[ADDRESSES] = {0}, got_plus_one[ADDRESSES] = {0};
		for (struct mp_count *range = ranges; range < ranges + RANGES; range++) {
			range->from = any_below(&chance, ADDRESSES);
			range->to = any_below(&chance, ADDRESSES);
			range->count = any_below(&chance, 3);
			for (uint64_t address = range->from; address <= range->to; address++)
				wanted_plus_one[address] = MP_MAX(wanted_plus_one[address], 1) + range->count;
		}
		assert_ok(mp_coverage_flatten(&coverage, (struct mp_counts){ranges, RANGES}));
		MP_EACH(stretch, &coverage.stretches)
			for (uint64_t address = stretch->first; address <= stretch->last; address++)
				got_plus_one[address] += stretch->count + 1;
		assert_memory_equal(got_plus_one, wanted_plus_one, sizeof(got_plus_one));
	}
}

TEST(flattening_saturates_and_recovers)
{
	MP_AUTO(mp_coverage) coverage = {0};
	struct mp_count ranges[] = {{0, 4, UINT64_MAX}, {0, 9, 5}};
	assert_ok(mp_coverage_flatten(&coverage, (struct mp_counts){ranges, 2}));
	assert_int_equal(coverage.stretches.items[0].count, UINT64_MAX);
	assert_int_equal(coverage.stretches.items[1].count, 5);
}

enum { FUNCTIONS = 6, CALL = 1000 };

struct enumeration {
	const struct mp_tail_calls *graph;
	uint32_t goal;
	size_t chains;
	uint64_t path[FUNCTIONS], last_chain[FUNCTIONS];
	size_t last_length;
};

static void enumerate(struct enumeration *all, uint32_t function, unsigned visited, size_t length)
{
	if (function == all->goal) {
		all->chains++;
		all->last_length = length;
		memcpy(all->last_chain, all->path, sizeof(all->path));
		return;
	}
	visited |= 1U << function;
	MP_EACH(jump, &all->graph->jumps) {
		if (jump->origin == function && !(visited >> jump->target & 1) && length < all->graph->max_jumps) {
			all->path[length] = jump->address;
			enumerate(all, jump->target, visited, length + 1);
		}
	}
}

// Returns how many frames were missing.
static size_t check_goal(struct mp_tail_search *search, uint32_t goal)
{
	const struct mp_tail_calls *graph = search->graph;
	struct enumeration all = {graph, goal};
	MP_EACH(call, &graph->calls)
		enumerate(&all, call->target, 0, 0);
	MP_AUTO_FREE mp_u64_vec missing = {0};
	assert_ok(mp_append_missing_frames(search, CALL, goal, &missing));
	assert_int_equal(missing.count, all.chains == 1 ? all.last_length : 0);
	for (size_t i = 0; i < missing.count; i++)
		assert_int_equal(missing.items[i], all.last_chain[missing.count - 1 - i]);
	return missing.count;
}

TEST(missing_frames_are_the_only_chain_of_tail_calls)
{
	struct chance chance = {3};
	size_t inferred = 0;
	for (int round = 0; round < 2000; round++) {
		MP_AUTO(mp_tail_calls) graph = {0};
		for (uint32_t i = any_below(&chance, 2); i < 2; i++)
			assert_ok(MP_PUSH(&graph.calls, (struct mp_call_edge){CALL, CALL, any_below(&chance, FUNCTIONS)}));
		for (uint32_t address = any_below(&chance, 10); address > 0; address--) {
			struct mp_call_edge jump = {any_below(&chance, FUNCTIONS), address};
			jump.target = any_below(&chance, FUNCTIONS);
			assert_ok(MP_PUSH(&graph.jumps, jump));
		}
		assert_ok(mp_tail_calls_prepare(&graph, FUNCTIONS, round % 3 ? UINT64_MAX : 2));
		MP_AUTO(mp_tail_search) search = {&graph};
		for (uint32_t asked = 0; asked < 2 * FUNCTIONS; asked++)
			inferred += check_goal(&search, asked % FUNCTIONS);
	}
	assert_true(inferred > 1000);
}

TEST(a_dense_web_of_tail_calls_is_not_enumerated)
{
	enum { WEB = 100, GOAL = WEB };
	MP_AUTO(mp_tail_calls) graph = {0};
	assert_ok(MP_PUSH(&graph.calls, (struct mp_call_edge){CALL, CALL, 0}));
	assert_ok(MP_PUSH(&graph.jumps, (struct mp_call_edge){0, 77, GOAL}));
	for (uint32_t pair = 0; pair < WEB * WEB; pair++)
		assert_ok(MP_PUSH(&graph.jumps, (struct mp_call_edge){pair / WEB, 2000 + pair, pair % WEB}));
	assert_ok(mp_tail_calls_prepare(&graph, WEB + 1, UINT64_MAX));
	MP_AUTO(mp_tail_search) search = {&graph};
	MP_AUTO_FREE mp_u64_vec missing = {0};
	assert_ok(mp_append_missing_frames(&search, CALL, GOAL, &missing));
	assert_int_equal(missing.count, 1);
	assert_int_equal(missing.items[0], 77);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(discriminators_of_every_kind_decode),
		cmocka_unit_test(flattening_gives_each_address_the_sum_of_its_ranges),
		cmocka_unit_test(flattening_saturates_and_recovers),
		cmocka_unit_test(missing_frames_are_the_only_chain_of_tail_calls),
		cmocka_unit_test(a_dense_web_of_tail_calls_is_not_enumerated),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
