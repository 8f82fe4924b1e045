#include "match/line_moves.h"

#include "match/alignment.h"
#include "model/sample/discriminator.h"

// In a move of a whole line, whose code keeps its discriminators.
#define ANY_DISCRIMINATOR UINT32_MAX

// Without the source, so many lines at most are taken along by the two around them.
enum { WIDEST_GAP = 64 };
// Of the spots of one item. Generated code may have all its calls in one macro, or past the last column that is kept.
enum { MOST_SEARCHED = 256 };

struct finder {
	struct mp_line_moves *moves;
	const struct mp_text_pairs *pairs;
	bool lacks_discriminators;      // the later build has none, though the compiler will give its code some
	bool *is_claimed;               // by new spot: an old call has become it
	mp_u32_vec strays;              // old spots with a call that their partners do not make
	mp_u32_vec unplaced;            // old spots that have no partners, on lines that last
	struct mp_keys placed, reached; // the old locations and the new targets of the counts so far
};

static void finder_deinit(struct finder *finder)
{
	free(finder->is_claimed);
	MP_VEC_FREE(&finder->strays);
	MP_VEC_FREE(&finder->unplaced);
	mp_keys_deinit(&finder->placed);
	mp_keys_deinit(&finder->reached);
}

static struct mp_line_target target_on(const struct mp_item *item, uint32_t discriminator)
{
	return (struct mp_line_target){item->part, {(uint16_t)item->line, discriminator}};
}

static struct mp_line_target target_of(const struct mp_text *text, const struct mp_spot *spot)
{
	return target_on(&text->items.items[spot->item], spot->discriminator);
}

static uint64_t key_of(struct mp_line_target target)
{
	return mp_hash_pair(target.part, mp_location_key(target.at));
}

static struct mp_error *move_line(struct mp_line_moves *moves, int64_t from, uint32_t part, int64_t to)
{
	return MP_PUSH(&moves->list, (struct mp_line_move){{(uint16_t)from, ANY_DISCRIMINATOR},
													   .to = {part, {(uint16_t)to, ANY_DISCRIMINATOR}}});
}

static struct mp_error *move_count(struct finder *finder, const struct mp_spot *spot, struct mp_line_target to)
{
	struct mp_sample_location from = mp_location_of_spot(&finder->pairs->old, spot);
	MP_TRY(mp_keys_add(&finder->placed, mp_location_key(from), NULL));
	MP_TRY(mp_keys_add(&finder->reached, key_of(to), NULL));
	return MP_PUSH(&finder->moves->list, (struct mp_line_move){from, .to = to});
}

static struct mp_error *move_call(struct finder *finder, const struct mp_spot *spot, struct mp_line_target to)
{
	return MP_PUSH(&finder->moves->list,
				   (struct mp_line_move){mp_location_of_spot(&finder->pairs->old, spot), spot->callee, to});
}

static struct mp_error *note_spot(const struct finder *finder, mp_u32_vec *list, const struct mp_spot *spot)
{
	return MP_PUSH(list, (uint32_t)(spot - finder->pairs->old.spots.items));
}

static struct mp_spots spots_of_partner(const struct mp_text_pairs *pairs, size_t item)
{
	uint32_t partner = pairs->partners.items[item];
	return partner == MP_NO_ID ? (struct mp_spots){0} : mp_spots_of(&pairs->new, partner, (size_t)partner + 1);
}

// A build with a profile turns indirect calls into direct ones, and one without turns them back.
static bool may_be_same_call(const struct mp_spot *was, const struct mp_spot *is)
{
	return was->callee && is->callee &&
		   (was->callee == is->callee || was->callee == MP_CALLS_ANYTHING || is->callee == MP_CALLS_ANYTHING);
}

