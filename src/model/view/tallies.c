#include "model/view/tallies.h"

struct mp_error *mp_add_tally(struct mp_tallies *tallies, struct mp_tally tally)
{
	mp_string_id name, detail;
	MP_TRY(mp_strings_add(&tallies->strings, tally.name, &name));
	MP_TRY(mp_strings_add(&tallies->strings, tally.detail, &detail));
	tally.name = mp_strings_get(&tallies->strings, name);
	tally.detail = mp_strings_get(&tallies->strings, detail);
	return MP_PUSH(&tallies->list, tally);
}

static int compare_names(const void *first, const void *second)
{
	const struct mp_tally *a = first, *b = second;
	int order = mp_str_compare(a->name, b->name);
	return order ? order : mp_str_compare(a->detail, b->detail);
}

static int compare_ranks(const void *first, const void *second)
{
	const struct mp_tally *a = first, *b = second;
	return a->samples != b->samples ? MP_ORDER(b->samples, a->samples) : compare_names(a, b);
}

void mp_rank_tallies(struct mp_tallies *tallies)
{
	struct mp_tally *kept = tallies->list.items;
	size_t count = 0;
	MP_SORT(&tallies->list, compare_names);
	MP_EACH(tally, &tallies->list) {
		if (count && compare_names(&kept[count - 1], tally) == 0)
			kept[count - 1].samples = mp_saturating_add(kept[count - 1].samples, tally->samples);
		else
			kept[count++] = *tally;
	}
	tallies->list.count = count;
	MP_SORT(&tallies->list, compare_ranks);
}

void mp_tallies_deinit(struct mp_tallies *tallies)
{
	MP_VEC_FREE(&tallies->list);
	mp_strings_deinit(&tallies->strings);
}
