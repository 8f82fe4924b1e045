#include "formats/indexed/target.h"

enum { USUAL_CONTAINER = 12, USUAL_MEMPROF = 3 };

static struct mp_error *choose_container(const struct mp_profile *profile, const struct mp_clang_release *clang,
										 uint32_t *container)
{
	const struct mp_pgo *pgo = &profile->pgo;
	*container = clang ? MP_MIN(clang->container, MP_PACKED_COUNTERS - 1) : USUAL_CONTAINER;
	if (!pgo->container_version)
		return NULL;
	if (!clang || pgo->container_version <= clang->container) {
		*container = pgo->container_version;
		return NULL;
	}
	// The records of 14 can be rewritten as those of 13, which differs from 12 only in how front-end counters hash a
	// function.
	if (clang->container == 13 || (clang->container == 12 && (pgo->flags & MP_FLAG_IR_COUNTERS)))
		return NULL;
	return mp_fail_as(
		MP_MISMATCH, MP_FILE(profile->origin.path),
		"its PGO counters are in container %u and cannot be rewritten for %s, which reads up to %u; collect "
		"them with that release, or keep the heap profile alone by converting to YAML first",
		pgo->container_version, clang->name, clang->container);
}

static mp_schema choose_schema(const struct mp_heap *heap, const struct mp_clang_release *clang, bool is_full)
{
	if (is_full)
		return MP_SCHEMA_FULL;
	if (clang)
		return clang->only_schema ? clang->only_schema : MP_SCHEMA_CLANG;
	return heap->schema ? heap->schema : MP_SCHEMA_CLANG;
}

static const struct mp_clang_release *clang_of(const struct mp_indexed_options *options)
{
	return options->clang ? mp_clang_release((unsigned)options->clang) : NULL;
}

mp_schema mp_indexed_unused_metrics(const struct mp_indexed_options *options)
{
	const struct mp_clang_release *clang = clang_of(options);
	return clang && !clang->only_schema && !options->has_full_schema ? MP_SCHEMA_FULL & ~MP_SCHEMA_CLANG : 0;
}

static struct mp_error *report_fields(const struct mp_profile *profile, const struct mp_clang_release *clang,
									  mp_schema written, struct mp_log *log)
{
	// clang 16 has an older rule for cold, on other fields.
	mp_schema of_clang_16 =
		MP_SCHEMA_OF(MP_MAX_ACCESS_COUNT) | MP_SCHEMA_OF(MP_MIN_SIZE) | MP_SCHEMA_OF(MP_MIN_LIFETIME);
	mp_schema needed = clang == mp_clang_release(16) ? of_clang_16 : MP_SCHEMA_CLANG;
	mp_schema lacking = needed & ~profile->heap.schema,
			  left_out = (profile->heap.schema | profile->heap.skipped_metrics) & ~written;
	struct mp_place place = MP_FILE(profile->origin.path);
	if (!profile->heap.block_count)
		return NULL;
	if (lacking) {
		MP_AUTO(mp_buffer) names = {0};
		mp_put_schema(&names, lacking);
		MP_TRY(mp_warn(log, MP_RULE_MISSING_FIELDS, place,
					   "the profile lacks %s, which %s needs and will take as 0, so its hints may be wrong; %s",
					   mp_buffer_text(&names), clang ? clang->name : "clang",
					   mp_can_estimate_density(profile->heap.schema) ? "with --for, the density is estimated"
																	 : "convert from a profile that has every field"));
	}
	if (left_out && clang)
		MP_TRY(mp_note(log, MP_RULE_FIELDS_LEFT_OUT, place,
					   "%d fields that %s does not use are left out; convert without --for to keep them",
					   __builtin_popcount(left_out), clang->name));
	return NULL;
}

static struct mp_error *report_v4_data(const struct mp_profile *profile, uint32_t version, struct mp_log *log)
{
	const struct mp_data_access *data = &profile->data_access;
	struct mp_place place = MP_FILE(profile->origin.path);
	if (profile->heap.callees.count)
		MP_TRY(mp_warn(log, MP_RULE_CALLEES_LEFT_OUT, place,
					   "MemProf V%u cannot hold callee GUIDs, so %zu are left out; V4 (clang 21 and later) keeps them",
					   version, profile->heap.callees.count));
	if (!mp_data_access_is_empty(data))
		MP_TRY(mp_warn(log, MP_RULE_DATA_ACCESS_LEFT_OUT, place,
					   "MemProf V%u cannot hold data-access records, so %zu are left out; V4 (clang 21 and later) "
					   "keeps them",
					   version, data->records.count + data->cold_symbols.list.count + data->cold_literals.list.count));
	return NULL;
}

struct mp_error *mp_choose_indexed_target(const struct mp_profile *profile, const struct mp_indexed_options *options,
										  struct mp_log *log, struct mp_indexed_target *target)
{
	const struct mp_clang_release *clang = clang_of(options);
	bool needs_v4 = profile->heap.callees.count || !mp_data_access_is_empty(&profile->data_access);

	MP_TRY(choose_container(profile, clang, &target->container));
	target->version = needs_v4 ? 4 : USUAL_MEMPROF;
	if (options->version_plus_one)
		target->version = (uint32_t)options->version_plus_one - 1;
	else if (clang)
		target->version = MP_MIN(target->version, clang->newest_memprof);
	target->schema = choose_schema(&profile->heap, clang, options->has_full_schema);
	target->uses_old_frame_ids = target->version < 2 || (clang && clang->uses_old_frame_ids);

	MP_AUTO(mp_buffer) reasons = {0};
	if (clang && !mp_clang_reads(clang, target, &reasons))
		return mp_refuse(
			"%s would not read the output: %s; leave out --for, or --memprof-version and --memprof-full-schema",
			clang->name, mp_buffer_text(&reasons));
	if (target->version < 4)
		MP_TRY(report_v4_data(profile, target->version, log));
	return report_fields(profile, clang, target->schema, log);
}