// The spot of the item's partner that makes the call, with its discriminator if there is a choice. NULL if none does.
static const struct mp_spot *same_call(const struct mp_text_pairs *pairs, const struct mp_spot *call)
{
	struct mp_spots spots = spots_of_partner(pairs, call->item);
	size_t at = MP_COUNT_LEADING(spot, &spots, mp_order_of_spots(spot, call) < 0);
	if (at < spots.count && !mp_order_of_spots(&spots.items[at], call))
		return &spots.items[at];
	for (size_t i = 0; i < MP_MIN(spots.count, MOST_SEARCHED); i++)
		if (spots.items[i].callee == call->callee)
			return &spots.items[i];
	return NULL;
}

static void claim(struct finder *finder, const struct mp_spot *new)
{
	finder->is_claimed[new - finder->pairs->new.spots.items] = true;
}

// A line of the old text.
struct line {
	size_t first, end;
	size_t paired; // of its items
	size_t middle; // of those; the line of its partner is the line's home
	bool lasts;
};

static struct line line_from(const struct mp_text_pairs *pairs, size_t first)
{
	struct line line = {first, mp_line_end(&pairs->old, first)};
	for (size_t i = first; i < line.end; i++)
		line.paired += mp_partner_item(pairs, i) != NULL;
	for (size_t i = first, seen = 0; i < line.end && 2 * seen < line.paired; i++) {
		line.middle = i;
		seen += mp_partner_item(pairs, i) != NULL;
	}
	// A sign or two that a rewritten line has in common with another are no reason to give it that line's counts. But
	// much of a first line may be no part of the later text, such as a return type or the call around a lambda.
	line.lasts = 2 * line.paired >= line.end - first || (!first && pairs->old.is_source && line.paired);
	return line;
}

// Places come and go with the optimiser, but tokens do not.
static bool is_from(const struct mp_text_pairs *pairs, size_t new_item, const struct line *line)
{
	uint32_t origin = pairs->origins.items[new_item];
	return origin == MP_NO_ID ? !pairs->old.is_source : origin >= line->first && origin < line->end;
}

// The compiler numbers the blocks and calls of a line before it optimises. So a line that is still one line, with
// nothing added, keeps its discriminators, unless a macro in it has changed.
static bool is_intact(const struct finder *finder, const struct line *line)
{
	const struct mp_text_pairs *pairs = finder->pairs;
	size_t home = pairs->partners.items[line->middle];
	for (size_t i = home; !mp_starts_line(&pairs->new, i); i--)
		if (!is_from(pairs, i - 1, line))
			return false;
	for (size_t i = home + 1; !mp_starts_line(&pairs->new, i); i++)
		if (!is_from(pairs, i, line))
			return false;
	for (size_t i = line->first; i < line->end; i++) {
		const struct mp_item *partner = mp_partner_item(pairs, i);
		if (partner ? !mp_share_line(partner, &pairs->new.items.items[home]) : pairs->old.is_source)
			return false;
	}
	struct mp_spots spots = mp_spots_of(&pairs->old, line->first, line->end);
	MP_EACH(spot, &spots) {
		const struct mp_spot *call = spot->callee && !finder->lacks_discriminators ? same_call(pairs, spot) : NULL;
		if (call && call->discriminator != spot->discriminator)
			return false;
	}
	return true;
}

static struct mp_error *move_intact_line(struct finder *finder, const struct line *line)
{
	const struct mp_text_pairs *pairs = finder->pairs;
	const struct mp_item *home = mp_partner_item(pairs, line->middle);
	struct mp_spots spots = mp_spots_of(&pairs->old, line->first, line->end);
	MP_EACH(spot, &spots) {
		const struct mp_spot *call = spot->callee ? same_call(pairs, spot) : NULL;
		MP_TRY(mp_keys_add(&finder->placed, mp_location_key(mp_location_of_spot(&pairs->old, spot)), NULL));
		MP_TRY(mp_keys_add(&finder->reached, key_of(target_on(home, spot->discriminator)), NULL));
		if (call)
			claim(finder, call);
		else if (spot->callee)
			MP_TRY(note_spot(finder, &finder->strays, spot));
	}
	return move_line(finder->moves, pairs->old.items.items[line->first].line, home->part, home->line);
}

