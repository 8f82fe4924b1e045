// The diff of two versions of a function: which item of one text is which of the other.
#ifndef MP_MATCH_TEXT_PAIRS_H
#define MP_MATCH_TEXT_PAIRS_H

#include "match/texts.h"

struct mp_text_pairs {
	struct mp_text old, new; // of one kind
	mp_u32_vec partners;     // by old item: the new one, or MP_NO_ID
	mp_u32_vec origins;      // the reverse
};

/** Pairs equal items in order, then whole lines that have changed places, and then items that were replaced one for
 * one. Time and memory grow with the length of the texts. */
MP_MUST_USE struct mp_error *mp_pair_texts(struct mp_text_pairs *pairs);
/** Whether enough of the shorter text stands in the other for the two to be versions of one function. */
bool mp_are_related(const struct mp_text_pairs *pairs);
void mp_text_pairs_deinit(struct mp_text_pairs *pairs);

/** NULL if the old item has none. */
static inline const struct mp_item *mp_partner_item(const struct mp_text_pairs *pairs, size_t item)
{
	return pairs->partners.items[item] == MP_NO_ID ? NULL : &pairs->new.items.items[pairs->partners.items[item]];
}

/** Whether the old item has a partner that is equal to it, and no mere replacement. */
static inline bool mp_item_lasts(const struct mp_text_pairs *pairs, size_t item)
{
	const struct mp_item *partner = mp_partner_item(pairs, item);
	return partner && partner->hash == pairs->old.items.items[item].hash;
}

/** Of the items that a phrase has, which is enough to be no accident. */
static inline size_t mp_phrase_length(const struct mp_text *text)
{
	return text->is_source ? 4 : 2;
}

uint64_t mp_hash_phrase(const struct mp_text *text, size_t first, size_t length);

#endif
