// Alignment and the pairing of inventories, on made-up builds.
#include "config.h"
#include "match/alignment.h"
#include "match/pairing.h"
#include "tests/unit/support.h"

struct rows {
	const uint32_t *old, *new;
};

static uint32_t if_equal(const void *context, size_t old_item, size_t new_item)
{
	const struct rows *rows = context;
	return rows->old[old_item] == rows->new[new_item];
}

static size_t count_pairs(const struct rows *rows, size_t old_count, size_t new_count)
{
	MP_AUTO_FREE uint32_t *partners = NULL;
	assert_ok(MP_ALLOCATE(&partners, old_count));
	assert_ok(mp_align(&(struct mp_alignment){old_count, new_count, if_equal, rows}, partners));
	size_t pairs = 0, next = 0;
	for (size_t i = 0; i < old_count; i++) {
		if (partners[i] == MP_NO_ID)
			continue;
		assert_true(partners[i] >= next && partners[i] < new_count && if_equal(rows, i, partners[i]));
		next = partners[i] + 1;
		pairs++;
	}
	return pairs;
}

static size_t longest_by_trial(const struct rows *rows, size_t old_count, size_t new_count)
{
	if (!old_count || !new_count)
		return 0;
	if (if_equal(rows, old_count - 1, new_count - 1))
		return 1 + longest_by_trial(rows, old_count - 1, new_count - 1);
	size_t a = longest_by_trial(rows, old_count - 1, new_count), b = longest_by_trial(rows, old_count, new_count - 1);
	return MP_MAX(a, b);
}

TEST(short_sequences_pair_as_many_as_can_be)
{
	for (uint64_t seed = 0; seed < 500; seed++) {
		struct chance chance = {seed};
		uint32_t old[9], new[9];
		for (size_t i = 0; i < MP_COUNT(old); i++) {
			old[i] = any_below(&chance, 4);
			new[i] = any_below(&chance, 4);
		}
		size_t old_count = any_below(&chance, 10), new_count = any_below(&chance, 10);
		const struct rows rows = {old, new};
		assert_int_equal(count_pairs(&rows, old_count, new_count), longest_by_trial(&rows, old_count, new_count));
	}
}

TEST(long_sequences_pair_near_the_diagonal)
{
	enum { COUNT = 100000, DROPPED_EVERY = 50 };
	static uint32_t all[COUNT], most[COUNT];
	size_t kept = 0;
	for (uint32_t i = 0; i < COUNT; i++) {
		all[i] = i;
		most[kept] = i;
		kept += i % DROPPED_EVERY != 0;
	}
	assert_int_equal(count_pairs(&(struct rows){all, most}, COUNT, kept), kept);
	assert_int_equal(count_pairs(&(struct rows){most, all}, kept, COUNT), kept);
}

static uint32_t function_named(struct mp_inventory *inventory, const char *name)
{
	uint32_t number;
	assert_ok(mp_inventory_add_function(inventory, mp_guid(mp_str(name)), &number));
	assert_ok(mp_names_add(&inventory->names, mp_guid(mp_str(name)), &(struct mp_function){mp_str(name)}));
	inventory->functions.items[number].description = MP_BY_CLANG;
	return number;
}

// Each word is CALLER:LINE:CALLEE.
static void fill(struct mp_inventory *inventory, const char *calls)
{
	for (struct mp_str rest = mp_str(calls); rest.size;) {
		struct mp_str word = mp_str_split(&rest, ' ');
		char *caller = strndup(word.data, word.size), *line = strchr(caller, ':'), *callee = strrchr(caller, ':');
		*line++ = *callee++ = '\0';
		struct mp_call call = {function_named(inventory, caller), mp_position_at((uint32_t)strtoul(line, NULL, 10), 3)};
		call.callee = function_named(inventory, callee);
		assert_ok(mp_inventory_add_call(inventory, call));
		free(caller);
	}
	assert_ok(mp_inventory_finish(inventory));
}