struct spot_rows {
	struct mp_spots old, new;
};

// All the code of a macro has one column, and so one item. It pairs in order, and first by what it calls.
static uint32_t likeness_of_spots(const void *context, size_t old_item, size_t new_item)
{
	enum { SAME_CALLEE = 16, ANY_SPOT = 4, SAME_NUMBER = 1 };
	const struct spot_rows *rows = context;
	const struct mp_spot *was = &rows->old.items[old_item], *is = &rows->new.items[new_item];
	return (was->callee && was->callee == is->callee ? SAME_CALLEE : ANY_SPOT) +
		   (was->discriminator == is->discriminator ? SAME_NUMBER : 0);
}

static struct mp_error *move_spots(struct finder *finder, size_t item)
{
	const struct mp_text_pairs *pairs = finder->pairs;
	struct spot_rows rows = {mp_spots_of(&pairs->old, item, item + 1), spots_of_partner(pairs, item)};
	MP_AUTO_FREE uint32_t *partners = NULL;
	MP_TRY(MP_ALLOCATE(&partners, rows.old.count));
	MP_TRY(mp_align(&(struct mp_alignment){rows.old.count, rows.new.count, likeness_of_spots, &rows}, partners));
	for (size_t i = 0; i < rows.old.count; i++) {
		const struct mp_spot *was = &rows.old.items[i],
							 *is = partners[i] == MP_NO_ID ? NULL : &rows.new.items[partners[i]];
		MP_TRY(is ? move_count(finder, was, target_of(&pairs->new, is)) : note_spot(finder, &finder->unplaced, was));
		if (is && may_be_same_call(was, is)) {
			claim(finder, is);
			MP_TRY(move_call(finder, was, target_of(&pairs->new, is)));
		} else if (was->callee) {
			MP_TRY(note_spot(finder, &finder->strays, was));
		}
	}
	return NULL;
}

// With no discriminators to go by, each piece of a line that was split is numbered from 0 again.
static struct mp_error *move_pieces(struct finder *finder, const struct line *line)
{
	const struct mp_text_pairs *pairs = finder->pairs;
	bool is_first = true;
	finder->moves->guesses_discriminators = true;
	for (size_t first = line->first, end; first < line->end; first = end) {
		const struct mp_item *home = NULL;
		for (end = first; end < line->end; end++) {
			const struct mp_item *partner = mp_partner_item(pairs, end);
			if (home && partner && !mp_share_line(home, partner))
				break;
			home = partner ? partner : home;
		}
		struct mp_spots spots = mp_spots_of(&pairs->old, first, end);
		uint32_t least = is_first ? 0 : UINT32_MAX;
		MP_EACH(spot, &spots)
			least = MP_MIN(least, spot->discriminator);
		MP_EACH(spot, &spots) {
			const struct mp_spot *call = spot->callee ? same_call(pairs, spot) : NULL;
			struct mp_line_target to = target_on(home, spot->discriminator - least);
			MP_TRY(move_count(finder, spot, to));
			if (call)
				claim(finder, call);
			if (spot->callee)
				MP_TRY(call ? move_call(finder, spot, to) : note_spot(finder, &finder->strays, spot));
		}
		is_first = false;
	}
	return NULL;
}

static struct mp_error *move_changed_line(struct finder *finder, const struct line *line)
{
	if (line->lasts && finder->lacks_discriminators)
		return move_pieces(finder, line);
	for (size_t i = line->first; line->lasts && i < line->end; i++)
		if (finder->pairs->old.items.items[i].spot_count)
			MP_TRY(move_spots(finder, i));
	struct mp_spots spots = mp_spots_of(&finder->pairs->old, line->first, line->end);
	MP_EACH(spot, &spots)
		if (!line->lasts && spot->callee)
			MP_TRY(note_spot(finder, &finder->strays, spot));
	return NULL;
}

