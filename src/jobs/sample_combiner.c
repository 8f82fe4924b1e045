// Merges sample profiles. The first input that has a function decides its attributes and checksum, so they are added in
// their order.
#include "jobs/combiner.h"
#include "model/sample/sum.h"

static bool takes(enum mp_format format)
{
	return mp_formats[format].content == MP_HOLDS_SAMPLES;
}

static struct mp_error *read_part(void *part, struct mp_input *input, MP_UNUSED enum mp_format format,
								  const struct mp_merge_options *merging, struct mp_log *log)
{
	struct mp_load_options options = merging->load;
	options.binaries = NULL;
	return mp_load_input(part, input, &options, log);
}

static void move_profile(struct mp_profile *to, struct mp_profile *from)
{
	*to = *from;
	*from = (struct mp_profile){0};
}

static struct mp_error *add_part(void *untyped_sum, void *untyped_part, uint64_t weight, struct mp_log *log)
{
	struct mp_profile *sum = untyped_sum, *part = untyped_part;
	if (sum->kind != MP_SAMPLE_PROFILE && weight == 1) {
		move_profile(sum, part);
		return NULL;
	}
	return mp_add_sample_profile(sum, part, weight, log);
}

static struct mp_error *finish(void *sum, struct mp_profile *result, MP_UNUSED const struct mp_merge_options *options,
							   MP_UNUSED struct mp_log *log)
{
	move_profile(result, sum);
	free(result->origin.path);
	result->origin = (struct mp_origin){0};
	return NULL;
}

static void release(void *profile)
{
	mp_profile_deinit(profile);
}

const struct mp_combiner mp_sample_combiner = {
	.kind = "a sample profile",
	.part_size = sizeof(struct mp_profile),
	.sum_size = sizeof(struct mp_profile),
	.takes = takes,
	.read = read_part,
	.add = add_part,
	.finish = finish,
	.release_part = release,
	.release_sum = release,
};
