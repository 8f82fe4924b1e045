#include "base/keyed.h"

#include <string.h>

enum { FEW_ITEMS = 24, MOST_DIGIT_BITS = 10 };

static void sort_by_insertion(struct mp_keyed *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct mp_keyed item = items[i];
		size_t place = i;
		for (; place && items[place - 1].key > item.key; place--)
			items[place] = items[place - 1];
		items[place] = item;
	}
}

// Deals the items out by the highest bits in which their keys differ, and then sorts each pile. A digit has at least
// five bits, which bounds the recursion.
void mp_sort_keyed(struct mp_keyed *items, struct mp_keyed *spare, size_t count)
{
	if (count <= FEW_ITEMS) {
		sort_by_insertion(items, count);
		return;
	}
	uint64_t differing = 0;
	for (size_t i = 1; i < count; i++)
		differing |= items[i].key ^ items[0].key;
	if (!differing)
		return;
	unsigned bits = MP_MIN(mp_bit_width(count), MOST_DIGIT_BITS), width = mp_bit_width(differing);
	unsigned shift = width - MP_MIN(width, bits);
	size_t piles = (size_t)1 << bits, places[1 << MOST_DIGIT_BITS];

	memset(places, 0, piles * sizeof(*places));
	for (size_t i = 0; i < count; i++)
		places[items[i].key >> shift & (piles - 1)]++;
	for (size_t pile = 0, start = 0; pile < piles; pile++) {
		size_t size = places[pile];
		places[pile] = start;
		start += size;
	}
	for (size_t i = 0; i < count; i++)
		spare[places[items[i].key >> shift & (piles - 1)]++] = items[i];
	memcpy(items, spare, count * sizeof(*items));

	for (size_t pile = 0, start = 0; shift && pile < piles; start = places[pile++])
		if (places[pile] - start > 1)
			mp_sort_keyed(items + start, spare, places[pile] - start);
}
