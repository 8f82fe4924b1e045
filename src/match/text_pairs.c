#include "match/text_pairs.h"

#include "match/alignment.h"

// Texts with more pairs of items than this are first cut at landmarks: runs of items that each of them has once. The
// cut is in the middle of the run, where an edit at its ends cannot mislead.
enum { MOST_PAIRS_WITHOUT_LANDMARKS = 1 << 20, LANDMARK_LENGTH = 16 };
// A shorter line, such as "break;" or "} else {", is the same by chance.
enum { SHORTEST_DISPLACED_LINE = 4 };
// Of the shorter text, so many items in a hundred must last in phrases. Unrelated functions have about ten.
enum { LEAST_PERCENT_IN_PHRASES = 25 };

struct span {
	size_t old, old_end, new, new_end;
};

struct stretch {
	const struct mp_text_pairs *pairs;
	struct span span;
};

// Of equally long pairings the one wins that keeps lines whole, that passes over code which an #if has switched off,
// and that moves least.
static uint32_t likeness_of_tokens(const struct mp_item *old, const struct mp_item *new)
{
	enum { SAME_TOKEN = 1 << 20, SAME_LINE_TEXT = 4, BOTH_HAVE_CODE = 2 };
	if (old->hash != new->hash)
		return 0;
	return SAME_TOKEN + (old->line_hash == new->line_hash ? SAME_LINE_TEXT : 0) +
		   (old->spot_count && new->spot_count ? BOTH_HAVE_CODE : 0) + mp_share_line(old, new);
}

// A callee outweighs all else together.
static uint32_t likeness_of_places(const struct mp_text_pairs *pairs, const struct mp_item *old,
								   const struct mp_item *new)
{
	enum { SAME_CALLEE = 32, SAME_STEP = 6, SAME_COLUMN = 6, SAME_LINE_SHAPE = 6, SAME_DISCRIMINATOR = 2 };
	const struct mp_spot *was = &pairs->old.spots.items[old->first_spot],
						 *is = &pairs->new.spots.items[new->first_spot];
	uint32_t points = old->hash != new->hash ? 0 : was->callee > MP_CALLS_ANYTHING ? SAME_CALLEE : SAME_STEP;
	points += old->column == new->column ? SAME_COLUMN : 0;
	if (!points)
		return 0;
	return points + (old->line_hash == new->line_hash ? SAME_LINE_SHAPE : 0) +
		   (was->discriminator == is->discriminator ? SAME_DISCRIMINATOR : 0) + mp_share_line(old, new);
}

static uint32_t likeness(const void *context, size_t old_item, size_t new_item)
{
	const struct stretch *stretch = context;
	const struct mp_text_pairs *pairs = stretch->pairs;
	const struct mp_item *old = &pairs->old.items.items[stretch->span.old + old_item],
						 *new = &pairs->new.items.items[stretch->span.new + new_item];
	return pairs->old.is_source ? likeness_of_tokens(old, new) : likeness_of_places(pairs, old, new);
}

static void pair(struct mp_text_pairs *pairs, size_t old, size_t new)
{
	if (pairs->partners.items[old] != MP_NO_ID)
		pairs->origins.items[pairs->partners.items[old]] = MP_NO_ID;
	if (pairs->origins.items[new] != MP_NO_ID)
		pairs->partners.items[pairs->origins.items[new]] = MP_NO_ID;
	pairs->partners.items[old] = (uint32_t)new;
	pairs->origins.items[new] = (uint32_t)old;
}

// Lines of places often have the same shape, so those must have their columns too.
static bool is_beyond_doubt(const struct mp_text_pairs *pairs, size_t old_item, size_t new_item)
{
	const struct mp_item *old = &pairs->old.items.items[old_item], *new = &pairs->new.items.items[new_item];
	return old->hash == new->hash && old->line_hash == new->line_hash &&
		   (pairs->old.is_source || old->column == new->column);
}

static void pair_ends(struct mp_text_pairs *pairs, struct span *span)
{
	while (span->old < span->old_end && span->new < span->new_end && is_beyond_doubt(pairs, span->old, span->new))
		pair(pairs, span->old++, span->new++);
	while (span->old < span->old_end && span->new < span->new_end &&
		   is_beyond_doubt(pairs, span->old_end - 1, span->new_end - 1))
		pair(pairs, --span->old_end, --span->new_end);
}

static struct mp_error *align(struct mp_text_pairs *pairs, struct span span)
{
	pair_ends(pairs, &span);
	struct mp_alignment alignment = {span.old_end - span.old, span.new_end - span.new, likeness,
									 &(struct stretch){pairs, span}};
	if (!alignment.old_count || !alignment.new_count)
		return NULL;
	MP_AUTO_FREE uint32_t *partners = NULL;
	MP_TRY(MP_ALLOCATE(&partners, alignment.old_count));
	MP_TRY(mp_align(&alignment, partners));
	for (size_t i = 0; i < alignment.old_count; i++)
		if (partners[i] != MP_NO_ID)
			pair(pairs, span.old + i, span.new + partners[i]);
	return NULL;
}

