// Merges heap profiles. Raw ones are added up by address, so that each address is symbolized once in all.
#include "formats/raw/raw.h"
#include "jobs/combiner.h"
#include "model/heap/merge.h"
#include "symbolize/heap.h"
#include "symbolize/modules.h"

struct part {
	struct mp_addresses addresses;
	struct mp_profile profile;
};

struct sum {
	struct mp_addresses addresses;
	struct mp_heap_merger merger;
};

static struct mp_error *read_part(void *untyped, struct mp_input *input, enum mp_format format,
								  const struct mp_merge_options *options, struct mp_log *log)
{
	struct part *part = untyped;
	if (format == MP_FORMAT_RAW) {
		MP_TRY(mp_raw_read(&part->addresses, input, log));
		// The wrong binary has to show now, while the input can still be named and skipped.
		return mp_check_modules(&part->addresses, options->load.binaries, input->path, log);
	}
	// Names come from the inputs alone, or the annex would depend on which steps of a tree were given binaries.
	struct mp_load_options load = {.threads = 1, .uses_libyaml_only = options->load.uses_libyaml_only};
	MP_TRY(mp_load_input(&part->profile, input, &load, log));
	if (options->counters)
		mp_pgo_deinit(&part->profile.pgo);
	return NULL;
}

static struct mp_error *add_part(void *untyped_sum, void *untyped_part, uint64_t weight, struct mp_log *log)
{
	struct sum *sum = untyped_sum;
	struct part *part = untyped_part;
	if (part->addresses.version)
		return mp_addresses_add(&sum->addresses, &part->addresses, weight);
	if (part->profile.pgo.container_version && weight != 1)
		MP_TRY(mp_warn(log, MP_RULE_UNWEIGHTED_COUNTERS, MP_FILE(part->profile.origin.path),
					   "the weight does not apply to its PGO counters; weight those with llvm-profdata"));
	if (weight == 1)
		return mp_heap_merger_take(&sum->merger, &part->profile);
	return mp_heap_merger_add(&sum->merger, &part->profile, weight);
}

static struct mp_error *join_sums(void *untyped, void *untyped_other, MP_UNUSED struct mp_log *log)
{
	struct sum *sum = untyped, *other = untyped_other;
	MP_TRY(mp_addresses_add(&sum->addresses, &other->addresses, 1));
	return mp_heap_merger_join(&sum->merger, &other->merger);
}

static struct mp_error *add_raw_inputs(struct sum *sum, const struct mp_load_options *options, struct mp_log *log)
{
	MP_AUTO(mp_profile) symbolized = {0};
	MP_TRY(mp_symbolize_heap(&symbolized, &sum->addresses, options->binaries, options->threads, log));
	if (symbolized.heap.block_count)
		sum->merger.seen_metrics |= sum->addresses.schema;
	mp_addresses_deinit(&sum->addresses);
	return mp_heap_merger_take(&sum->merger, &symbolized);
}

static struct mp_error *take_counters(struct mp_profile *result, const char *path, struct mp_log *log)
{
	MP_AUTO(mp_profile) source = {0};
	MP_TRY(mp_load_profile(&source, path, &(struct mp_load_options){0}, log));
	if (!source.pgo.container_version)
		return mp_fail(MP_FILE(path), "it has no PGO counters; --counters takes what 'llvm-profdata merge' makes of "
									  "an instrumented run");
	if (source.heap.records.count)
		MP_TRY(mp_note(log, MP_RULE_COUNTERS_ONLY, MP_FILE(path),
					   "--counters takes its PGO counters alone; its heap records count only if it is an input too"));
	result->pgo = source.pgo;
	source.pgo = (struct mp_pgo){0};
	return NULL;
}

static struct mp_error *finish(void *untyped, struct mp_profile *result, const struct mp_merge_options *options,
							   struct mp_log *log)
{
	struct sum *sum = untyped;
	if (sum->addresses.mappings.count)
		MP_TRY(add_raw_inputs(sum, &options->load, log));
	MP_TRY(mp_heap_merger_finish(&sum->merger, result, log));
	return options->counters ? take_counters(result, options->counters, log) : NULL;
}

static void release_part(void *untyped)
{
	struct part *part = untyped;
	mp_addresses_deinit(&part->addresses);
	mp_profile_deinit(&part->profile);
}

static void release_sum(void *untyped)
{
	struct sum *sum = untyped;
	mp_addresses_deinit(&sum->addresses);
	mp_heap_merger_deinit(&sum->merger);
}

const struct mp_combiner mp_heap_combiner = {
	.kind = "a heap profile",
	.part_size = sizeof(struct part),
	.sum_size = sizeof(struct sum),
	.read = read_part,
	.add = add_part,
	.join = join_sums,
	.finish = finish,
	.release_part = release_part,
	.release_sum = release_sum,
};
