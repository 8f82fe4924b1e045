#include "match/helpers.h"

// The helpers together may have so many times the items of the old text, and so many more for their headings. That
// bounds the work for a function that calls very many.
enum { MOST_GROWTH = 4, ROOM_FOR_HEADINGS = 64 };
// A helper has old code if so many of its items in a hundred have an equal partner, in a line that mostly has.
enum { LEAST_PERCENT_OF_OLD_CODE = 33 };

struct splicer {
	struct mp_build *later;
	const struct mp_pairing *pairing;
	mp_helpers *helpers;
	struct mp_text whole;
	size_t room;
};

static void splicer_deinit(struct splicer *splicer)
{
	mp_text_deinit(&splicer->whole);
}

static struct mp_error *splice_callee(struct splicer *splicer, const struct mp_text *caller, const struct mp_spot *call)
{
	const struct mp_inventory *inventory = &splicer->later->inventory;
	uint32_t callee = mp_keys_find(&inventory->guids, call->callee);
	size_t places = callee == MP_NO_ID ? 0 : inventory->functions.items[callee].places.count;
	if (!places || places > splicer->room || splicer->pairing->is_taken.items[callee])
		return NULL;
	MP_AUTO(mp_text) text = {0};
	MP_TRY(mp_take_text(&text, splicer->later, callee, caller->is_source ? MP_SOURCE_TEXT : MP_OWN_PLACES, NULL));
	splicer->room -= MP_MIN(splicer->room, text.items.count ? text.items.count : places);
	if (!text.items.count)
		return NULL;
	MP_TRY(MP_PUSH(splicer->helpers, (struct mp_helper){callee, mp_location_of_spot(caller, call)}));
	return mp_append_items(&splicer->whole, &text, 0, text.items.count, (uint32_t)splicer->helpers->count);
}

// A helper follows the line that calls it, as it does a condition or the head of a loop.
static struct mp_error *splice(struct splicer *splicer, const struct mp_text *text)
{
	for (size_t first = 0, end; first < text->items.count; first = end) {
		end = mp_line_end(text, first);
		struct mp_spots spots = mp_spots_of(text, first, end);
		MP_TRY(mp_append_items(&splicer->whole, text, first, end, 0));
		MP_EACH(spot, &spots)
			MP_TRY(splice_callee(splicer, text, spot));
	}
	return NULL;
}

static void judge_helper(const struct mp_text_pairs *pairs, size_t first, size_t end, struct mp_helper *helper)
{
	size_t old = 0;
	for (size_t line = first, line_end; line < end; line = line_end) {
		size_t lasting = 0;
		line_end = mp_line_end(&pairs->new, line);
		for (size_t i = line; i < line_end; i++)
			lasting += pairs->origins.items[i] != MP_NO_ID && mp_item_lasts(pairs, pairs->origins.items[i]);
		old += 2 * lasting > line_end - line ? lasting : 0;
	}
	helper->has_old_code = 100 * old >= LEAST_PERCENT_OF_OLD_CODE * (end - first);
}

// Returns whether it hid any. Their items then equal no old one, and so draw none away by chance.
static bool hide_new_code(struct mp_text_pairs *pairs, mp_helpers *helpers)
{
	struct mp_item *items = pairs->new.items.items;
	bool has_hidden = false;
	for (size_t first = 0, end; first < pairs->new.items.count; first = end) {
		uint32_t part = items[first].part;
		for (end = first; end < pairs->new.items.count && items[end].part == part;)
			end++;
		if (part)
			judge_helper(pairs, first, end, &helpers->items[part - 1]);
		for (size_t i = first; part && !helpers->items[part - 1].has_old_code && i < end; i++) {
			items[i].hash = items[i].column = UINT32_MAX;
			has_hidden = true;
		}
	}
	return has_hidden;
}

struct mp_error *mp_pair_texts_with_helpers(struct mp_text_pairs *pairs, mp_helpers *helpers, struct mp_build *later,
											const struct mp_pairing *pairing)
{
	MP_AUTO(splicer) splicer = {later,
								pairing,
								helpers,
								{.is_source = pairs->new.is_source},
								MOST_GROWTH * pairs->old.items.count + ROOM_FOR_HEADINGS};
	MP_TRY(splice(&splicer, &pairs->new));
	MP_SWAP(pairs->new, splicer.whole);
	MP_TRY(mp_pair_texts(pairs));
	return hide_new_code(pairs, helpers) ? mp_pair_texts(pairs) : NULL;
}
