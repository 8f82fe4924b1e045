// Code that was moved out of a function into a new one. The new functions that it calls are spliced into its later
// text, so that one diff finds the code wherever it went.
#ifndef MP_MATCH_HELPERS_H
#define MP_MATCH_HELPERS_H

#include "match/text_pairs.h"

struct mp_helper {
	uint32_t function;              // of the later build
	struct mp_sample_location call; // where it is called
	bool has_old_code;              // and does not merely pass a call on
};

typedef MP_VEC(struct mp_helper) mp_helpers;

/** As mp_pair_texts. The items of each helper get one more than its number as their part, and have partners only if it
 * has old code. */
MP_MUST_USE struct mp_error *mp_pair_texts_with_helpers(struct mp_text_pairs *pairs, mp_helpers *helpers,
														struct mp_build *later, const struct mp_pairing *pairing);

static inline struct mp_sample_location mp_location_of_spot(const struct mp_text *text, const struct mp_spot *spot)
{
	return (struct mp_sample_location){(uint16_t)text->items.items[spot->item].line, spot->discriminator};
}

#endif