// `partner` is empty, and `line_now` 0, for none.
struct example {
	const char *before, *after, *function, *partner;
	uint32_t line, line_now;
};

static void check_example(const struct example *example)
{
	MP_AUTO(mp_inventory) before = {0}, after = {0};
	MP_AUTO(mp_pairing) pairing = {&before, &after};
	fill(&before, example->before);
	fill(&after, example->after);
	assert_ok(mp_pair_inventories(&pairing));
	uint32_t function = mp_keys_find(&before.guids, mp_guid(mp_str(example->function)));
	uint32_t partner = pairing.partners.items[function];
	mp_position now = mp_moved_to(&pairing, function, mp_position_at(example->line, 3));
	if (!mp_str_is(partner == MP_NO_ID ? mp_str("") : mp_inventory_name(&after, partner).name, example->partner) ||
		(now == MP_NO_POSITION ? 0 : mp_line_of(now)) != example->line_now)
		fail_msg("%s in '%s' went elsewhere in '%s'", example->function, example->before, example->after);
}

TEST(functions_pair_by_facts_before_guesses)
{
	const struct example examples[] = {
		// A function that both have was not renamed, however like another it has become.
		{"main:1:f f:1:a", "main:1:g g:1:a f:9:b", "f", "f", 1, 0},
		{"f.__uniq.1:1:a", "f.__uniq.2:4:b g:1:a", "f.__uniq.1", "f.__uniq.2", 1, 0},
		{"_ZN1a1f17h0123456789abcdefE:1:a", "_ZN1a1f17hfedcba9876543210E:2:a", "_ZN1a1f17h0123456789abcdefE",
		 "_ZN1a1f17hfedcba9876543210E", 1, 2},
		// By its caller, if it does much the same; and by its callee, if nothing else calls that so.
		{"main:1:f f:1:a", "main:2:g g:5:a", "f", "g", 1, 5},
		{"main:1:f f:1:a x:1:a", "main:1:g g:7:b x:1:a", "f", "", 1, 0},
		{"f:1:a", "g:1:a h:2:a", "f", "g", 1, 1},
		{"f:1:a", "g:1:a h:1:a", "f", "", 1, 0},
#ifdef HAVE_LIBIBERTY
		// Another signature, and another namespace.
		{"_Z1fi:1:a", "_Z1fl:2:a _Z1fd:1:b", "_Z1fi", "_Z1fl", 1, 2},
		{"_ZN1a1fEv:1:x", "_ZN1b1fEv:2:x _ZN1b1gEv:2:x", "_ZN1a1fEv", "_ZN1b1fEv", 1, 2},
#endif
	};
	for (size_t i = 0; i < MP_COUNT(examples); i++)
		check_example(&examples[i]);
}

TEST(calls_pair_in_order_by_their_callees)
{
	const struct example examples[] = {
		{"f:1:a f:2:a f:3:a", "f:2:a f:3:a f:4:a", "f", "f", 2, 3},
		{"f:2:a", "f:1:a f:2:a f:3:a", "f", "f", 2, 2},
		{"f:1:a f:2:b", "f:1:b f:2:a", "f", "f", 1, 2},
		{"f:1:a f:2:b", "f:1:b f:2:a", "f", "f", 2, 1},
		{"f:1:a f:2:b f:3:c", "f:1:c f:2:b f:3:a", "f", "f", 2, 2},
		{"f:1:a x:1:a x:2:b", "f:1:b x:1:a x:2:b", "f", "f", 1, 0},
	};
	for (size_t i = 0; i < MP_COUNT(examples); i++)
		check_example(&examples[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(short_sequences_pair_as_many_as_can_be),
		cmocka_unit_test(long_sequences_pair_near_the_diagonal),
		cmocka_unit_test(functions_pair_by_facts_before_guesses),
		cmocka_unit_test(calls_pair_in_order_by_their_callees),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