// Without the source, a line whose code the optimiser has changed goes with the lines around it, if those moved alike.
static struct mp_error *move_lines(struct finder *finder)
{
	const struct mp_text_pairs *pairs = finder->pairs;
	struct mp_item last = {.line = -1}, last_home = last;
	for (struct line line = {0}; line.end < pairs->old.items.count;) {
		line = line_from(pairs, line.end);
		if (!line.lasts || !is_intact(finder, &line)) {
			MP_TRY(move_changed_line(finder, &line));
			last_home.part = line.lasts ? MP_NO_ID : last_home.part;
			continue;
		}
		MP_TRY(move_intact_line(finder, &line));
		struct mp_item own = pairs->old.items.items[line.first], home = *mp_partner_item(pairs, line.middle);
		int64_t gap = (int64_t)own.line - last.line;
		if (!pairs->old.is_source && gap <= WIDEST_GAP && home.part == last_home.part &&
			home.line - gap == last_home.line)
			for (int64_t step = 1; step < gap; step++)
				MP_TRY(move_line(finder->moves, last.line + step, home.part, last_home.line + step));
		last = own;
		last_home = home;
	}
	return NULL;
}

static int by_callee(const void *first, const void *second, void *untyped)
{
	const struct mp_spot *spots = untyped;
	uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
	return spots[a].callee != spots[b].callee ? MP_ORDER(spots[a].callee, spots[b].callee) : MP_ORDER(a, b);
}

// The optimiser may have left no trace of a call that the source still makes.
static struct mp_error *give_up_call(struct finder *finder, const struct mp_spot *call)
{
	struct mp_spots spots = spots_of_partner(finder->pairs, call->item);
	bool is_still_made = finder->pairs->old.is_source && mp_item_lasts(finder->pairs, call->item), is_indirect = false;
	spots.count = MP_MIN(spots.count, MOST_SEARCHED);
	MP_EACH(spot, &spots) {
		is_indirect |= may_be_same_call(call, spot);
		is_still_made &= !spot->callee;
	}
	return is_still_made || is_indirect ? NULL : move_call(finder, call, (struct mp_line_target){MP_NO_ID});
}

// The calls of one callee that are left over on both sides pair in order, if they are equally many.
static struct mp_error *move_stray_calls(struct finder *finder)
{
	const struct mp_spot *olds = finder->pairs->old.spots.items, *news = finder->pairs->new.spots.items;
	MP_AUTO_FREE mp_u32_vec unclaimed = {0};
	for (uint32_t i = 0; i < finder->pairs->new.spots.count; i++)
		if (news[i].callee > MP_CALLS_ANYTHING && !finder->is_claimed[i])
			MP_TRY(MP_PUSH(&unclaimed, i));
	MP_SORT_WITH(&unclaimed, by_callee, news);
	MP_SORT_WITH(&finder->strays, by_callee, olds);
	for (size_t first = 0, end; first < finder->strays.count; first = end) {
		uint64_t callee = olds[finder->strays.items[first]].callee;
		end = MP_COUNT_LEADING(stray, &finder->strays, olds[*stray].callee <= callee);
		size_t next = MP_COUNT_LEADING(spot, &unclaimed, news[*spot].callee < callee);
		bool are_as_many = MP_COUNT_LEADING(spot, &unclaimed, news[*spot].callee <= callee) - next == end - first;
		for (size_t i = first; i < end; i++) {
			const struct mp_spot *call = &olds[finder->strays.items[i]];
			if (!are_as_many) {
				MP_TRY(give_up_call(finder, call));
				continue;
			}
			struct mp_line_target to = target_of(&finder->pairs->new, &news[unclaimed.items[next++]]);
			MP_TRY(move_call(finder, call, to));
			if (mp_keys_find(&finder->placed, mp_location_key(mp_location_of_spot(&finder->pairs->old, call))) ==
				MP_NO_ID)
				MP_TRY(move_count(finder, call, to));
		}
	}
	return NULL;
}

