#include "match/texts.h"

#include "base/hash.h"
#include "model/sample/discriminator.h"

// Past its last code a function is read up to its closing brace. The branches of an #if may leave a brace open.
enum { MOST_LINES_WITHOUT_CODE = 200 };

struct reader {
	struct mp_text *text;
	const struct mp_inventory *inventory;
	const struct mp_pairing *pairing;
	mp_code_places places; // in the order of the source
};

static void reader_deinit(struct reader *reader)
{
	MP_VEC_FREE(&reader->places);
}

static bool is_included(const struct mp_code_place *place)
{
	return place->is_in_other_file || place->line_offset < 0;
}

static int32_t last_line_of(const struct mp_inventory_function *function)
{
	int32_t last = 0;
	MP_EACH(place, &function->places)
		if (!is_included(place))
			last = MP_MAX(last, place->line_offset);
	return last;
}

static int by_place_in_source(const void *first, const void *second)
{
	const struct mp_code_place *a = first, *b = second;
	return a->line_offset != b->line_offset ? MP_ORDER(a->line_offset, b->line_offset)
											: MP_ORDER(a->position, b->position);
}

static uint64_t callee_at(const struct reader *reader, const struct mp_code_place *place)
{
	if (!place->is_call || !mp_is_function(place->callee))
		return place->is_call ? MP_CALLS_ANYTHING : MP_CALLS_NOTHING;
	const struct mp_pairing *pairing = reader->pairing;
	bool has_partner = pairing && pairing->before == reader->inventory && mp_partner_of(pairing, place->callee);
	return has_partner ? pairing->after->guids.list.items[pairing->partners.items[place->callee]]
					   : reader->inventory->guids.list.items[place->callee];
}

static struct mp_error *add_spot(struct reader *reader, const struct mp_code_place *place, size_t item)
{
	uint32_t base = reader->inventory->is_flow_sensitive ? place->discriminator & MP_FLOW_SENSITIVE_BASE
														 : mp_decode_discriminator(place->discriminator, false).base;
	return MP_PUSH(&reader->text->spots, (struct mp_spot){(uint32_t)item, base, callee_at(reader, place)});
}

static uint32_t hash_of_sign(char sign)
{
	return (uint32_t)mp_hash_bytes(&sign, 1);
}

static struct mp_error *take_tokens(struct mp_text *text, const mp_tokens *file,
									const struct mp_inventory_function *function)
{
	uint32_t opening = hash_of_sign('{'), closing = hash_of_sign('}');
	int64_t last = last_line_of(function), depth = 0;
	for (size_t i = MP_COUNT_LEADING(token, file, token->line < function->line); i < file->count; i++) {
		const struct mp_token *token = &file->items[i];
		int64_t line = token->line - function->line;
		if (line > last + (depth > 0 ? MOST_LINES_WITHOUT_CODE : 0))
			break;
		depth += (token->hash == opening) - (token->hash == closing);
		MP_TRY(MP_PUSH(&text->items, (struct mp_item){token->hash, .line = (int32_t)line, token->column}));
	}
	return NULL;
}

// Code belongs to the last token of its line that does not start after it, and without a column to the first. The
// prologue has no column, and belongs to the opening brace. Code on a line without tokens shows that the file was
// misread, and leaves the text empty.
static struct mp_error *find_tokens_of_places(struct reader *reader)
{
	const struct mp_item *items = reader->text->items.items;
	size_t count = reader->text->items.count, at = 0, brace = 0;
	while (brace < count && items[brace].hash != hash_of_sign('{'))
		brace++;
	MP_EACH(place, &reader->places) {
		while (at < count && items[at].line < place->line_offset)
			at++;
		if (at == count || items[at].line != place->line_offset) {
			reader->text->items.count = reader->text->spots.count = 0;
			break;
		}
		while (!mp_starts_line(reader->text, at + 1) && items[at + 1].column <= mp_column_of(place->position))
			at++;
		bool is_prologue = !mp_column_of(place->position) && brace < count && items[brace].line == place->line_offset;
		MP_TRY(add_spot(reader, place, is_prologue ? brace : at));
	}
	return NULL;
}

static struct mp_error *take_places(struct reader *reader)
{
	struct mp_text *text = reader->text;
	MP_EACH(place, &reader->places) {
		if (!text->items.count || by_place_in_source(place - 1, place))
			MP_TRY(MP_PUSH(&text->items, (struct mp_item){.line = place->line_offset, mp_column_of(place->position)}));
		MP_TRY(add_spot(reader, place, text->items.count - 1));
	}
	return NULL;
}

static int by_item(const void *first, const void *second)
{
	const struct mp_spot *a = first, *b = second;
	return a->item != b->item ? MP_ORDER(a->item, b->item) : mp_order_of_spots(a, b);
}

