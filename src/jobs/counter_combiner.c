// Merges unsymbolized profiles, so that a fleet can add up its counters first and symbolize once. Their addresses are
// added as they stand.
#include "formats/unsymbolized/unsymbolized.h"
#include "jobs/combiner.h"

struct counted {
	struct mp_counters counters;
	const char *path; // of the input that told the kind
};

static bool takes(enum mp_format format)
{
	return format == MP_FORMAT_UNSYMBOLIZED;
}

static struct mp_error *read_part(void *untyped, struct mp_input *input, MP_UNUSED enum mp_format format,
								  const struct mp_merge_options *options, MP_UNUSED struct mp_log *log)
{
	struct counted *part = untyped;
	if (!options->address_counters)
		return mp_fail(MP_NOWHERE,
					   "this is an unsymbolized profile; make a sample profile of it with 'mpconv profgen'");
	part->path = input->path;
	return mp_unsymbolized_read(&part->counters, input, 0);
}

// The empty context belongs to both kinds that have contexts.
static bool could_be(const struct mp_counters *counters, enum mp_counters_kind kind)
{
	return mp_kind_has_contexts(counters->kind) && mp_kind_has_contexts(kind) && !counters->contexts.frames.count;
}

static struct mp_error *add_part(void *untyped_sum, void *untyped_part, uint64_t weight, MP_UNUSED struct mp_log *log)
{
	static const char *const contents[] = {
		[MP_PLAIN_COUNTERS] = "branches without contexts",
		[MP_LINE_CONTEXTS] = "contexts of lines",
		[MP_PROBE_CONTEXTS] = "contexts of probes",
		[MP_ADDRESS_SAMPLES] = "samples without branches",
	};
	struct counted *sum = untyped_sum;
	const struct counted *part = untyped_part;
	if (!part->counters.ranges.list.count && !part->counters.branches.list.count)
		return NULL;
	if (!sum->path || could_be(&sum->counters, part->counters.kind)) {
		sum->counters.kind = part->counters.kind;
		sum->path = part->path;
	} else if (sum->counters.kind != part->counters.kind && !could_be(&part->counters, sum->counters.kind)) {
		return mp_fail(MP_FILE(part->path), "it has %s, and %s has %s; merge each kind by itself",
					   contents[part->counters.kind], sum->path, contents[sum->counters.kind]);
	}
	return mp_counters_add_all(&sum->counters, &part->counters, weight);
}

static struct mp_error *join_sums(void *sum, void *other, struct mp_log *log)
{
	return add_part(sum, other, 1, log);
}

static struct mp_error *finish(void *untyped, MP_UNUSED struct mp_profile *result,
							   const struct mp_merge_options *options, MP_UNUSED struct mp_log *log)
{
	struct counted *sum = untyped;
	mp_stack_id empty;
	if (!sum->path)
		MP_TRY(mp_counters_add_context(&sum->counters, NULL, 0, false, &empty));
	*options->address_counters = sum->counters;
	sum->counters = (struct mp_counters){0};
	return mp_counters_finish(options->address_counters);
}

static void release(void *untyped)
{
	struct counted *counted = untyped;
	mp_counters_deinit(&counted->counters);
}

const struct mp_combiner mp_counter_combiner = {
	.kind = "an unsymbolized profile",
	.part_size = sizeof(struct counted),
	.sum_size = sizeof(struct counted),
	.takes = takes,
	.read = read_part,
	.add = add_part,
	.join = join_sums,
	.finish = finish,
	.release_part = release,
	.release_sum = release,
};