// Code that the later build has at another token of the line, or has optimised away, keeps its discriminator if
// nothing else has come to have that.
static struct mp_error *move_unplaced_counts(struct finder *finder)
{
	const struct mp_text_pairs *pairs = finder->pairs;
	struct line line = {0};
	MP_EACH(number, &finder->unplaced) {
		const struct mp_spot *spot = &pairs->old.spots.items[*number];
		while (line.end <= spot->item)
			line = line_from(pairs, line.end);
		const struct mp_item *partner = mp_partner_item(pairs, spot->item);
		struct mp_line_target to =
			target_on(partner ? partner : mp_partner_item(pairs, line.middle), spot->discriminator);
		if (mp_keys_find(&finder->placed, mp_location_key(mp_location_of_spot(&pairs->old, spot))) == MP_NO_ID &&
			mp_keys_find(&finder->reached, key_of(to)) == MP_NO_ID)
			MP_TRY(move_count(finder, spot, to));
	}
	return NULL;
}

// The discriminators of a build with probes are those of its calls' probes.
static bool numbers_blocks(const struct mp_inventory *build)
{
	return build->has_discriminators && !build->has_probes;
}

static struct mp_error *follow_pairs(struct mp_line_moves *moves, const struct mp_text_pairs *pairs,
									 const struct mp_builds *builds)
{
	MP_AUTO(finder) finder = {moves, pairs,
							  numbers_blocks(&builds->before.inventory) && !numbers_blocks(&builds->after.inventory)};
	MP_TRY(MP_ALLOCATE(&finder.is_claimed, pairs->new.spots.count));
	MP_TRY(move_lines(&finder));
	MP_TRY(move_stray_calls(&finder));
	return move_unplaced_counts(&finder);
}

// A fresh profile has no count on a line without code. clang gains nothing from one, and to verify and to the next
// rebase it would look like a shift.
static void drop_moves_to_empty_lines(struct mp_line_moves *moves, const struct mp_inventory *later, uint32_t partner)
{
	MP_EACH(move, &moves->list) {
		uint32_t part = move->to.part;
		if (part != MP_NO_ID &&
			!mp_has_line(&later->functions.items[part ? moves->helpers.items[part - 1].function : partner],
						 move->to.at.offset))
			move->to = (struct mp_line_target){MP_NO_ID};
	}
}

static int order_of_origins(const struct mp_line_move *a, const struct mp_line_move *b)
{
	int order = MP_ORDER(mp_location_key(a->from), mp_location_key(b->from));
	return order ? order : MP_ORDER(a->callee, b->callee);
}

static int compare_moves(const void *first, const void *second)
{
	const struct mp_line_move *a = first, *b = second;
	int order = order_of_origins(a, b);
	order = order ? order : MP_ORDER(a->to.part, b->to.part);
	return order ? order : MP_ORDER(mp_location_key(a->to.at), mp_location_key(b->to.at));
}

static void sort_moves(struct mp_line_moves *moves)
{
	size_t kept = 0;
	MP_SORT(&moves->list, compare_moves);
	MP_EACH(move, &moves->list)
		if (!kept || compare_moves(move, &moves->list.items[kept - 1]))
			moves->list.items[kept++] = *move;
	moves->list.count = kept;
}

