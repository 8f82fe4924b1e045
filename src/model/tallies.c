#include "model/tallies.h"

static struct mp_error *find_tally(struct mp_tallies *tallies, struct mp_tally *tally, uint32_t *id)
{
	mp_string_id name, detail;
	MP_TRY(mp_strings_add(&tallies->strings, tally->name, &name));
	MP_TRY(mp_strings_add(&tallies->strings, tally->detail, &detail));
	tally->name = mp_strings_get(&tallies->strings, name);
	tally->detail = mp_strings_get(&tallies->strings, detail);
	return mp_keys_add(&tallies->keys, (uint64_t)name << 32 | detail, id);
}

static struct mp_error *add_times(struct mp_tallies *tallies, struct mp_tally tally, uint64_t times)
{
	uint32_t id;
	MP_TRY(MP_RESERVE(&tallies->list, tallies->list.count + 1));
	MP_TRY(find_tally(tallies, &tally, &id));
	if (id == tallies->list.count)
		MP_TRY(MP_PUSH(&tallies->list, (struct mp_tally){tally.name, tally.detail}));
	MP_TRY(mp_add_exactly(&tallies->list.items[id].weight, tally.weight, times));
	return mp_add_exactly(&tallies->list.items[id].samples, tally.samples, times);
}

struct mp_error *mp_add_exactly(uint64_t *sum, uint64_t amount, uint64_t times)
{
	if (!__builtin_mul_overflow(amount, times, &amount) && !__builtin_add_overflow(*sum, amount, sum))
		return NULL;
	return mp_fail_as(MP_OVER_LIMIT, MP_NOWHERE,
					  "a sum passes the limit of 64 bits; use smaller weights, or fewer inputs");
}

struct mp_error *mp_add_tally(struct mp_tallies *tallies, struct mp_tally tally)
{
	return add_times(tallies, tally, 1);
}

struct mp_error *mp_add_tallies(struct mp_tallies *sum, const struct mp_tallies *tallies, uint64_t weight)
{
	MP_EACH(tally, &tallies->list)
		MP_TRY(add_times(sum, *tally, weight));
	return NULL;
}

static int compare_ranks(const void *first, const void *second)
{
	const struct mp_tally *a = first, *b = second;
	int order = a->weight != b->weight ? MP_ORDER(b->weight, a->weight) : mp_str_compare(a->name, b->name);
	return order ? order : mp_str_compare(a->detail, b->detail);
}

struct mp_error *mp_rank_tallies(struct mp_tallies *tallies)
{
	MP_SORT(&tallies->list, compare_ranks);
	mp_keys_clear(&tallies->keys);
	MP_EACH(tally, &tallies->list)
		MP_TRY(find_tally(tallies, tally, NULL));
	return NULL;
}

void mp_tallies_deinit(struct mp_tallies *tallies)
{
	MP_VEC_FREE(&tallies->list);
	mp_keys_deinit(&tallies->keys);
	mp_strings_deinit(&tallies->strings);
}
