// A function as a row of items to compare: the tokens of its source, or without that the places where it has code.
// Each item has the code that the build made of it.
#ifndef MP_MATCH_TEXTS_H
#define MP_MATCH_TEXTS_H

#include "match/builds.h"
#include "match/pairing.h"

/** What a spot calls, where that is not the GUID of a function. */
enum { MP_CALLS_NOTHING, MP_CALLS_ANYTHING };

/** The code of an item that has one discriminator and one callee. */
struct mp_spot {
	uint32_t item;
	uint32_t discriminator; // its base, as in a profile
	uint64_t callee;
};

/** The order of the spots of one item. */
static inline int mp_order_of_spots(const struct mp_spot *a, const struct mp_spot *b)
{
	return a->discriminator != b->discriminator ? MP_ORDER(a->discriminator, b->discriminator)
												: MP_ORDER(b->callee, a->callee);
}

struct mp_item {
	uint32_t hash;
	uint32_t line_hash; // of all items on its line, once the text has been paired
	int32_t line;       // its offset
	uint32_t column;
	uint32_t part; // 0, unless it is from a function that was spliced in
	uint32_t first_spot, spot_count;
};

struct mp_text {
	MP_VEC(struct mp_item) items;
	MP_VEC(struct mp_spot) spots; // in the order of their items
	bool is_source;
};

enum mp_text_kind {
	MP_SOURCE_TEXT,     // empty if the source is not to be had
	MP_OWN_PLACES,      // the places from the function's first line on
	MP_INCLUDED_PLACES, // the others, as after #include or #line
};

/** Callees go by the names of their partners if `pairing`, which may be NULL, starts from this build. */
MP_MUST_USE struct mp_error *mp_take_text(struct mp_text *text, struct mp_build *build, uint32_t function,
										  enum mp_text_kind kind, const struct mp_pairing *pairing);
/** Takes the best kind of text that both functions have, which is never the included code. */
MP_MUST_USE struct mp_error *mp_take_texts(struct mp_text *old, struct mp_text *new, struct mp_builds *builds,
										   uint32_t function, uint32_t partner, const struct mp_pairing *pairing);
/** Appends some items of another text, with their spots. */
MP_MUST_USE struct mp_error *mp_append_items(struct mp_text *text, const struct mp_text *other, size_t first,
											 size_t end, uint32_t part);
/** Whether the two have the same items and code on the same lines. */
bool mp_same_text(const struct mp_text *a, const struct mp_text *b);
void mp_text_deinit(struct mp_text *text);

static inline bool mp_share_line(const struct mp_item *a, const struct mp_item *b)
{
	return a->line == b->line && a->part == b->part;
}

static inline bool mp_starts_line(const struct mp_text *text, size_t item)
{
	return !item || item == text->items.count || !mp_share_line(&text->items.items[item - 1], &text->items.items[item]);
}

/** The first item of the next line. */
static inline size_t mp_line_end(const struct mp_text *text, size_t item)
{
	while (!mp_starts_line(text, ++item))
		continue;
	return item;
}

struct mp_spots {
	const struct mp_spot *items;
	size_t count;
};

/** Those of the items from `first` up to `end`, which is greater. */
static inline struct mp_spots mp_spots_of(const struct mp_text *text, size_t first, size_t end)
{
	const struct mp_item *from = &text->items.items[first], *last = &text->items.items[end - 1];
	size_t count = last->first_spot + last->spot_count - from->first_spot;
	return (struct mp_spots){count ? text->spots.items + from->first_spot : NULL, count};
}

#endif
