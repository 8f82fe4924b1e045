// What a sample profile and one build show, with nothing else, of whether a function's lines have moved.
#ifndef MP_MATCH_SHIFTS_H
#define MP_MATCH_SHIFTS_H

#include "match/inventory.h"

/** One function of the profile, and its namesake in a build. */
struct mp_namesakes {
	const struct mp_inventory *profile, *build;
	const struct mp_inventory_function *profiled, *built;
};

/** Adds the lines with a call that the build makes only from other lines. */
MP_MUST_USE struct mp_error *mp_find_moved_calls(const struct mp_namesakes *comparison, struct mp_keys *lines);
MP_MUST_USE struct mp_error *mp_has_visibly_shifted(const struct mp_namesakes *comparison, bool *has_shifted);
bool mp_has_all_lines(const struct mp_inventory_function *built, const struct mp_inventory_function *profiled);
/** Whether the counts cannot be from that build. `later` is the function in a later one, or NULL. */
MP_MUST_USE struct mp_error *mp_is_of_other_build(const struct mp_namesakes *comparison,
												  const struct mp_inventory_function *later, bool *is_of_other);

static inline uint64_t mp_line_key(uint32_t owner, uint32_t line_offset)
{
	return (uint64_t)owner << 32 | line_offset;
}

#endif
