#include "ops/heap_checks.h"

#include "base/units.h"
#include "model/heap_view.h"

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
		return mp_report(log, MP_ERROR, "counters-disagree", place,
						 "%s is %" PRIu64 ", above %s, which is %" PRIu64 "; correct one, or make the profile again",
						 least_name, least, most_name, most);
	if (total && MP_MAX(most, mp_saturating_multiply(least, count)) > total)
		return mp_report(log, MP_ERROR, "counters-disagree", place,
						 "%s is %" PRIu64 ", too little for AllocCount %" PRIu64 " with %s %" PRIu64 " and %s %" PRIu64
						 "; correct it, or make the profile again",
						 total_name, total, count, least_name, least, most_name, most);
	// A maximum of 32 bits can have wrapped once its total has outgrown them.
	if (most && count && total > mp_saturating_multiply(most, count) && total <= mp_metric_limit(spread->most))
		return mp_warn(log, "maximum-too-small", place,
					   "%s is %" PRIu64 ", too little for %s %" PRIu64 " and AllocCount %" PRIu64
					   ", as the runtimes of LLVM 14 and 15 wrote it; profile with a newer clang if you need maxima",
					   most_name, most, total_name, total, count);
	return NULL;
}

struct mp_error *mp_check_block(const struct mp_block *block, mp_schema schema, struct mp_place place,
								struct mp_log *log)
{
	if ((schema & MP_SCHEMA_OF(MP_ALLOC_COUNT)) && !block->value[MP_ALLOC_COUNT])
		MP_TRY(mp_report(log, MP_ERROR, "zero-count", place,
						 "AllocCount is 0, and clang divides by it; give the site its count, or remove it"));
	for (size_t i = 0; i < MP_COUNT(spreads); i++)
		MP_TRY(check_spread(block, &spreads[i], place, log));
	return NULL;
}

static bool has_function(const struct mp_stacks *stacks, mp_stack_id id, uint64_t function)
{
	struct mp_stack stack = mp_stack_of(stacks, id);
	for (size_t level = 0; level < stack.depth; level++)
		if (mp_frame_of(stacks, stack.frames[level])->function == function)
			return true;
	return false;
}

static struct mp_error *report_stray_site(const struct mp_profile *profile, uint64_t function, mp_stack_id stack,
										  struct mp_place place, struct mp_log *log)
{
	if (!mp_stack_of(&profile->stacks, stack).depth)
		return mp_report(log, MP_ERROR, "empty-stack", place,
						 "a site has no frames, so clang cannot match it; give it its stack, or remove it");
	MP_AUTO(mp_labels) labels = {0};
	uint32_t number;
	MP_TRY(mp_labels_add(&labels, &profile->names, function, &number));
	struct mp_str name = labels.list.items[number].brief;
	if (has_function(&profile->stacks, stack, function))
		return mp_warn(log, "site-outside-inline-chain", place,
					   "an allocation site is in the record of %.*s, but is not marked as inlined into it; move it to "
					   "the record of its first frame, or set IsInlineFrame",
					   MP_SHOW(name));
	return mp_report(log, MP_ERROR, "site-in-wrong-record", place,
					 "a site is in the record of %.*s, which is not in its stack, so clang cannot match it; move it "
					 "to the record of its first frame",
					 MP_SHOW(name));
}

static struct mp_error *check_alloc_site(const struct mp_profile *profile, uint64_t function,
										 const struct mp_alloc_site *site, struct mp_log *log)
{
	const struct mp_heap *heap = &profile->heap;
	struct mp_place place = mp_profile_place(profile, site->read_at);
	if (!mp_count_in_inline_chain(&profile->stacks, site->stack, function))
		MP_TRY(report_stray_site(profile, function, site->stack, place, log));
	struct mp_block block;
	mp_heap_get_block(heap, site->block, &block);
	return mp_check_block(&block, heap->schema, place, log);
}

