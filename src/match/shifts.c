#include "match/shifts.h"

// A shift is believed if so many lines follow it, or else all that the function has.
enum { CONVINCING_LINES = 12, FEWEST_LINES = 2, FARTHEST_SHIFT = 8 };

// A call that is gone may have been optimised away.
struct mp_error *mp_find_moved_calls(const struct mp_namesakes *comparison, struct mp_keys *lines)
{
	MP_AUTO(mp_keys) calls = {0}, callees = {0}, profiled = {0};
	MP_EACH(call, &comparison->profiled->calls) {
		uint32_t callee = mp_keys_find(&comparison->build->guids, comparison->profile->guids.list.items[call->callee]);
		if (callee != MP_NO_ID)
			MP_TRY(mp_keys_add(&profiled, mp_line_key(callee, mp_line_of(call->position)), NULL));
	}
	MP_EACH(call, &comparison->built->calls) {
		uint64_t key = mp_line_key(mp_is_function(call->callee) ? call->callee : MP_NO_ID, mp_line_of(call->position));
		MP_TRY(mp_keys_add(&calls, key, NULL));
		if (mp_keys_find(&profiled, key) == MP_NO_ID)
			MP_TRY(mp_keys_add(&callees, call->callee, NULL));
	}
	MP_EACH(key, &profiled.list) {
		uint32_t callee = (uint32_t)(*key >> 32);
		uint64_t doubts[] = {*key, mp_line_key(MP_NO_ID, (uint32_t)*key),
							 mp_line_key(callee, mp_line_of(MP_NO_POSITION))};
		bool may_be_in_place = false;
		for (size_t i = 0; i < MP_COUNT(doubts); i++)
			may_be_in_place |= mp_keys_find(&calls, doubts[i]) != MP_NO_ID;
		if (!may_be_in_place && mp_keys_find(&callees, callee) != MP_NO_ID)
			MP_TRY(mp_keys_add(lines, (uint32_t)*key, NULL));
	}
	return NULL;
}

// Whether all lines from `first` on have code at one distance from where they were.
static bool follow_one_shift(const struct mp_namesakes *comparison, size_t first)
{
	const mp_code_places *lines = &comparison->profiled->places;
	int64_t floor = first ? (int64_t)mp_line_of(lines->items[first - 1].position) : -1;
	for (int64_t shift = -FARTHEST_SHIFT; shift <= FARTHEST_SHIFT; shift++) {
		size_t i = first;
		while (i < lines->count && mp_line_of(lines->items[i].position) + shift > floor &&
			   mp_has_line(comparison->built, (uint32_t)(mp_line_of(lines->items[i].position) + shift)))
			i++;
		if (i == lines->count)
			return true;
	}
	return false;
}

// Another optimisation leaves a line here and there without code. A shift leaves many, or moves calls, or has the
// lines in their old pattern further on.
struct mp_error *mp_has_visibly_shifted(const struct mp_namesakes *comparison, bool *has_shifted)
{
	const mp_code_places *lines = &comparison->profiled->places;
	size_t missing = 0, first = 0;
	for (size_t i = lines->count; i-- > 0;) {
		if (!mp_has_line(comparison->built, mp_line_of(lines->items[i].position))) {
			missing++;
			first = i;
		}
	}
	MP_AUTO(mp_keys) moved = {0};
	MP_TRY(mp_find_moved_calls(comparison, &moved));
	size_t following = lines->count - first;
	bool is_whole = first <= 1 && following >= FEWEST_LINES;
	*has_shifted = moved.list.count || (missing >= 3 && 4 * missing > following) ||
				   (missing && (is_whole || following >= CONVINCING_LINES) && follow_one_shift(comparison, first));
	return NULL;
}

bool mp_has_all_lines(const struct mp_inventory_function *built, const struct mp_inventory_function *profiled)
{
	MP_EACH(place, &profiled->places)
		if (!mp_has_line(built, mp_line_of(place->position)))
			return false;
	return true;
}

// The build that was profiled has code on each line with a count. In a sum of several builds' profiles, a
// line here and there has none.
struct mp_error *mp_is_of_other_build(const struct mp_namesakes *comparison, const struct mp_inventory_function *later,
									  bool *is_of_other)
{
	*is_of_other = !mp_has_all_lines(comparison->built, comparison->profiled);
	if (!*is_of_other || (later && mp_has_all_lines(later, comparison->profiled)))
		return NULL;
	return mp_has_visibly_shifted(comparison, is_of_other);
}