// Where each text has something, such as a line or a run of items.
struct sighting {
	uint32_t counts[2], items[2]; // old and new
};

struct sightings {
	struct mp_keys hashes;
	MP_VEC(struct sighting) list;
};

static void sightings_deinit(struct sightings *sightings)
{
	mp_keys_deinit(&sightings->hashes);
	MP_VEC_FREE(&sightings->list);
}

static struct mp_error *sight(struct sightings *sightings, uint64_t hash, bool is_new, size_t item)
{
	uint32_t number;
	MP_TRY(mp_keys_add(&sightings->hashes, hash, &number));
	MP_TRY(MP_RESIZE(&sightings->list, sightings->hashes.list.count));
	sightings->list.items[number].counts[is_new]++;
	sightings->list.items[number].items[is_new] = (uint32_t)item;
	return NULL;
}

static bool is_once_in_each(const struct sighting *sighting)
{
	return sighting->counts[0] == 1 && sighting->counts[1] == 1;
}

uint64_t mp_hash_phrase(const struct mp_text *text, size_t first, size_t length)
{
	uint64_t hash = text->is_source;
	for (size_t i = first; i < first + length; i++)
		hash = mp_hash_u64(hash + text->items.items[i].hash);
	return hash;
}

// Cuts at the longest series of landmarks that both texts have in the same order, from the end backwards.
static struct mp_error *align_between_landmarks(struct mp_text_pairs *pairs, struct span span)
{
	MP_AUTO(sightings) seen = {0};
	for (size_t i = span.old; i + LANDMARK_LENGTH <= span.old_end; i++)
		MP_TRY(sight(&seen, mp_hash_phrase(&pairs->old, i, LANDMARK_LENGTH), false, i + LANDMARK_LENGTH / 2));
	for (size_t i = span.new; i + LANDMARK_LENGTH <= span.new_end; i++)
		MP_TRY(sight(&seen, mp_hash_phrase(&pairs->new, i, LANDMARK_LENGTH), true, i + LANDMARK_LENGTH / 2));

	MP_AUTO_FREE mp_u32_vec lasts = {0}; // of the best series of each length
	MP_AUTO_FREE uint32_t *previous = NULL;
	MP_TRY(MP_ALLOCATE(&previous, seen.list.count));
	for (uint32_t i = 0; i < seen.list.count; i++) {
		if (!is_once_in_each(&seen.list.items[i]))
			continue;
		size_t length = MP_COUNT_LEADING(last, &lasts, seen.list.items[*last].items[1] < seen.list.items[i].items[1]);
		previous[i] = length ? lasts.items[length - 1] : MP_NO_ID;
		MP_TRY(MP_RESIZE(&lasts, MP_MAX(lasts.count, length + 1)));
		lasts.items[length] = i;
	}
	for (uint32_t i = lasts.count ? lasts.items[lasts.count - 1] : MP_NO_ID; i != MP_NO_ID; i = previous[i]) {
		size_t old = seen.list.items[i].items[0], new = seen.list.items[i].items[1];
		pair(pairs, old, new);
		MP_TRY(align(pairs, (struct span){old + 1, span.old_end, new + 1, span.new_end}));
		span.old_end = old;
		span.new_end = new;
	}
	return align(pairs, span);
}

// Whether the items of a line all have partners, which follow one another.
static bool is_settled(const mp_u32_vec *partners, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		if (partners->items[i] == MP_NO_ID || partners->items[i] - partners->items[first] != i - first)
			return false;
	return true;
}

static struct mp_error *sight_loose_lines(struct sightings *seen, const struct mp_text_pairs *pairs, bool is_new)
{
	const struct mp_text *text = is_new ? &pairs->new : &pairs->old;
	for (size_t first = 0, end; first < text->items.count; first = end) {
		end = mp_line_end(text, first);
		if (end - first >= SHORTEST_DISPLACED_LINE &&
			!is_settled(is_new ? &pairs->origins : &pairs->partners, first, end))
			MP_TRY(sight(seen, text->items.items[first].line_hash, is_new, first));
	}
	return NULL;
}

// The lines around a displaced one go with it for as long as they are the same.
static void move_block(struct mp_text_pairs *pairs, size_t old, size_t new)
{
	while (old && new && is_beyond_doubt(pairs, old - 1, new - 1) && pairs->partners.items[old - 1] != new - 1) {
		old--;
		new--;
	}
	for (; old < pairs->old.items.count && new < pairs->new.items.count && is_beyond_doubt(pairs, old, new);
		 old++, new++)
		pair(pairs, old, new);
}

