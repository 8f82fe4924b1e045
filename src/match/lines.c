#include "match/lines.h"

#include "match/text_pairs.h"

static bool find_namesake(struct mp_namesakes *comparison, uint32_t function)
{
	uint32_t number = mp_keys_find(&comparison->build->guids, comparison->profile->guids.list.items[function]);
	comparison->profiled = &comparison->profile->functions.items[function];
	comparison->built = number == MP_NO_ID ? NULL : &comparison->build->functions.items[number];
	return comparison->built && mp_has_frames(comparison->built);
}

// What became of the tokens of a line.
struct votes {
	uint32_t stayed, moved, gone;
};

static struct votes count_votes(const struct mp_text_pairs *pairs, size_t first, size_t end)
{
	struct votes votes = {0};
	for (size_t i = first; i < end; i++) {
		if (!mp_item_lasts(pairs, i))
			votes.gone++;
		else
			++*(mp_share_line(&pairs->old.items.items[i], mp_partner_item(pairs, i)) ? &votes.stayed : &votes.moved);
	}
	return votes;
}

// Code that is included from another file is not among the function's tokens, and goes by its places.
static struct mp_error *find_vacated_lines(const struct mp_namesakes *before, const struct mp_namesakes *after,
										   struct mp_keys *lines)
{
	MP_AUTO(mp_keys) places = {0}, held = {0};
	MP_EACH(place, &after->built->places)
		if (place->is_in_other_file)
			MP_TRY(mp_keys_add(&places, place->position, NULL));
	MP_EACH(place, &before->built->places)
		if (!place->is_in_other_file || mp_keys_find(&places, place->position) != MP_NO_ID)
			MP_TRY(mp_keys_add(&held, mp_line_of(place->position), NULL));
	MP_EACH(place, &before->built->places)
		if (mp_keys_find(&held, mp_line_of(place->position)) == MP_NO_ID)
			MP_TRY(mp_keys_add(lines, mp_line_of(place->position), NULL));
	return NULL;
}

static struct mp_error *compare_builds(struct mp_kept_lines *kept, uint32_t function, struct mp_builds *builds,
									   const struct mp_namesakes *before, const struct mp_namesakes *after)
{
	MP_AUTO(mp_text_pairs) pairs = {0};
	MP_TRY(mp_take_texts(&pairs.old, &pairs.new, builds, (uint32_t)(before->built - before->build->functions.items),
						 (uint32_t)(after->built - after->build->functions.items), NULL));
	MP_TRY(mp_pair_texts(&pairs));
	bool has_sources = pairs.old.is_source, has_stayed = true;
	MP_AUTO(mp_keys) moved = {0};
	if (!has_sources)
		MP_TRY(mp_find_moved_calls(after, &moved));
	MP_TRY(find_vacated_lines(before, after, &moved));
	++*(has_sources ? &kept->by_sources : &kept->by_binaries);
	size_t next = 0;
	MP_EACH(place, &before->profiled->places) {
		// A line that has nothing to go by shares the fate of the one above.
		while (next < pairs.old.items.count &&
			   pairs.old.items.items[next].line <= (int32_t)mp_line_of(place->position)) {
			size_t first = next;
			next = mp_line_end(&pairs.old, first);
			struct votes votes = count_votes(&pairs, first, next);
			uint32_t against = votes.moved + (has_sources ? votes.gone : 0);
			has_stayed = votes.stayed + against ? votes.stayed > against : has_stayed;
		}
		if (has_stayed && mp_keys_find(&moved, mp_line_of(place->position)) == MP_NO_ID)
			MP_TRY(mp_keys_add(&kept->keys, mp_line_key(function, mp_line_of(place->position)), NULL));
	}
	return NULL;
}

static struct mp_error *judge_by_appearance(struct mp_kept_lines *kept, uint32_t function,
											const struct mp_namesakes *after)
{
	bool has_shifted;
	MP_TRY(mp_has_visibly_shifted(after, &has_shifted));
	kept->by_appearance++;
	MP_EACH(place, &after->profiled->places)
		if (!has_shifted && mp_has_line(after->built, mp_line_of(place->position)))
			MP_TRY(mp_keys_add(&kept->keys, mp_line_key(function, mp_line_of(place->position)), NULL));
	return NULL;
}

struct mp_error *mp_find_kept_lines(struct mp_kept_lines *kept, const struct mp_inventory *profile,
									struct mp_builds *builds)
{
	struct mp_namesakes before = {profile, &builds->before.inventory}, after = {profile, &builds->after.inventory};
	size_t explained = 0, unexplained = 0;
	for (uint32_t function = 0; function < profile->functions.count; function++) {
		bool was_there = find_namesake(&before, function), had_shifted = false;
		if (!before.profiled->places.count)
			continue;
		if (was_there)
			MP_TRY(mp_has_visibly_shifted(&before, &had_shifted));
		explained += was_there && !had_shifted;
		unexplained += had_shifted;
		if (!find_namesake(&after, function))
			continue;
		MP_TRY(was_there && !had_shifted ? compare_builds(kept, function, builds, &before, &after)
										 : judge_by_appearance(kept, function, &after));
	}
	if (!mp_is_given(&builds->before))
		return NULL;
	if (explained <= unexplained)
		return mp_fail_as(MP_MISMATCH, MP_NOWHERE,
						  "it was not made with %s, which has %s; give --before-binary the build that was profiled",
						  builds->before.binaries->list.items[0]->path,
						  unexplained ? "other lines in most of its functions" : "the lines of none of its functions");
	MP_TRY(mp_check_sources_found(&builds->before.sources));
	return mp_check_sources_found(&builds->after.sources);
}
