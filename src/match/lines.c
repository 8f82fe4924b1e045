#include "match/lines.h"

#include "match/alignment.h"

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

// The tokens of one function in both builds, with line offsets for lines.
struct texts {
	mp_tokens old, new;
	size_t start;               // of what is left after their common beginning
	MP_VEC(struct votes) votes; // by old line
};

static void texts_deinit(struct texts *texts)
{
	MP_VEC_FREE(&texts->old);
	MP_VEC_FREE(&texts->new);
	MP_VEC_FREE(&texts->votes);
}

static uint32_t last_line_of(const struct mp_inventory_function *function)
{
	uint32_t last = 0;
	MP_EACH(place, &function->places)
		if (!place->is_in_other_file && mp_line_of(place->position) <= MP_LAST_SAMPLED_LINE)
			last = mp_line_of(place->position);
	return last;
}

static struct mp_error *take_tokens(mp_tokens *own, const mp_tokens *file, uint32_t first, uint32_t last_offset)
{
	for (size_t i = MP_COUNT_LEADING(token, file, token->line < first);
		 i < file->count && file->items[i].line - first <= last_offset; i++)
		MP_TRY(MP_PUSH(own, (struct mp_token){file->items[i].hash, file->items[i].line - first}));
	return NULL;
}

// Without the text, the columns that have code stand for its tokens.
static struct mp_error *take_columns(mp_tokens *own, const struct mp_inventory_function *function)
{
	MP_EACH(place, &function->places)
		if (mp_line_of(place->position) <= MP_LAST_SAMPLED_LINE &&
			(place == function->places.items || place[-1].position != place->position))
			MP_TRY(MP_PUSH(own, (struct mp_token){mp_column_of(place->position), mp_line_of(place->position)}));
	return NULL;
}

static void hash_lines(mp_tokens *tokens)
{
	for (size_t first = 0, end = 0; first < tokens->count; first = end) {
		uint64_t hash = 0;
		for (; end < tokens->count && tokens->items[end].line == tokens->items[first].line; end++)
			hash = mp_hash_pair(hash, tokens->items[end].hash);
		for (size_t i = first; i < end; i++)
			tokens->items[i].line_hash = (uint32_t)hash;
	}
}

// Of equally long pairings, the one that keeps lines whole wins, and then the one that moves least.
enum { SAME_TOKEN = 1 << 20, SAME_LINE_TEXT = 2 };

static uint32_t likeness(const void *context, size_t old_item, size_t new_item)
{
	const struct texts *texts = context;
	struct mp_token old = texts->old.items[texts->start + old_item], new = texts->new.items[texts->start + new_item];
	return old.hash == new.hash
			   ? SAME_TOKEN + (old.line_hash == new.line_hash ? SAME_LINE_TEXT : 0) + (old.line == new.line)
			   : 0;
}

static void vote(struct texts *texts, size_t old_item, size_t new_item)
{
	uint32_t line = texts->old.items[old_item].line;
	struct votes *votes = &texts->votes.items[line];
	++*(new_item == MP_NO_ID ? &votes->gone : texts->new.items[new_item].line == line ? &votes->stayed : &votes->moved);
}

static struct mp_error *count_votes(struct texts *texts)
{
	size_t old_end = texts->old.count, new_end = texts->new.count;
	MP_TRY(MP_RESIZE(&texts->votes, old_end ? texts->old.items[old_end - 1].line + 1 : 0));
	hash_lines(&texts->old);
	hash_lines(&texts->new);
	for (; texts->start < MP_MIN(old_end, new_end) && likeness(texts, 0, 0) >= SAME_TOKEN + SAME_LINE_TEXT;
		 texts->start++)
		vote(texts, texts->start, texts->start);
	MP_AUTO_FREE uint32_t *partners = NULL;
	MP_TRY(MP_ALLOCATE(&partners, old_end - texts->start));
	MP_TRY(mp_align(&(struct mp_alignment){old_end - texts->start, new_end - texts->start, likeness, texts}, partners));
	for (size_t i = 0; texts->start + i < old_end; i++)
		vote(texts, texts->start + i, partners[i] == MP_NO_ID ? MP_NO_ID : texts->start + partners[i]);
	return NULL;
}

static struct mp_error *read_texts(struct texts *texts, struct mp_builds *builds, const struct mp_namesakes *before,
								   const struct mp_namesakes *after, bool *has_sources)
{
	const mp_tokens *old_file, *new_file;
	MP_TRY(
		mp_tokens_of(&builds->before.sources, (uint32_t)(before->built - before->build->functions.items), &old_file));
	MP_TRY(mp_tokens_of(&builds->after.sources, (uint32_t)(after->built - after->build->functions.items), &new_file));
	*has_sources = old_file->count && new_file->count;
	if (!*has_sources) {
		MP_TRY(take_columns(&texts->old, before->built));
		return take_columns(&texts->new, after->built);
	}
	// The last lines may have code in one build only.
	uint32_t old_last = last_line_of(before->built), new_last = last_line_of(after->built);
	MP_TRY(take_tokens(&texts->old, old_file, before->built->line, old_last));
	return take_tokens(&texts->new, new_file, after->built->line, MP_MAX(old_last, new_last));
}

// Two lines that change places may have most tokens in common, but each stands whole where it did not before.
static struct mp_error *find_displaced_lines(const struct texts *texts, struct mp_keys *lines)
{
	MP_AUTO(mp_keys) old = {0}, new = {0}, arrivals = {0};
	MP_EACH(token, &texts->old)
		MP_TRY(mp_keys_add(&old, mp_line_key(token->line_hash, token->line), NULL));
	MP_EACH(token, &texts->new) {
		MP_TRY(mp_keys_add(&new, mp_line_key(token->line_hash, token->line), NULL));
		if (mp_keys_find(&old, mp_line_key(token->line_hash, token->line)) == MP_NO_ID)
			MP_TRY(mp_keys_add(&arrivals, token->line_hash, NULL));
	}
	MP_EACH(key, &old.list)
		if (mp_keys_find(&new, *key) == MP_NO_ID && mp_keys_find(&arrivals, *key >> 32) != MP_NO_ID)
			MP_TRY(mp_keys_add(lines, (uint32_t)*key, NULL));
	return NULL;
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
	MP_AUTO(texts) texts = {0};
	bool has_sources, has_stayed = true;
	MP_TRY(read_texts(&texts, builds, before, after, &has_sources));
	MP_TRY(count_votes(&texts));
	MP_AUTO(mp_keys) moved = {0};
	MP_TRY(has_sources ? find_displaced_lines(&texts, &moved) : mp_find_moved_calls(after, &moved));
	MP_TRY(find_vacated_lines(before, after, &moved));
	++*(has_sources ? &kept->by_sources : &kept->by_binaries);
	size_t next = 0;
	MP_EACH(place, &before->profiled->places) {
		// A line that has nothing to go by shares the fate of the one above.
		for (; next < texts.votes.count && next <= mp_line_of(place->position); next++) {
			struct votes votes = texts.votes.items[next];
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