struct mp_error *mp_check_heap_sites(const struct mp_profile *profile, struct mp_log *log)
{
	MP_EACH(record, &profile->heap.records) {
		MP_EACH(site, &record->alloc_sites)
			MP_TRY(check_alloc_site(profile, record->function, site, log));
		MP_EACH(site, &record->call_sites)
			if (!has_function(&profile->stacks, site->stack, record->function))
				MP_TRY(report_stray_site(profile, record->function, site->stack,
										 mp_profile_place(profile, site->read_at), log));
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

static struct mp_error *check_fields(const struct mp_heap *heap, struct mp_place place, struct mp_log *log)
{
	mp_schema density = MP_SCHEMA_OF(MP_TOTAL_LIFETIME_ACCESS_DENSITY);
	mp_schema lacking = MP_SCHEMA_CLANG & ~density & ~heap->schema;
	if (lacking) {
		MP_AUTO(mp_buffer) names = {0};
		mp_put_schema(&names, lacking);
		MP_TRY(mp_buffer_error(&names));
		MP_TRY(mp_report(log, MP_ERROR, "missing-fields", place,
						 "the profile lacks %s, which clang needs; add to each site what it lacks, or convert again "
						 "from the raw profile",
						 mp_buffer_text(&names)));
	}
	bool is_filled_with_zeros = is_ever_measured(heap, MP_TOTAL_ACCESS_COUNT) &&
								!is_ever_measured(heap, MP_TOTAL_ACCESS_DENSITY) &&
								!is_ever_measured(heap, MP_TOTAL_LIFETIME_ACCESS_DENSITY);
	// The reader of a raw profile has said so already.
	if (((heap->schema & density) && !is_filled_with_zeros) || mp_log_has(log, "no-access-density"))
		return NULL;
	return mp_warn(log, "no-access-density", place,
				   "the profile has no TotalLifetimeAccessDensity, which LLVM 14 and 15 did not measure, so all that "
				   "lives long counts as cold however busy it is; profile with clang 16 or later");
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
		return mp_warn(log, "no-cold-context", place,
					   "no context is cold, so clang has nothing to move: all that lives long enough is used too "
					   "often; raise -memprof-lifetime-access-density-cold-threshold if that is not what you expect");
	return mp_warn(log, "no-cold-context", place,
				   "no context is cold, so clang has nothing to move: the longest mean lifetime is %s, and cold takes "
				   "%u s; profile a longer run, or lower -memprof-ave-lifetime-cold-threshold",
				   mp_amount(MP_UNIT_MILLISECONDS, longest).text, thresholds->cold_lifetime_seconds);
}

struct mp_error *mp_check_stored_summary(const struct mp_profile *profile, struct mp_log *log)
{
	static const char *const names[MP_SUMMARY_FIELDS] = {"number of contexts",      "number of cold contexts",
														 "number of hot contexts",  "largest cold context",
														 "largest notcold context", "largest hot context"};
	const uint64_t *stored = profile->origin.summary.field;
	struct mp_summary found;
	MP_TRY(mp_summarize(&profile->heap, &profile->stacks, false, &found));
	size_t field = 0;
	while (field < MP_SUMMARY_FIELDS && stored[field] == found.field[field])
		field++;
	if (field == MP_SUMMARY_FIELDS)
		return NULL;
	// The other fields follow the thresholds that the writer was given, which the file does not record.
	bool is_damage = field == MP_SUMMARY_CONTEXTS;
	return mp_report(log, is_damage ? MP_ERROR : MP_WARNING, is_damage ? "summary-count" : "summary-classes",
					 MP_FILE(profile->origin.path),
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
		return mp_warn(log, "empty-profile", place,
					   "there is no allocation context, so clang has no hint to give; check that the program was "
					   "built with -fmemory-profile, and that its raw profile was converted with that binary");
	MP_TRY(check_fields(&profile->heap, place, log));
	return check_for_cold(&profile->heap, thresholds, place, log);
}
