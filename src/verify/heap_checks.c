// The invariants of a heap profile, as findings. Nothing that LLVM writes from a sound run is an error.
#include "verify/checks.h"

#include "base/units.h"
#include "model/view/labels.h"

#include <inttypes.h>

// The metrics that are kept as a total, a minimum and a maximum.
static const struct spread {
	unsigned total, least, most;
} spreads[] = {
	{MP_TOTAL_ACCESS_COUNT, MP_MIN_ACCESS_COUNT, MP_MAX_ACCESS_COUNT},
	{MP_TOTAL_SIZE, MP_MIN_SIZE, MP_MAX_SIZE},
	{MP_TOTAL_LIFETIME, MP_MIN_LIFETIME, MP_MAX_LIFETIME},
	{MP_TOTAL_ACCESS_DENSITY, MP_MIN_ACCESS_DENSITY, MP_MAX_ACCESS_DENSITY},
	{MP_TOTAL_LIFETIME_ACCESS_DENSITY, MP_MIN_LIFETIME_ACCESS_DENSITY, MP_MAX_LIFETIME_ACCESS_DENSITY},
};

static struct mp_error *check_spread(const struct mp_block *block, const struct spread *spread, struct mp_place place,
									 struct mp_log *log)
{
	// A field that was never measured is written as 0, so a 0 proves nothing.
	uint64_t count = block->value[MP_ALLOC_COUNT], total = block->value[spread->total];
	uint64_t least = block->value[spread->least], most = block->value[spread->most];
	const char *total_name = mp_metrics[spread->total].name, *least_name = mp_metrics[spread->least].name;
	const char *most_name = mp_metrics[spread->most].name;
	if (most && least > most)
		return mp_report(log, MP_ERROR, MP_RULE_COUNTERS_DISAGREE, place,
						 "%s is %" PRIu64 ", above %s, which is %" PRIu64 "; correct one, or make the profile again",
						 least_name, least, most_name, most);
	if (total && MP_MAX(most, mp_saturating_multiply(least, count)) > total)
		return mp_report(log, MP_ERROR, MP_RULE_COUNTERS_DISAGREE, place,
						 "%s is %" PRIu64 ", too little for AllocCount %" PRIu64 " with %s %" PRIu64 " and %s %" PRIu64
						 "; correct it, or make the profile again",
						 total_name, total, count, least_name, least, most_name, most);
	// A maximum of 32 bits can have wrapped once its total has outgrown them.
	if (most && count && total > mp_saturating_multiply(most, count) && total <= mp_metric_limit(spread->most))
		return mp_warn(log, MP_RULE_MAXIMUM_TOO_SMALL, place,
					   "%s is %" PRIu64 ", too little for %s %" PRIu64 " and AllocCount %" PRIu64
					   ", as the runtimes of LLVM 14 and 15 wrote it; profile with a newer clang if you need maxima",
					   most_name, most, total_name, total, count);
	return NULL;
}

static struct mp_error *check_block(const struct mp_block *block, mp_schema schema, struct mp_place place,
									struct mp_log *log)
{
	if ((schema & MP_SCHEMA_OF(MP_ALLOC_COUNT)) && !block->value[MP_ALLOC_COUNT])
		MP_TRY(mp_report(log, MP_ERROR, MP_RULE_ZERO_COUNT, place,
						 "AllocCount is 0, and clang divides by it; give the site its count, or remove it"));
	for (size_t i = 0; i < MP_COUNT(spreads); i++)
		MP_TRY(check_spread(block, &spreads[i], place, log));
	return NULL;
}

// Where a function first occurs in a stack.
enum position { IN_INLINE_CHAIN, AMONG_CALLERS, ABSENT };

// Any number of sites can share a stack, so a deep one is indexed where a shallow one is searched.
enum { DEEPEST_SEARCH = 64 };

struct site_checker {
	const struct mp_profile *profile;
	struct mp_log *log;
	struct mp_labels labels;
	struct mp_keys indexed_stacks, functions;
	struct mp_keys members;    // the numbers of a stack and of a function in it
	MP_VEC(uint8_t) positions; // beside `members`
};

static void site_checker_deinit(struct site_checker *checker)
{
	mp_labels_deinit(&checker->labels);
	mp_keys_deinit(&checker->indexed_stacks);
	mp_keys_deinit(&checker->functions);
	mp_keys_deinit(&checker->members);
	MP_VEC_FREE(&checker->positions);
}

