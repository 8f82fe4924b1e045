#include "diff/votes.h"

static int by_falling_weight(const void *a, const void *b)
{
	return MP_ORDER(((const struct mp_vote *)b)->weight, ((const struct mp_vote *)a)->weight);
}

static int by_value(const void *a, const void *b)
{
	return MP_ORDER(((const struct mp_vote *)a)->value, ((const struct mp_vote *)b)->value);
}

double mp_typical_value(mp_votes *votes, double fallback)
{
	if (!votes->count)
		return fallback;
	MP_SORT(votes, by_falling_weight);
	double most = votes->items[MP_MIN(votes->count, 3) - 1].weight, total = 0;
	MP_EACH(vote, votes) {
		vote->weight = MP_MIN(vote->weight, most);
		total += vote->weight;
	}

	MP_SORT(votes, by_value);
	double passed = 0;
	MP_EACH(vote, votes) {
		passed += vote->weight;
		if (passed >= total / 2)
			return vote->value;
	}
	return fallback;
}
