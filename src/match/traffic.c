#include "match/traffic.h"

// Bounds the work for a function with very many calls.
enum { MOST_CALLS_COMPARED = 64 };
// As far as a comment or another indentation moves a call.
enum { NEAR_LINES = 3, NEAR_COLUMNS = 4 };

// Two runs of the same code mostly agree this well.
static const double kept = 0.8;

static struct mp_traffic traffic_before(const struct mp_pairing *pairing, const struct mp_call *call)
{
	struct mp_traffic traffic = pairing->before->traffic.items[call - pairing->before->calls.items];
	return (struct mp_traffic){traffic.weight * pairing->scale, traffic.events * pairing->scale};
}

static struct mp_traffic traffic_after(const struct mp_pairing *pairing, const struct mp_call *call)
{
	return pairing->after->traffic.items[call - pairing->after->calls.items];
}

double mp_traffic_likeness(const struct mp_pairing *pairing, const struct mp_call *was, const struct mp_call *is)
{
	struct mp_traffic old = traffic_before(pairing, was), new = traffic_after(pairing, is);
	return (mp_closeness(old.weight, new.weight) + mp_closeness(old.events, new.events)) / 2;
}

static bool keeps_count(const struct mp_pairing *pairing, const struct mp_call *was, const struct mp_call *is)
{
	return mp_closeness(traffic_before(pairing, was).events, traffic_after(pairing, is).events) >= kept;
}

// Samples are all of one size, which says nothing.
static bool keeps_size(const struct mp_pairing *pairing, const struct mp_call *was, const struct mp_call *is)
{
	struct mp_traffic old = traffic_before(pairing, was), new = traffic_after(pairing, is);
	return !pairing->before->is_sampled && mp_closeness(old.weight * new.events, new.weight * old.events) >= kept;
}

static bool may_have_one_callee(const struct mp_pairing *pairing, const struct mp_call *was, const struct mp_call *is)
{
	if (!mp_is_function(was->callee) || !mp_is_function(is->callee))
		return was->callee == is->callee;
	uint32_t partner = pairing->partners.items[was->callee];
	return partner == MP_NO_ID ? !pairing->is_taken.items[is->callee] : partner == is->callee;
}

static bool is_near(uint32_t a, uint32_t b, uint32_t distance)
{
	return MP_MAX(a, b) - MP_MIN(a, b) <= distance;
}

// A call that stands where it stood may have changed in its number or in its size, but not in both.
//     load +1:9, 500 times 1 kB  ->  fetch +1:9, 500 times 3 kB
static const struct mp_call *kept_in_place(const struct mp_pairing *pairing, const struct mp_call *was,
										   uint32_t candidate)
{
	const struct mp_call *is = mp_call_to(pairing, was->callee, candidate, was->position);
	bool is_kept =
		is && may_have_one_callee(pairing, was, is) && (keeps_count(pairing, was, is) || keeps_size(pairing, was, is));
	return is_kept ? is : NULL;
}

// One that moved must have kept its number. Any two functions may allocate once for each request, so it must also have
// kept its size, or nearly its place, or its rank among several.
//     load +1:9, 500 times 1 kB  ->  fetch +8:5, 500 times 1 kB
static const struct mp_call *kept_elsewhere(const struct mp_pairing *pairing, const mp_calls *olds, size_t rank,
											const mp_calls *news)
{
	const struct mp_call *was = &olds->items[rank];
	for (size_t i = 0; i < MP_MIN(news->count, MOST_CALLS_COMPARED); i++) {
		const struct mp_call *is = &news->items[i];
		if (!may_have_one_callee(pairing, was, is) || !keeps_count(pairing, was, is))
			continue;
		bool is_nearby = is_near(mp_line_of(was->position), mp_line_of(is->position), NEAR_LINES) &&
						 is_near(mp_column_of(was->position), mp_column_of(is->position), NEAR_COLUMNS);
		bool has_same_rank = i == rank && olds->count == news->count && olds->count > 1;
		if (keeps_size(pairing, was, is) || (is_nearby && !pairing->before->is_sampled) || has_same_rank)
			return is;
	}
	return NULL;
}

// The calls that both have, as a share of those that either has. Samples fall on rare lines by chance, so they go by
// weight. Allocations may go by number too, since one call may lead to much new code.
double mp_share_of_calls_kept(const struct mp_pairing *pairing, uint32_t function, uint32_t candidate)
{
	const double worth_when_moved = 0.9;
	const mp_calls *olds = &pairing->before->functions.items[function].calls;
	const mp_calls *news = &pairing->after->functions.items[candidate].calls;
	double count = 0, weight = 0, kept_count = 0, kept_weight = 0;
	for (size_t i = 0; i < MP_MIN(news->count, MOST_CALLS_COMPARED); i++) {
		count++;
		weight += traffic_after(pairing, &news->items[i]).weight;
	}
	for (size_t rank = 0; rank < MP_MIN(olds->count, MOST_CALLS_COMPARED); rank++) {
		const struct mp_call *was = &olds->items[rank], *stayed = kept_in_place(pairing, was, candidate);
		const struct mp_call *is = stayed ? stayed : kept_elsewhere(pairing, olds, rank, news);
		count++;
		weight += traffic_before(pairing, was).weight;
		if (!is)
			continue;
		double credit = stayed ? 1 : worth_when_moved;
		kept_count += 2 * credit;
		kept_weight += credit * (traffic_before(pairing, was).weight + traffic_after(pairing, is).weight);
	}
	if (weight == 0)
		return 0;
	return MP_MIN(1, MP_MAX(pairing->before->is_sampled ? 0 : kept_count / count, kept_weight / weight));
}