static struct mp_error *index_stack(struct site_checker *checker, mp_stack_id id)
{
	struct mp_stack stack = mp_stack_of(&checker->profile->stacks, id);
	enum position position = IN_INLINE_CHAIN;
	for (size_t level = 0; level < stack.depth; level++) {
		const struct mp_frame *frame = mp_frame_of(&checker->profile->stacks, stack.frames[level]);
		uint32_t function, member;
		MP_TRY(mp_keys_add(&checker->functions, frame->function, &function));
		MP_TRY(mp_keys_add(&checker->members, (uint64_t)id << 32 | function, &member));
		if (member == checker->positions.count)
			MP_TRY(MP_PUSH(&checker->positions, (uint8_t)position));
		if (!frame->is_inline)
			position = AMONG_CALLERS;
	}
	return mp_keys_add(&checker->indexed_stacks, id, NULL);
}

static struct mp_error *locate(struct site_checker *checker, mp_stack_id id, uint64_t function, enum position *position)
{
	struct mp_stack stack = mp_stack_of(&checker->profile->stacks, id);
	*position = IN_INLINE_CHAIN;
	for (size_t level = 0; level < MP_MIN(stack.depth, DEEPEST_SEARCH); level++) {
		const struct mp_frame *frame = mp_frame_of(&checker->profile->stacks, stack.frames[level]);
		if (frame->function == function)
			return NULL;
		if (!frame->is_inline)
			*position = AMONG_CALLERS;
	}
	if (stack.depth > DEEPEST_SEARCH && mp_keys_find(&checker->indexed_stacks, id) == MP_NO_ID)
		MP_TRY(index_stack(checker, id));
	uint32_t member = mp_keys_find(&checker->members, (uint64_t)id << 32 | mp_keys_find(&checker->functions, function));
	*position = member == MP_NO_ID ? ABSENT : (enum position)checker->positions.items[member];
	return NULL;
}

static struct mp_error *check_position(struct site_checker *checker, uint64_t function, mp_stack_id stack,
									   enum position outermost_allowed, uint64_t read_at)
{
	const struct mp_profile *profile = checker->profile;
	enum position position;
	MP_TRY(locate(checker, stack, function, &position));
	if (position <= outermost_allowed)
		return NULL;

	struct mp_place place = mp_profile_place(profile, read_at);
	if (!mp_stack_of(&profile->stacks, stack).depth)
		return mp_report(checker->log, MP_ERROR, MP_RULE_EMPTY_STACK, place,
						 "a site has no frames, so clang cannot match it; give it its stack, or remove it");
	uint32_t number;
	MP_TRY(mp_labels_add(&checker->labels, &profile->names, function, &number));
	struct mp_str name = checker->labels.list.items[number].brief;
	if (position == AMONG_CALLERS)
		return mp_warn(checker->log, MP_RULE_SITE_OUTSIDE_INLINE_CHAIN, place,
					   "an allocation site is in the record of %.*s, but is not marked as inlined into it; move it to "
					   "the record of its first frame, or set IsInlineFrame",
					   MP_SHOW(name));
	return mp_report(checker->log, MP_ERROR, MP_RULE_SITE_IN_WRONG_RECORD, place,
					 "a site is in the record of %.*s, which is not in its stack, so clang cannot match it; move it "
					 "to the record of its first frame",
					 MP_SHOW(name));
}

struct mp_error *mp_check_heap_sites(const struct mp_profile *profile, struct mp_log *log)
{
	MP_AUTO(site_checker) checker = {profile, log};
	MP_EACH(record, &profile->heap.records) {
		MP_EACH(site, &record->alloc_sites) {
			struct mp_block block;
			mp_heap_get_block(&profile->heap, site->block, &block);
			MP_TRY(check_position(&checker, record->function, site->stack, IN_INLINE_CHAIN, site->read_at));
			MP_TRY(check_block(&block, profile->heap.schema, mp_profile_place(profile, site->read_at), log));
		}
		MP_EACH(site, &record->call_sites)
			MP_TRY(check_position(&checker, record->function, site->stack, AMONG_CALLERS, site->read_at));
	}
	return NULL;
}

static bool is_ever_measured(const struct mp_heap *heap, unsigned metric)
{
	for (mp_block_id block = 0; block < heap->block_count; block++)
		if (mp_heap_metric(heap, block, metric))
			return true;
	return false;
}

static struct mp_error *warn_of_no_density(struct mp_place place, struct mp_log *log)
{
	return mp_warn(log, MP_RULE_NO_ACCESS_DENSITY, place,
				   "the profile has no TotalLifetimeAccessDensity, which LLVM 14 and 15 did not measure, so all that "
				   "lives long counts as cold however busy it is; profile with clang 16 or later");
}

struct mp_error *mp_check_addresses(const struct mp_addresses *addresses, const char *path, struct mp_log *log)
{
	MP_EACH(site, &addresses->sites)
		MP_TRY(check_block(&site->block, site->schema, MP_BYTE(path, site->read_at), log));
	return NULL;
}