static struct mp_error *pair_displaced_lines(struct mp_text_pairs *pairs)
{
	MP_AUTO(sightings) seen = {0};
	MP_TRY(sight_loose_lines(&seen, pairs, false));
	MP_TRY(sight_loose_lines(&seen, pairs, true));
	MP_EACH(line, &seen.list) {
		size_t old = line->items[0], new = line->items[1];
		if (is_once_in_each(line) &&
			(pairs->partners.items[old] != new || !is_settled(&pairs->partners, old, mp_line_end(&pairs->old, old))))
			move_block(pairs, old, new);
	}
	return NULL;
}

static void pair_replacements(struct mp_text_pairs *pairs)
{
	const uint32_t *partners = pairs->partners.items;
	size_t count = pairs->partners.count;
	for (size_t first = 0, end; first < count; first = end + 1) {
		for (end = first; end < count && partners[end] == MP_NO_ID;)
			end++;
		size_t new = first ? partners[first - 1] + 1 : 0, new_end = end < count ? partners[end] : pairs->origins.count;
		bool is_replaced = new + (end - first) == new_end;
		for (size_t i = new; is_replaced && i < new_end; i++)
			is_replaced = pairs->origins.items[i] == MP_NO_ID;
		for (size_t i = first; is_replaced && i < end; i++)
			pair(pairs, i, new + (i - first));
	}
}

static bool is_call(const struct mp_text *places, size_t item)
{
	return places->spots.items[places->items.items[item].first_spot].callee > MP_CALLS_ANYTHING;
}

// Another layout changes the columns and the lines of places, but neither their number nor what each calls. It does not
// take a whole line elsewhere either, as an edit does that removes as many places as it adds.
static bool is_only_laid_out_anew(const struct mp_text_pairs *pairs)
{
	bool is_so = pairs->partners.count == pairs->origins.count;
	for (size_t i = 0; is_so && i < pairs->partners.count; i++) {
		uint32_t partner = pairs->partners.items[i];
		bool has_company = !mp_starts_line(&pairs->old, i + 1);
		is_so = is_call(&pairs->old, i) == is_call(&pairs->new, i) &&
				(partner == i || partner == MP_NO_ID ||
				 !(is_call(&pairs->old, i) || (has_company && is_beyond_doubt(pairs, i, partner))));
	}
	return is_so;
}

static void hash_lines(struct mp_text *text)
{
	for (size_t first = 0, end; first < text->items.count; first = end) {
		uint64_t hash = 0;
		end = mp_line_end(text, first);
		for (size_t i = first; i < end; i++)
			hash = mp_hash_pair(hash, text->items.items[i].hash);
		for (size_t i = first; i < end; i++)
			text->items.items[i].line_hash = (uint32_t)hash;
	}
}

static struct mp_error *clear(mp_u32_vec *partners, size_t count)
{
	MP_TRY(MP_RESIZE(partners, count));
	MP_EACH(partner, partners)
		*partner = MP_NO_ID;
	return NULL;
}

struct mp_error *mp_pair_texts(struct mp_text_pairs *pairs)
{
	struct span span = {0, pairs->old.items.count, 0, pairs->new.items.count};
	MP_TRY(clear(&pairs->partners, span.old_end));
	MP_TRY(clear(&pairs->origins, span.new_end));
	hash_lines(&pairs->old);
	hash_lines(&pairs->new);
	pair_ends(pairs, &span);
	bool is_long = (span.old_end - span.old) * (span.new_end - span.new) > MOST_PAIRS_WITHOUT_LANDMARKS;
	MP_TRY(is_long ? align_between_landmarks(pairs, span) : align(pairs, span));
	if (pairs->old.is_source)
		MP_TRY(pair_displaced_lines(pairs));
	else if (is_only_laid_out_anew(pairs))
		for (size_t i = 0; i < pairs->partners.count; i++)
			pair(pairs, i, i);
	pair_replacements(pairs);
	return NULL;
}

bool mp_are_related(const struct mp_text_pairs *pairs)
{
	size_t shorter = MP_MIN(pairs->old.items.count, pairs->new.items.count), lasting = 0, run = 0;
	bool is_one_for_one = pairs->partners.count == pairs->origins.count;
	size_t phrase = MP_MIN(mp_phrase_length(&pairs->old), shorter);
	for (size_t i = 0; i < pairs->partners.count; i++) {
		bool goes_on = run && pairs->partners.items[i] == pairs->partners.items[i - 1] + 1;
		run = !mp_item_lasts(pairs, i) ? 0 : goes_on ? run + 1 : 1;
		lasting += run == phrase ? run : run > phrase;
		is_one_for_one &= pairs->partners.items[i] == i;
	}
	return is_one_for_one || 100 * lasting >= LEAST_PERCENT_IN_PHRASES * shorter;
}

void mp_text_pairs_deinit(struct mp_text_pairs *pairs)
{
	mp_text_deinit(&pairs->old);
	mp_text_deinit(&pairs->new);
	MP_VEC_FREE(&pairs->partners);
	MP_VEC_FREE(&pairs->origins);
}
