// Aligns the calls of a function with those of its partner: in order, by callee, then by column, then by nearness.
#include "match/alignment.h"
#include "match/traffic.h"

// As far as LLVM follows tail calls to find a frame that a profile lacks.
enum { TAIL_CALL_DEPTH = 5 };
// Bounds the work for one call where a function has very many.
enum { MOST_SEARCHED = 256 };

static enum mp_route route_of_callee(const struct mp_pairing *pairing, uint32_t old_callee, uint32_t callee)
{
	if (!mp_is_function(callee))
		return callee == old_callee           ? MP_DIRECTLY
			   : callee == MP_INDIRECT_CALLEE ? MP_THROUGH_VARIABLE
											  : MP_THROUGH_LIBRARY;
	enum mp_allocator allocator = pairing->after->functions.items[callee].allocator;
	bool has_frames = mp_has_frames(&pairing->after->functions.items[callee]);
	uint32_t wanted = mp_is_function(old_callee) ? pairing->partners.items[old_callee] : old_callee;
	bool is_twin = mp_is_function(wanted) && pairing->after->functions.items[wanted].twin_plus_one == callee + 1;
	if (wanted == callee || is_twin ||
		(wanted == MP_SOME_ALLOCATOR && allocator >= (has_frames ? MP_OPERATOR_NEW : MP_OTHER_ALLOCATOR)))
		return MP_DIRECTLY;
	if (!has_frames)
		return allocator == MP_NEVER_ALLOCATES || allocator == MP_OPERATOR_NEW ? MP_LEADS_ELSEWHERE
																			   : MP_THROUGH_LIBRARY;
	return wanted == MP_NO_ID && !pairing->is_taken.items[callee] ? MP_MAY_BE_RENAMED : MP_LEADS_ELSEWHERE;
}

// Of a route that is MP_MAY_BE_RENAMED. After a move to another namespace, any call may be any other but for this.
static bool keeps_last_name(const struct mp_pairing *pairing, uint32_t old_callee, uint32_t callee)
{
	uint64_t name = mp_is_function(old_callee) ? pairing->last_names[false].items[old_callee] : 0;
	return name && name == pairing->last_names[true].items[callee];
}

// The functions whose code runs in the frame of a callee: those inlined into it, and those that it jumps to.
struct guest {
	uint32_t function;
	uint32_t jumps;
};

// A profile lacks the frame of a function that ends in a tail call. It may also lack that of one which enters code
// without frame pointers, where that code allocates or calls back.
static enum mp_route route_past_callee(const struct mp_pairing *pairing, uint32_t old_callee, uint32_t callee)
{
	const struct mp_inventory_function *wanted = mp_is_function(old_callee) ? mp_partner_of(pairing, old_callee) : NULL;
	bool may_skip = old_callee == MP_SOME_ALLOCATOR || (wanted && !wanted->callers), calls_new = false;
	struct guest guests[MOST_SEARCHED];
	guests[0] = (struct guest){callee};
	enum mp_route best = MP_LEADS_ELSEWHERE;
	for (size_t next = 0, count = 1, searched = 0; next < count; next++) {
		const mp_calls *calls = &pairing->after->functions.items[guests[next].function].calls;
		for (size_t i = calls->count; i-- > 0 && ++searched < MOST_SEARCHED;) {
			const struct mp_call *call = &calls->items[i];
			enum mp_route route = route_of_callee(pairing, old_callee, call->callee);
			bool is_new = mp_calls_new(pairing->after, call);
			if (call->is_tail && route == MP_DIRECTLY && !is_new)
				return MP_THROUGH_TAIL_CALLS;
			if (call->is_tail && route == MP_THROUGH_VARIABLE)
				best = MP_THROUGH_LIBRARY;
			if (may_skip && !is_new && (route == MP_THROUGH_LIBRARY || (route == MP_DIRECTLY && !wanted)))
				best = MP_MAX(best, MP_PAST_LOST_FRAME);
			calls_new |= is_new;
			uint32_t jumps = guests[next].jumps + call->is_tail;
			if ((call->is_tail || call->is_inlined) && mp_is_function(call->callee) && jumps < TAIL_CALL_DEPTH)
				guests[count++] = (struct guest){call->callee, jumps};
		}
	}
	// A function that the profile does not know, and that calls new, has more likely taken over the allocation.
	return calls_new && !wanted && !pairing->is_taken.items[callee] ? MP_LEADS_ELSEWHERE : best;
}