// A call stands for the other code of its discriminator too.
static void deal_out_spots(struct mp_text *text)
{
	size_t kept = 0;
	MP_SORT(&text->spots, by_item);
	MP_EACH(spot, &text->spots) {
		struct mp_spot last = kept ? text->spots.items[kept - 1] : *spot;
		last.callee = spot->callee ? last.callee : MP_CALLS_NOTHING;
		if (kept && !by_item(&last, spot))
			continue;
		text->items.items[spot->item].spot_count++;
		text->spots.items[kept++] = *spot;
	}
	text->spots.count = kept;
	for (size_t i = 1; i < text->items.count; i++)
		text->items.items[i].first_spot = text->items.items[i - 1].first_spot + text->items.items[i - 1].spot_count;
}

// A place is known by what it calls, or else by its distance from the one before, which no indentation changes.
static void hash_places(struct mp_text *text)
{
	for (size_t i = 0; i < text->items.count; i++) {
		struct mp_item *item = &text->items.items[i];
		struct mp_spots spots = mp_spots_of(text, i, i + 1);
		uint64_t callee = MP_CALLS_NOTHING;
		MP_EACH(spot, &spots)
			callee = MP_MAX(callee, spot->callee);
		uint32_t step = mp_starts_line(text, i) || !item[-1].column ? 0 : item->column - item[-1].column;
		item->hash = (uint32_t)mp_hash_pair(callee, callee > MP_CALLS_ANYTHING ? 0 : step);
	}
}

struct mp_error *mp_take_text(struct mp_text *text, struct mp_build *build, uint32_t function, enum mp_text_kind kind,
							  const struct mp_pairing *pairing)
{
	const struct mp_inventory_function *own = &build->inventory.functions.items[function];
	MP_AUTO(reader) reader = {text, &build->inventory, pairing};
	MP_EACH(place, &own->places)
		if (is_included(place) == (kind == MP_INCLUDED_PLACES))
			MP_TRY(MP_PUSH(&reader.places, *place));
	MP_SORT(&reader.places, by_place_in_source);
	text->is_source = kind == MP_SOURCE_TEXT;
	if (text->is_source) {
		const struct mp_source_file *file;
		MP_TRY(mp_source_of(&build->sources, function, &file));
		MP_TRY(take_tokens(text, &file->tokens, own));
	}
	MP_TRY(text->is_source ? find_tokens_of_places(&reader) : take_places(&reader));
	deal_out_spots(text);
	if (!text->is_source)
		hash_places(text);
	return NULL;
}

struct mp_error *mp_take_texts(struct mp_text *old, struct mp_text *new, struct mp_builds *builds, uint32_t function,
							   uint32_t partner, const struct mp_pairing *pairing)
{
	const struct mp_inventory_function *was = &builds->before.inventory.functions.items[function],
									   *is = &builds->after.inventory.functions.items[partner];
	const struct mp_source_file *old_file, *new_file;
	MP_TRY(mp_source_of(&builds->before.sources, function, &old_file));
	MP_TRY(mp_source_of(&builds->after.sources, partner, &new_file));
	// Both builds may name one path. In very regular code the later text then happens to fit the earlier build. The
	// last line with code is the weaker sign, since the optimiser changes it too.
	bool is_overwritten = old_file->digest == new_file->digest &&
						  (was->line != is->line || (old_file->may_be_edited && last_line_of(was) != last_line_of(is)));
	if (!is_overwritten) {
		MP_TRY(mp_take_text(old, &builds->before, function, MP_SOURCE_TEXT, pairing));
		MP_TRY(mp_take_text(new, &builds->after, partner, MP_SOURCE_TEXT, pairing));
	}
	if (old->items.count && new->items.count)
		return NULL;
	old->items.count = old->spots.count = new->items.count = new->spots.count = 0;
	MP_TRY(mp_take_text(old, &builds->before, function, MP_OWN_PLACES, pairing));
	return mp_take_text(new, &builds->after, partner, MP_OWN_PLACES, pairing);
}

struct mp_error *mp_append_items(struct mp_text *text, const struct mp_text *other, size_t first, size_t end,
								 uint32_t part)
{
	for (size_t i = first; i < end; i++) {
		struct mp_item item = other->items.items[i];
		struct mp_spots spots = mp_spots_of(other, i, i + 1);
		item.part = part;
		item.first_spot = (uint32_t)text->spots.count;
		MP_EACH(spot, &spots) {
			MP_TRY(MP_PUSH(&text->spots, *spot));
			text->spots.items[text->spots.count - 1].item = (uint32_t)text->items.count;
		}
		MP_TRY(MP_PUSH(&text->items, item));
	}
	return NULL;
}

bool mp_same_text(const struct mp_text *a, const struct mp_text *b)
{
	bool is_same = a->items.count == b->items.count && a->spots.count == b->spots.count;
	for (size_t i = 0; is_same && i < a->items.count; i++)
		is_same = a->items.items[i].hash == b->items.items[i].hash && a->items.items[i].line == b->items.items[i].line;
	for (size_t i = 0; is_same && i < a->spots.count; i++)
		is_same = !by_item(&a->spots.items[i], &b->spots.items[i]);
	return is_same;
}

void mp_text_deinit(struct mp_text *text)
{
	MP_VEC_FREE(&text->items);
	MP_VEC_FREE(&text->spots);
}
