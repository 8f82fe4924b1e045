// Holds the quick ways to sort and intern stacks against the plain ones.
#include "base/keyed.h"
#include "model/stack_batch.h"
#include "model/stack_order.h"
#include "tests/unit/support.h"

enum { DEEPEST = 40 };

// As in a program, most stacks continue an end of an earlier one.
static void make_stacks(struct mp_stacks *stacks, struct chance *chance, size_t count, size_t frame_count)
{
	mp_frame_id frames[DEEPEST], id;
	while (stacks->frames.count < frame_count) {
		struct mp_frame frame = {any_u64(chance) % frame_count << 50, any_below(chance, 3) - 1,
								 any_below(chance, 3) - 1, any_below(chance, 2)};
		assert_ok(mp_add_frame(stacks, &frame, &id));
	}
	while (mp_stack_count(stacks) < count) {
		size_t depth = any_below(chance, DEEPEST + 1);
		for (size_t i = 0; i < depth; i++)
			frames[i] = any_below(chance, frame_count);
		if (mp_stack_count(stacks)) {
			struct mp_stack earlier = mp_stack_of(stacks, any_below(chance, mp_stack_count(stacks)));
			size_t shared = any_below(chance, MP_MIN(depth, earlier.depth) + 1), is_outer = any_below(chance, 2);
			memcpy(frames + is_outer * (depth - shared), earlier.frames + is_outer * (earlier.depth - shared),
				   shared * sizeof(*frames));
		}
		assert_ok(mp_add_stack(stacks, frames, depth, &id));
	}
}

static int compare_from_root(const struct mp_stacks *stacks, struct mp_stack a, struct mp_stack b)
{
	for (; a.depth && b.depth; a.depth--, b.depth--)
		if (a.frames[a.depth - 1] != b.frames[b.depth - 1])
			return mp_compare_frames(mp_frame_of(stacks, a.frames[a.depth - 1]),
									 mp_frame_of(stacks, b.frames[b.depth - 1]));
	return MP_ORDER(a.depth, b.depth);
}

static void check_order(const struct mp_stack_order *order, unsigned threads)
{
	const struct mp_stacks *stacks = order->stacks;
	MP_AUTO_FREE mp_u32_vec ids = {0};
	for (mp_stack_id id = 0; id < mp_stack_count(stacks); id++)
		assert_ok(MP_PUSH(&ids, id));
	assert_ok(mp_sort_stacks(order, &ids, threads));
	for (size_t i = 1; i < ids.count; i++) {
		struct mp_stack a = mp_stack_of(stacks, ids.items[i - 1]), b = mp_stack_of(stacks, ids.items[i]);
		assert_true((order->is_from_root ? compare_from_root(stacks, a, b) : mp_compare_stacks(stacks, a, stacks, b)) <
					0);
	}
}

TEST(sorted_stacks_rise_from_either_end_on_any_number_of_threads)
{
	static const size_t counts[] = {0, 1, 2, 30, 500, 13000}, frame_counts[] = {2, 7, 3000};
	struct chance chance = {1};
	for (size_t i = 0; i < MP_COUNT(counts) * MP_COUNT(frame_counts); i++) {
		MP_AUTO(mp_stacks) stacks = {0};
		MP_AUTO_FREE uint32_t *ranks = NULL;
		make_stacks(&stacks, &chance, counts[i % MP_COUNT(counts)], frame_counts[i / MP_COUNT(counts)]);
		assert_ok(mp_rank_frames(&stacks, &ranks));
		for (unsigned threads = 1; threads <= 3; threads += 2) {
			check_order(&(struct mp_stack_order){&stacks, ranks, .is_from_root = false}, threads);
			check_order(&(struct mp_stack_order){&stacks, ranks, .is_from_root = true}, threads);
		}
	}
}

TEST(a_batch_gives_the_ids_that_single_additions_give)
{
	enum { STACKS = 200, PICKS = 1000 };
	static const uint32_t same[] = {0, 1, 2};
	struct chance chance = {2};
	MP_AUTO(mp_stacks) source = {0};
	MP_AUTO(mp_stacks) singly = {0};
	MP_AUTO(mp_stacks) batched = {0};
	MP_AUTO(mp_stack_batch) batch = {&batched};
	mp_stack_id expected[PICKS], found[PICKS];
	make_stacks(&source, &chance, STACKS, MP_COUNT(same));
	for (size_t i = 0; i < PICKS; i++) {
		struct mp_stack stack = mp_stack_of(&source, any_below(&chance, MP_MIN(i + 1, STACKS)));
		assert_ok(mp_add_stack(&singly, stack.frames, stack.depth, &expected[i]));
		assert_ok(mp_batch_add_translated(&batch, stack, same, &found[i]));
	}
	assert_ok(mp_batch_flush(&batch));
	assert_memory_equal(found, expected, sizeof(found));
	for (mp_stack_id id = 0; id < mp_stack_count(&singly); id++)
		assert_true(mp_same_stack(mp_stack_of(&singly, id), mp_stack_of(&batched, id)));
}

TEST(sorting_by_keys_is_stable)
{
	enum { MOST = 3000 };
	static struct mp_keyed items[MOST], spare[MOST];
	struct chance chance = {3};
	for (int trial = 0; trial < 100; trial++) {
		size_t count = any_below(&chance, MOST >> trial % 8);
		uint64_t mask = UINT64_MAX;
		for (int i = 0; i < trial % 6; i++)
			mask &= any_u64(&chance);
		for (uint32_t id = 0; id < count; id++)
			items[id] = (struct mp_keyed){mp_hash_u64(id) & mask, id};
		mp_sort_keyed(items, spare, count);
		for (size_t i = 1; i < count; i++) {
			assert_int_equal(items[i].key, mp_hash_u64(items[i].id) & mask);
			assert_true(items[i - 1].key != items[i].key ? items[i - 1].key < items[i].key
														 : items[i - 1].id < items[i].id);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sorted_stacks_rise_from_either_end_on_any_number_of_threads),
		cmocka_unit_test(a_batch_gives_the_ids_that_single_additions_give),
		cmocka_unit_test(sorting_by_keys_is_stable),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