enum mp_route mp_route_of(const struct mp_pairing *pairing, uint32_t old_callee, const struct mp_call *call)
{
	enum mp_route route = route_of_callee(pairing, old_callee, call->callee);
	if (route > MP_MAY_BE_RENAMED || !mp_is_function(call->callee))
		return route;
	enum mp_route longer = route_past_callee(pairing, old_callee, call->callee);
	return MP_MAX(route, longer);
}

enum mp_echo mp_find_echo(const struct mp_pairing *pairing, const struct mp_call *was,
						  const struct mp_inventory_function *caller, size_t most)
{
	enum mp_echo best = MP_NO_ECHO;
	for (size_t i = 0; i < MP_MIN(caller->calls.count, most); i++) {
		const struct mp_call *is = &caller->calls.items[i];
		enum mp_route route = route_of_callee(pairing, was->callee, is->callee);
		bool has_callee = route == MP_DIRECTLY && mp_is_function(was->callee);
		// An allocator, or a callee that may have been renamed too, counts only in its column or on its line.
		bool may_have_callee = route == MP_DIRECTLY || (route == MP_MAY_BE_RENAMED && mp_is_function(was->callee));
		bool has_column = may_have_callee && mp_column_of(was->position) == mp_column_of(is->position);
		bool has_line = route == MP_DIRECTLY && !has_callee && mp_line_of(was->position) == mp_line_of(is->position);
		enum mp_echo echo = may_have_callee && was->position == is->position
								? MP_SAME_CALL
								: (enum mp_echo)(has_callee + (has_column || has_line));
		best = MP_MAX(best, echo);
	}
	return best;
}

bool mp_has_same_callees(const struct mp_pairing *pairing, uint32_t function, uint32_t candidate)
{
	const mp_calls *olds = &pairing->before->functions.items[function].calls;
	const mp_calls *news = &pairing->after->functions.items[candidate].calls;
	size_t at = 0;
	for (size_t i = 0; i < MP_MIN(olds->count, MOST_SEARCHED); i++) {
		while (at < MP_MIN(news->count, MOST_SEARCHED) &&
			   route_of_callee(pairing, olds->items[i].callee, news->items[at].callee) != MP_DIRECTLY)
			at++;
		if (at++ >= MP_MIN(news->count, MOST_SEARCHED))
			return false;
	}
	return olds->count;
}

enum mp_link mp_link_of(const struct mp_pairing *pairing, uint32_t old_callee, const struct mp_call *call)
{
	enum mp_route route = mp_route_of(pairing, old_callee, call);
	const struct mp_inventory_function *wanted = mp_is_function(old_callee) ? mp_partner_of(pairing, old_callee) : NULL;
	if (route <= MP_MAY_BE_RENAMED)
		return MP_UNLINKED;
	return route <= MP_THROUGH_LIBRARY && wanted && wanted->callers ? MP_HARDLY_LINKED : MP_LINKED;
}

static const struct mp_call *placeless_call_to(const struct mp_pairing *pairing, uint32_t old_callee,
											   const struct mp_inventory_function *function, uint32_t line)
{
	size_t searched = 0;
	MP_EACH_CALL_AT(call, function, MP_NO_POSITION) {
		if (call->earliest_line <= line && route_of_callee(pairing, old_callee, call->callee) == MP_DIRECTLY)
			return call;
		if (++searched == MOST_SEARCHED)
			return NULL;
	}
	return NULL;
}