static struct mp_error *check_fields(const struct mp_heap *heap, struct mp_place place, struct mp_log *log)
{
	mp_schema density = MP_SCHEMA_OF(MP_TOTAL_LIFETIME_ACCESS_DENSITY);
	mp_schema lacking = MP_SCHEMA_CLANG & ~density & ~heap->schema;
	if (lacking) {
		MP_AUTO(mp_buffer) names = {0};
		mp_put_schema(&names, lacking);
		MP_TRY(mp_buffer_error(&names));
		MP_TRY(mp_report(log, MP_ERROR, MP_RULE_MISSING_FIELDS, place,
						 "the profile lacks %s, which clang needs; add to each site what it lacks, or convert again "
						 "from the raw profile",
						 mp_buffer_text(&names)));
	}
	bool is_filled_with_zeros = is_ever_measured(heap, MP_TOTAL_ACCESS_COUNT) &&
								!is_ever_measured(heap, MP_TOTAL_ACCESS_DENSITY) &&
								!is_ever_measured(heap, MP_TOTAL_LIFETIME_ACCESS_DENSITY);
	bool is_measured = (heap->schema & density) && !is_filled_with_zeros;
	return is_measured ? NULL : warn_of_no_density(place, log);
}

static struct mp_error *check_for_cold(const struct mp_heap *heap, const struct mp_thresholds *thresholds,
									   struct mp_place place, struct mp_log *log)
{
	uint64_t longest = 0;
	MP_EACH(record, &heap->records) {
		MP_EACH(site, &record->alloc_sites) {
			if (mp_classify(mp_block_means(heap, site->block), thresholds) == MP_COLD)
				return NULL;
			uint64_t count = mp_heap_metric(heap, site->block, MP_ALLOC_COUNT);
			longest = MP_MAX(longest, count ? mp_heap_metric(heap, site->block, MP_TOTAL_LIFETIME) / count : 0);
		}
	}
	if (longest / 1000 >= thresholds->cold_lifetime_seconds)
		return mp_warn(log, MP_RULE_NO_COLD_CONTEXT, place,
					   "no context is cold, so clang has nothing to move: all that lives long enough is used too "
					   "often; raise -memprof-lifetime-access-density-cold-threshold if that is not what you expect");
	return mp_warn(log, MP_RULE_NO_COLD_CONTEXT, place,
				   "no context is cold, so clang has nothing to move: the longest mean lifetime is %s, and cold takes "
				   "%u s; profile a longer run, or lower -memprof-ave-lifetime-cold-threshold",
				   mp_amount(MP_UNIT_MILLISECONDS, longest).text, thresholds->cold_lifetime_seconds);
}

struct mp_error *mp_check_stored_summary(const struct mp_profile *profile, const struct mp_thresholds *thresholds,
										 struct mp_log *log)
{
	static const char *const names[MP_SUMMARY_FIELDS] = {"number of contexts",      "number of cold contexts",
														 "number of hot contexts",  "largest cold context",
														 "largest notcold context", "largest hot context"};
	const uint64_t *stored = profile->origin.summary.field;
	struct mp_summary found;
	MP_TRY(mp_summarize(&profile->heap, &profile->stacks, false, thresholds, &found));
	if (thresholds && memcmp(stored, found.field, sizeof(found.field)) != 0)
		MP_TRY(mp_summarize(&profile->heap, &profile->stacks, false, NULL, &found));
	size_t field = 0;
	while (field < MP_SUMMARY_FIELDS && stored[field] == found.field[field])
		field++;
	if (field == MP_SUMMARY_FIELDS)
		return NULL;
	// The other fields follow the thresholds that the writer was given, which the file does not record.
	bool is_damage = field == MP_SUMMARY_CONTEXTS;
	return mp_report(log, is_damage ? MP_ERROR : MP_WARNING,
					 is_damage ? MP_RULE_SUMMARY_COUNT : MP_RULE_SUMMARY_CLASSES, MP_FILE(profile->origin.path),
					 "the summary gives the %s as %" PRIu64 ", and the records as %" PRIu64
					 "; %sthe file is damaged, so copy or make it again",
					 names[field], stored[field], found.field[field],
					 is_damage ? "" : "unless it was written with other thresholds, ");
}

struct mp_error *mp_check_heap_as_a_whole(const struct mp_profile *profile, const struct mp_thresholds *thresholds,
										  struct mp_log *log)
{
	struct mp_place place = MP_FILE(profile->origin.path);
	if (!mp_heap_alloc_site_count(&profile->heap))
		return mp_warn(log, MP_RULE_EMPTY_PROFILE, place,
					   "there is no allocation context, so clang has no hint to give; check that the program was "
					   "built with -fmemory-profile, and that its raw profile was converted with that binary");
	MP_TRY(check_fields(&profile->heap, place, log));
	return check_for_cold(&profile->heap, thresholds, place, log);
}
