#include "model/view/tallies.h"

struct mp_error *mp_add_tally(struct mp_tallies *tallies, struct mp_tally tally)
{
	uint32_t name, detail, id;
	MP_TRY(mp_strings_add(&tallies->strings, tally.name, &name));
	MP_TRY(mp_strings_add(&tallies->strings, tally.detail, &detail));
	MP_TRY(mp_keys_add(&tallies->keys, (uint64_t)name << 32 | detail, &id));
	MP_TRY(MP_RESIZE(&tallies->list, tallies->keys.list.count));
	struct mp_tally *sum = &tallies->list.items[id];
	*sum = (struct mp_tally){mp_strings_get(&tallies->strings, name), mp_strings_get(&tallies->strings, detail),
							 mp_saturating_add(sum->samples, tally.samples)};
	return NULL;
}

struct mp_error *mp_add_tallies(struct mp_tallies *sum, const struct mp_tallies *tallies, uint64_t weight)
{
	MP_EACH(tally, &tallies->list)
		MP_TRY(mp_add_tally(
			sum, (struct mp_tally){tally->name, tally->detail, mp_saturating_multiply(tally->samples, weight)}));
	return NULL;
}

static int compare_ranks(const void *first, const void *second)
{
	const struct mp_tally *a = first, *b = second;
	int order = a->samples != b->samples ? MP_ORDER(b->samples, a->samples) : mp_str_compare(a->name, b->name);
	return order ? order : mp_str_compare(a->detail, b->detail);
}

void mp_rank_tallies(struct mp_tallies *tallies)
{
	MP_SORT(&tallies->list, compare_ranks);
}

void mp_tallies_deinit(struct mp_tallies *tallies)
{
	MP_VEC_FREE(&tallies->list);
	mp_keys_deinit(&tallies->keys);
	mp_strings_deinit(&tallies->strings);
}