const struct mp_call *mp_call_to(const struct mp_pairing *pairing, uint32_t old_callee, uint32_t function,
								 mp_position position)
{
	const struct mp_inventory_function *caller = &pairing->after->functions.items[function];
	// All calls of a macro share a position, and looking past each of their callees is slow.
	MP_EACH_CALL_AT(call, caller, position)
		if (route_of_callee(pairing, old_callee, call->callee) == MP_DIRECTLY)
			return call;
	const struct mp_call *best = NULL;
	enum mp_route best_route = MP_LEADS_ELSEWHERE;
	size_t searched = 0;
	MP_EACH_CALL_AT(call, caller, position) {
		enum mp_route route = ++searched < MOST_SEARCHED ? mp_route_of(pairing, old_callee, call)
														 : route_of_callee(pairing, old_callee, call->callee);
		bool is_likelier =
			route == best_route && route == MP_MAY_BE_RENAMED && keeps_last_name(pairing, old_callee, call->callee);
		if (!best || route > best_route || is_likelier) {
			best = call;
			best_route = route;
		}
	}
	const struct mp_call *placeless =
		best_route <= MP_MAY_BE_RENAMED ? placeless_call_to(pairing, old_callee, caller, mp_line_of(position)) : NULL;
	return placeless ? placeless : best;
}

// The calls at one position.
struct site {
	const struct mp_call *first;
	uint32_t count;
	bool is_claimed; // of a new one
};

typedef MP_VEC(struct site) site_list;

struct aligner {
	const struct mp_pairing *pairing;
	uint32_t function, partner;
	site_list olds, news;
	uint32_t *partners; // beside `olds`
};

static void aligner_deinit(struct aligner *aligner)
{
	MP_VEC_FREE(&aligner->olds);
	MP_VEC_FREE(&aligner->news);
	free(aligner->partners);
}

static struct mp_error *list_sites(const mp_calls *calls, site_list *sites)
{
	MP_EACH(call, calls) {
		if (call->position == MP_NO_POSITION)
			break;
		if (!sites->count || call[-1].position != call->position)
			MP_TRY(MP_PUSH(sites, (struct site){call}));
		sites->items[sites->count - 1].count++;
	}
	return NULL;
}

// The best route of any of the site's calls from the very same position.
static enum mp_route route_in_place(const struct aligner *aligner, const struct site *site)
{
	enum mp_route best = MP_LEADS_ELSEWHERE;
	for (const struct mp_call *old = site->first; old < site->first + site->count && best < MP_DIRECTLY; old++) {
		const struct mp_call *call = mp_call_to(aligner->pairing, old->callee, aligner->partner, old->position);
		enum mp_route route = call ? mp_route_of(aligner->pairing, old->callee, call) : MP_LEADS_ELSEWHERE;
		best = MP_MAX(best, route);
	}
	return best;
}

// A binary has many functions that never allocated, and each of those may be a callee's new name too. The one that
// has its last name or makes the same calls is likelier. A few calls tell, and more would cost too much in a long
// function.
static uint32_t resemblance(const struct mp_pairing *pairing, uint32_t old_callee, uint32_t callee)
{
	enum { OLD_CALLS = 4, NEW_CALLS = 32, SAME_LAST_NAME = 2 * MP_SAME_CALL + 1 };
	if (keeps_last_name(pairing, old_callee, callee))
		return SAME_LAST_NAME;
	const mp_calls *calls = &pairing->before->functions.items[old_callee].calls;
	uint32_t sum = 0, count = (uint32_t)MP_MIN(calls->count, OLD_CALLS);
	for (uint32_t i = 0; i < count; i++)
		sum += mp_find_echo(pairing, &calls->items[i], &pairing->after->functions.items[callee], NEW_CALLS);
	return sum ? (2 * sum + count - 1) / count : mp_has_same_callees(pairing, old_callee, callee);
}