struct mp_error *mp_find_line_moves(struct mp_line_moves *moves, struct mp_builds *builds,
									const struct mp_pairing *pairing, uint32_t function)
{
	uint32_t partner = pairing->partners.items[function];
	MP_AUTO(mp_text_pairs) own = {0}, included = {0};
	MP_TRY(mp_take_texts(&own.old, &own.new, builds, function, partner, pairing));
	MP_TRY(mp_take_text(&included.old, &builds->before, function, MP_INCLUDED_PLACES, pairing));
	MP_TRY(mp_take_text(&included.new, &builds->after, partner, MP_INCLUDED_PLACES, pairing));
	moves->is_by_sources = own.old.is_source;
	moves->pass_bits = pairing->before->is_flow_sensitive ? ~(uint32_t)MP_FLOW_SENSITIVE_BASE : 0;
	moves->has_changed = !mp_same_text(&own.old, &own.new) || !mp_same_text(&included.old, &included.new);
	if (moves->has_changed) {
		MP_TRY(mp_pair_texts_with_helpers(&own, &moves->helpers, &builds->after, pairing));
		MP_TRY(mp_pair_texts(&included));
		moves->is_rewritten = !mp_are_related(&own);
		if (moves->is_rewritten)
			return NULL;
		MP_TRY(follow_pairs(moves, &own, builds));
		MP_TRY(follow_pairs(moves, &included, builds));
		drop_moves_to_empty_lines(moves, pairing->after, partner);
	}
	// Code that the optimiser has merged is from line 0, whose offset follows the function's place in its file.
	const struct mp_inventory_function *was = &pairing->before->functions.items[function];
	if (!mp_has_line(was, (uint16_t)-was->line))
		MP_TRY(move_line(moves, -(int64_t)was->line, 0, -(int64_t)mp_partner_of(pairing, function)->line));
	sort_moves(moves);
	return NULL;
}

// NULL if there is none with this number.
static const struct mp_line_move *find_move(const struct mp_line_moves *moves, struct mp_sample_location from,
											uint64_t callee, size_t number)
{
	struct mp_line_move wanted = {from, callee};
	size_t at = MP_COUNT_LEADING(move, &moves->list, order_of_origins(move, &wanted) < 0) + number;
	return at < moves->list.count && !order_of_origins(&moves->list.items[at], &wanted) ? &moves->list.items[at] : NULL;
}

static struct mp_sample_location base_of(const struct mp_line_moves *moves, struct mp_sample_location at)
{
	return (struct mp_sample_location){at.offset, at.discriminator & ~moves->pass_bits};
}

static bool follow(const struct mp_line_moves *moves, const struct mp_line_move *move, struct mp_sample_location at,
				   struct mp_line_target *target)
{
	*target = move->to;
	bool is_whole_line = move->to.at.discriminator == ANY_DISCRIMINATOR;
	target->at.discriminator =
		is_whole_line ? at.discriminator : move->to.at.discriminator | (at.discriminator & moves->pass_bits);
	return target->part != MP_NO_ID;
}

bool mp_target_of_count(const struct mp_line_moves *moves, struct mp_sample_location at, size_t number,
						struct mp_line_target *target)
{
	struct mp_sample_location from = base_of(moves, at);
	if (!find_move(moves, from, MP_CALLS_NOTHING, 0))
		from.discriminator = ANY_DISCRIMINATOR;
	const struct mp_line_move *move = find_move(moves, from, MP_CALLS_NOTHING, number);
	*target = (struct mp_line_target){0, at};
	return move ? follow(moves, move, at, target) : !moves->has_changed && !number;
}

bool mp_target_of_call(const struct mp_line_moves *moves, struct mp_sample_location at, uint64_t callee,
					   struct mp_line_target *target)
{
	const struct mp_line_move *move = find_move(moves, base_of(moves, at), callee, 0);
	move = move ? move : find_move(moves, base_of(moves, at), MP_CALLS_ANYTHING, 0);
	return move ? follow(moves, move, at, target) : mp_target_of_count(moves, at, 0, target);
}

void mp_line_moves_deinit(struct mp_line_moves *moves)
{
	MP_VEC_FREE(&moves->list);
	MP_VEC_FREE(&moves->helpers);
}
