#include "match/gaps.h"

// Bounds the work for one call where a generated function has lost thousands in a row.
enum { MOST_NEIGHBOURS = 256 };

struct neighbour {
	mp_position was, is; // MP_NO_POSITION if there is none
};

static struct neighbour find_neighbour(const struct mp_pairing *pairing, const mp_calls *calls, size_t start,
									   size_t direction, mp_position position)
{
	for (size_t at = start, tried = 0; at < calls->count && tried < MOST_NEIGHBOURS; at += direction, tried++) {
		const struct mp_call *call = &calls->items[at];
		mp_position destination = pairing->destinations.items[call - pairing->before->calls.items];
		if (call->position != position && destination != MP_NO_POSITION)
			return (struct neighbour){call->position, destination};
	}
	return (struct neighbour){MP_NO_POSITION, MP_NO_POSITION};
}

static int shift_of(struct neighbour neighbour)
{
	return (int)mp_line_of(neighbour.is) - (int)mp_line_of(neighbour.was);
}

static bool kept_column(struct neighbour neighbour)
{
	return mp_column_of(neighbour.is) == mp_column_of(neighbour.was);
}

struct mp_gap mp_gap_of(const struct mp_pairing *pairing, uint32_t function, mp_position position)
{
	const mp_calls *calls = &pairing->before->functions.items[function].calls;
	size_t at = MP_COUNT_LEADING(call, calls, call->position < position);
	struct neighbour above = find_neighbour(pairing, calls, at - 1, SIZE_MAX, position);
	struct neighbour below = find_neighbour(pairing, calls, at, 1, position);
	bool has_above = above.is != MP_NO_POSITION, has_below = below.is != MP_NO_POSITION;
	int line = (int)mp_line_of(position) + shift_of(above);
	struct mp_gap gap = {0, MP_NO_POSITION - 1,
						 mp_position_at((uint32_t)MP_MIN(MP_MAX(line, 0), UINT16_MAX - 1), mp_column_of(position))};
	// Neighbours that have changed places bound nothing.
	if (!has_above || above.is < below.is) {
		gap.first = has_above ? above.is + 1 : gap.first;
		gap.last = has_below ? below.is - 1 : gap.last;
	}
	// The function's first line stands in for a neighbour above.
	gap.is_certain = (has_above || has_below) && kept_column(above) && kept_column(below) &&
					 (!has_below || shift_of(above) == shift_of(below));
	return gap;
}

bool mp_has_moved_calls(const struct mp_pairing *pairing, uint32_t function)
{
	MP_EACH(call, &pairing->before->functions.items[function].calls) {
		mp_position destination = pairing->destinations.items[call - pairing->before->calls.items];
		if (destination != MP_NO_POSITION && destination != call->position)
			return true;
	}
	return false;
}