static bool is_never_named(const struct mp_pairing *pairing, uint32_t old_callee)
{
	const struct mp_inventory_function *wanted = mp_is_function(old_callee) ? mp_partner_of(pairing, old_callee) : NULL;
	return wanted && !wanted->callers;
}

// A callee outweighs a column and a mere chance of leading there together, but not a column and an indirect call. Equal
// traffic outweighs a column too.
static uint32_t likeness(const void *context, size_t old_item, size_t new_item)
{
	enum { SAME_COLUMN = 5, SAME_TRAFFIC = 8, SOME_ALLOCATOR = 9, MOST_CALLEES = 8, NEAREST = 255, POINT = 1 << 24 };
	static const uint8_t points_of[] = {[MP_MAY_BE_RENAMED] = 3,
										[MP_PAST_LOST_FRAME] = 3,
										[MP_THROUGH_LIBRARY] = 5,
										[MP_THROUGH_VARIABLE] = 8,
										[MP_DIRECTLY] = 12};
	const struct aligner *aligner = context;
	const struct site *old = &aligner->olds.items[old_item], *new = &aligner->news.items[new_item];
	uint32_t points = 0;
	bool has_same_column = mp_column_of(old->first->position) == mp_column_of(new->first->position);
	bool is_in_place = old->first->position == new->first->position;
	for (const struct mp_call *was = old->first; was < old->first + MP_MIN(old->count, MOST_CALLEES); was++) {
		for (const struct mp_call *is = new->first; is < new->first + MP_MIN(new->count, MOST_CALLEES); is++) {
			enum mp_route route = is_in_place ? mp_route_of(aligner->pairing, was->callee, is)
											  : route_of_callee(aligner->pairing, was->callee, is->callee);
			// A call that merely might lead there is too weak a sign of a move, unless it has the column too, or
			// nothing but a pointer leads there.
			if (route < MP_THROUGH_TAIL_CALLS && !has_same_column && route != MP_MAY_BE_RENAMED) {
				points = MP_MAX(points, route == MP_THROUGH_VARIABLE && is_never_named(aligner->pairing, was->callee));
				continue;
			}
			uint32_t own = route < MP_THROUGH_TAIL_CALLS      ? points_of[route]
						   : was->callee == MP_SOME_ALLOCATOR ? SOME_ALLOCATOR
															  : points_of[MP_DIRECTLY];
			if (route == MP_MAY_BE_RENAMED && mp_is_function(was->callee) && !mp_pairs_profiles(aligner->pairing))
				own += resemblance(aligner->pairing, was->callee, is->callee);
			points = MP_MAX(points, own);
		}
	}
	uint32_t from = mp_line_of(old->first->position), to = mp_line_of(new->first->position);
	uint32_t distance = MP_MAX(from, to) - MP_MIN(from, to);
	if (!points)
		return 0;
	double traffic =
		mp_pairs_profiles(aligner->pairing) ? mp_traffic_likeness(aligner->pairing, old->first, new->first) : 0;
	return (points + (has_same_column ? SAME_COLUMN : 0)) * POINT +
		   (uint32_t)(traffic * (double)(SAME_TRAFFIC * POINT)) + NEAREST - MP_MIN(distance, NEAREST);
}

// The optimiser turns a function's last call of itself into a loop, which leaves no call to find.
static bool may_be_a_loop_now(const struct aligner *aligner, size_t old_item)
{
	const struct site *old = &aligner->olds.items[old_item];
	bool is_recursive = old->count == 1 && old->first->callee == aligner->function;
	return is_recursive && route_in_place(aligner, old) == MP_LEADS_ELSEWHERE;
}

