#include "match/inventory.h"

struct mp_error *mp_inventory_add_function(struct mp_inventory *inventory, uint64_t guid, uint32_t *number)
{
	MP_TRY(mp_keys_add(&inventory->guids, guid, number));
	return *number < inventory->functions.count ? NULL : MP_RESIZE(&inventory->functions, inventory->guids.list.count);
}

static uint64_t key_of(uint32_t function, mp_position position)
{
	return (uint64_t)function << 32 | position;
}

struct mp_error *mp_inventory_add_call(struct mp_inventory *inventory, struct mp_call call)
{
	uint64_t hash = mp_hash_pair(key_of(call.function, call.position), call.callee);
	for (struct mp_probe probe = mp_probe(hash); mp_index_next(&inventory->call_index, &probe);) {
		struct mp_call *known = &inventory->calls.items[probe.id];
		if (known->function == call.function && known->position == call.position && known->callee == call.callee) {
			known->is_tail |= call.is_tail;
			known->earliest_line = MP_MIN(known->earliest_line, call.earliest_line);
			known->is_inlined |= call.is_inlined;
			known->leaves_module &= call.leaves_module;
			return NULL;
		}
	}
	MP_TRY(MP_PUSH(&inventory->calls, call));
	return mp_index_add(&inventory->call_index, hash, inventory->calls.count - 1);
}

static int compare_places(const void *first, const void *second)
{
	const struct mp_code_place *a = first, *b = second;
	int order = MP_ORDER(key_of(a->function, a->position), key_of(b->function, b->position));
	order = order ? order : MP_ORDER(a->line_offset, b->line_offset);
	order = order ? order : MP_ORDER(key_of(a->discriminator, a->callee), key_of(b->discriminator, b->callee));
	return order ? order : MP_ORDER(key_of(a->is_call, a->is_in_other_file), key_of(b->is_call, b->is_in_other_file));
}

struct mp_error *mp_inventory_add_place(struct mp_inventory *inventory, struct mp_code_place place)
{
	uint64_t hash = mp_hash_pair(key_of(place.function, place.position), key_of(place.discriminator, place.callee));
	for (struct mp_probe probe = mp_probe(hash); mp_index_next(&inventory->place_index, &probe);)
		if (!compare_places(&inventory->places.items[probe.id], &place))
			return NULL;
	MP_TRY(MP_PUSH(&inventory->places, place));
	return mp_index_add(&inventory->place_index, hash, inventory->places.count - 1);
}

static int compare_calls(const void *first, const void *second)
{
	const struct mp_call *a = first, *b = second;
	int order = MP_ORDER(key_of(a->function, a->position), key_of(b->function, b->position));
	return order ? order : MP_ORDER(a->callee, b->callee);
}

// Each function has few calls, so they are dealt out first and then sorted.
static struct mp_error *sort_calls(struct mp_inventory *inventory)
{
	MP_AUTO_FREE mp_calls sorted = {0};
	MP_AUTO_FREE uint32_t *next = NULL; // by function
	MP_TRY(MP_RESIZE(&sorted, inventory->calls.count));
	MP_TRY(MP_ALLOCATE(&next, inventory->functions.count + 1));
	MP_EACH(call, &inventory->calls)
		next[call->function + 1]++;
	for (size_t i = 0; i < inventory->functions.count; i++) {
		if (next[i + 1])
			inventory->functions.items[i].calls = (mp_calls){sorted.items + next[i], next[i + 1]};
		next[i + 1] += next[i];
	}
	MP_EACH(call, &inventory->calls) {
		sorted.items[next[call->function]++] = *call;
		if (mp_is_function(call->callee))
			inventory->functions.items[call->callee].callers++;
	}
	MP_SWAP(inventory->calls, sorted);
	MP_EACH(function, &inventory->functions)
		MP_SORT(&function->calls, compare_calls);
	return NULL;
}

struct mp_error *mp_inventory_finish(struct mp_inventory *inventory)
{
	mp_index_deinit(&inventory->call_index);
	mp_index_deinit(&inventory->place_index);
	inventory->call_index = inventory->place_index = (struct mp_index){0};
	MP_SORT(&inventory->places, compare_places);
	MP_EACH(place, &inventory->places) {
		mp_code_places *own = &inventory->functions.items[place->function].places;
		own->items = place - own->count++;
	}
	return sort_calls(inventory);
}

void mp_inventory_deinit(struct mp_inventory *inventory)
{
	mp_keys_deinit(&inventory->guids);
	MP_VEC_FREE(&inventory->functions);
	mp_names_deinit(&inventory->names);
	MP_VEC_FREE(&inventory->calls);
	MP_VEC_FREE(&inventory->places);
	MP_VEC_FREE(&inventory->traffic);
	mp_index_deinit(&inventory->call_index);
	mp_index_deinit(&inventory->place_index);
	mp_strings_deinit(&inventory->paths);
	mp_log_deinit(&inventory->warnings);
}

struct mp_calls_at mp_calls_at(const struct mp_inventory_function *function, mp_position position)
{
	const mp_calls *calls = &function->calls;
	if (!calls->count)
		return (struct mp_calls_at){0};
	mp_position first = position == MP_NO_POSITION ? position : mp_position_at(mp_line_of(position), 0);
	return (struct mp_calls_at){calls->items + MP_COUNT_LEADING(call, calls, call->position < first),
								calls->items + calls->count, position};
}

const struct mp_call *mp_next_call_at(struct mp_calls_at *search)
{
	mp_position position = search->position;
	if (search->next == search->end || mp_line_of(search->next->position) != mp_line_of(position))
		return NULL;
	if (!mp_column_of(position) || !mp_column_of(search->next->position))
		return search->next++;
	// Generated code may have all its calls on one line.
	struct {
		const struct mp_call *items;
		size_t count;
	} rest = {search->next, (size_t)(search->end - search->next)};
	if (search->next->position < position)
		search->next += MP_COUNT_LEADING(call, &rest, call->position < position);
	return search->next < search->end && search->next->position == position ? search->next++ : NULL;
}

bool mp_has_line(const struct mp_inventory_function *function, uint32_t line_offset)
{
	const mp_code_places *places = &function->places;
	size_t first = MP_COUNT_LEADING(place, places, mp_line_of(place->position) < line_offset);
	return first < places->count && mp_line_of(places->items[first].position) == line_offset;
}

struct mp_function mp_inventory_name(const struct mp_inventory *inventory, uint32_t function)
{
	const struct mp_function *known = mp_names_find(&inventory->names, inventory->guids.list.items[function]);
	return known ? *known : (struct mp_function){0};
}

struct mp_error *mp_name_from_inventory(struct mp_profile *profile, const struct mp_inventory *inventory)
{
	MP_AUTO(mp_keys) wanted = {0};
	MP_TRY(mp_list_functions(profile, true, &wanted));
	MP_EACH(guid, &wanted.list) {
		const struct mp_function *function = mp_names_find(&inventory->names, *guid);
		if (function)
			MP_TRY(mp_names_add(&profile->names, *guid, function));
	}
	return NULL;
}
