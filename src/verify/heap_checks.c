// The counters of a heap profile, as findings. Nothing that LLVM writes from a sound run is an error.
#include "verify/checks.h"

#include "base/units.h"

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

struct mp_error *mp_check_counters(const struct mp_profile *profile, bool checks_spreads, struct mp_log *log)
{
	const struct mp_heap *heap = &profile->heap;
	MP_EACH(record, &heap->records) {
		MP_EACH(site, &record->alloc_sites) {
			if (!checks_spreads && mp_heap_metric(heap, site->block, MP_ALLOC_COUNT))
				continue;
			struct mp_block block;
			mp_heap_get_block(heap, site->block, &block);
			MP_TRY(check_block(&block, heap->schema, mp_profile_place(profile, site->read_at), log));
		}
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
	return mp_warn(
		log, MP_RULE_NO_ACCESS_DENSITY, place,
		"the profile has no TotalLifetimeAccessDensity, which LLVM 14 and 15 did not measure, so all that "
		"lives long counts as cold however busy it is; add it to each site, or profile with clang 16 or later");
}

struct mp_error *mp_check_addresses(const struct mp_addresses *addresses, const char *path, struct mp_log *log)
{
	for (size_t i = 0; i < addresses->sites.count; i++) {
		const struct mp_address_site *site = &addresses->sites.items[i];
		struct mp_block block;
		mp_get_block(addresses->columns, addresses->stored, i, &block);
		MP_TRY(check_block(&block, site->schema, MP_BYTE(path, site->read_at), log));
	}
	return NULL;
}

// Text is mended site by site, so there the first is named.
static struct mp_error *check_fields(const struct mp_profile *profile, struct mp_log *log)
{
	const struct mp_heap *heap = &profile->heap;
	struct mp_place place = MP_FILE(profile->origin.path);
	MP_EACH(record, &heap->records)
		if (record->alloc_sites.count && profile->origin.unit == MP_AT_LINE && !place.at)
			place = mp_profile_place(profile, record->alloc_sites.items[0].read_at);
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
	MP_TRY(check_fields(profile, log));
	return check_for_cold(&profile->heap, thresholds, place, log);
}

struct mp_error *mp_warn_of_slips(const struct mp_profile *profile, const struct mp_thresholds *thresholds,
								  struct mp_log *log)
{
	MP_AUTO(mp_log) found = {0};
	MP_AUTO(mp_needs) needs = {0};
	MP_TRY(mp_check_site_records(profile, &found));
	MP_TRY(mp_check_counters(profile, false, &found));
	MP_TRY(mp_find_needs(&needs, profile, thresholds));
	MP_TRY(mp_check_needs(profile, &needs, &found));
	if (profile->heap.block_count)
		MP_TRY(check_fields(profile, &found));
	MP_EACH(finding, &found.findings)
		finding->severity = MP_MIN(finding->severity, MP_WARNING);
	return mp_log_absorb(log, &found);
}