// For a call that the order left out: one that changed places with another, or whose place the optimiser has lost.
static mp_position find_leftover(struct aligner *aligner, size_t old_item, bool has_moved_so_far)
{
	const struct site *old = &aligner->olds.items[old_item];
	mp_position position = old->first->position;
	size_t near = MP_COUNT_LEADING(site, &aligner->news, site->first->position < position);
	bool has_site = near < aligner->news.count && aligner->news.items[near].first->position == position;
	if (has_site ? !aligner->news.items[near].is_claimed : !has_moved_so_far)
		if (route_in_place(aligner, old) > MP_MAY_BE_RENAMED || may_be_a_loop_now(aligner, old_item))
			return position;

	struct site *best = NULL;
	uint32_t most = 0;
	for (size_t i = near - MP_MIN(near, MOST_SEARCHED); i < MP_MIN(near + MOST_SEARCHED, aligner->news.count); i++) {
		struct site *new = &aligner->news.items[i];
		if (new->is_claimed || route_of_callee(aligner->pairing, old->first->callee, new->first->callee) != MP_DIRECTLY)
			continue;
		uint32_t points = likeness(aligner, old_item, i);
		best = points > most ? new : best;
		most = MP_MAX(most, points);
	}
	if (best)
		best->is_claimed = true;
	return best ? best->first->position : MP_NO_POSITION;
}

static void send(struct mp_pairing *pairing, const struct site *old, mp_position destination)
{
	for (size_t i = 0; i < old->count; i++)
		pairing->destinations.items[old->first + i - pairing->before->calls.items] = destination;
}

// Between two profiles a further call may have pushed each of the others to the place of the next.
static bool is_all_in_place(const struct aligner *aligner)
{
	const struct mp_pairing *pairing = aligner->pairing;
	if (mp_pairs_profiles(pairing) && mp_partner_of(pairing, aligner->function)->calls.count !=
										  pairing->before->functions.items[aligner->function].calls.count)
		return false;
	for (size_t i = 0; i < aligner->olds.count; i++)
		if (route_in_place(aligner, &aligner->olds.items[i]) < MP_THROUGH_TAIL_CALLS)
			return false;
	return true;
}

struct mp_error *mp_align_calls(struct mp_pairing *pairing, uint32_t function)
{
	MP_AUTO(aligner) aligner = {pairing, function, pairing->partners.items[function]};
	MP_TRY(list_sites(&pairing->before->functions.items[function].calls, &aligner.olds));
	if (is_all_in_place(&aligner)) {
		MP_EACH(old, &aligner.olds)
			send(pairing, old, old->first->position);
		return NULL;
	}

	MP_TRY(list_sites(&mp_partner_of(pairing, function)->calls, &aligner.news));
	MP_TRY(MP_ALLOCATE(&aligner.partners, aligner.olds.count));
	MP_TRY(
		mp_align(&(struct mp_alignment){aligner.olds.count, aligner.news.count, likeness, &aligner}, aligner.partners));
	for (size_t i = 0; i < aligner.olds.count; i++)
		if (aligner.partners[i] != MP_NO_ID)
			aligner.news.items[aligner.partners[i]].is_claimed = true;
	bool has_moved = false;
	for (size_t i = 0; i < aligner.olds.count; i++) {
		const struct site *old = &aligner.olds.items[i];
		mp_position from = old->first->position, to;
		if (aligner.partners[i] == MP_NO_ID) {
			to = find_leftover(&aligner, i, has_moved);
		} else {
			to = aligner.news.items[aligner.partners[i]].first->position;
			has_moved = mp_line_of(from) != mp_line_of(to);
		}
		bool lacks_column = !mp_column_of(from) || !mp_column_of(to);
		send(pairing, old, lacks_column && mp_line_of(from) == mp_line_of(to) ? from : to);
	}
	return NULL;
}

mp_position mp_moved_to(const struct mp_pairing *pairing, uint32_t function, mp_position position)
{
	const mp_calls *calls = &pairing->before->functions.items[function].calls;
	size_t first = MP_COUNT_LEADING(call, calls, call->position < position);
	if (first == calls->count || calls->items[first].position != position)
		return MP_NO_POSITION;
	return pairing->destinations.items[calls->items + first - pairing->before->calls.items];
}
