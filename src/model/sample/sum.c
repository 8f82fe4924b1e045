#include "model/sample/sum.h"

#include "model/sample/merge.h"
#include "model/sample/nodes.h"

static struct mp_error *add_properties(struct mp_profile *sum, const struct mp_samples *other)
{
	struct mp_samples *samples = &sum->samples;
	samples->is_partial = other->is_partial && (samples->is_partial || sum->kind != MP_SAMPLE_PROFILE);
	sum->kind = MP_SAMPLE_PROFILE;
	if (!samples->roots.count) {
		samples->has_probes = other->has_probes;
		samples->has_contexts = other->has_contexts;
	}
	samples->is_preinlined |= other->is_preinlined;
	samples->is_flow_sensitive |= other->is_flow_sensitive;
	samples->has_unique_names |= other->has_unique_names;
	samples->has_base_copies |= other->has_base_copies;
	samples->gcc_release = MP_MAX(samples->gcc_release, other->gcc_release);
	samples->has_unknown_section |= other->has_unknown_section;
	MP_EACH(symbol, &other->symbols.list) {
		mp_string_id id;
		MP_TRY(mp_strings_add(&samples->symbols, *symbol, &id));
	}
	return NULL;
}

// A function that is inlined in one profile and stands alone in another must have one checksum too. The merger lists
// those that it adds, but a sum may have begun as a profile that was read.
static struct mp_error *list_checksums(struct mp_profile *sum)
{
	MP_AUTO_FREE mp_sample_nodes nodes = {0};
	if (sum->samples.has_probes && !sum->samples.checksums.list.count)
		MP_TRY(mp_list_sample_nodes(&sum->samples, &nodes));
	MP_EACH(node, &nodes)
		MP_TRY(mp_checksums_add(&sum->samples.checksums, *node, &sum->names));
	return NULL;
}

// An inlinee of the sum cannot say that only a part of its counts is in its function's base too. So where some inputs
// have such copies, the others get them.
static struct mp_error *copy_inlinees_to_bases(struct mp_sample_merger *merger, struct mp_stacks *stacks,
											   const struct mp_samples *samples)
{
	MP_AUTO_FREE mp_sample_nodes nodes = {0};
	MP_TRY(mp_list_sample_nodes(samples, &nodes));
	for (size_t i = samples->roots.count; i < nodes.count; i++) {
		mp_stack_id base;
		MP_TRY(mp_sample_base_context(stacks, nodes.items[i]->function, &base));
		MP_TRY(mp_sample_merge_at(merger, base, nodes.items[i]));
	}
	return NULL;
}

static struct mp_error *add(struct mp_profile *sum, const struct mp_profile *profile, uint64_t weight)
{
	MP_TRY(add_properties(sum, &profile->samples));
	MP_TRY(mp_names_add_all(&sum->names, &profile->names));
	MP_TRY(list_checksums(sum));

	MP_AUTO(mp_stack_copier) copier = {.from = &profile->stacks, .to = &sum->stacks};
	struct mp_sample_merger merger = {&sum->samples, weight, &sum->names, &sum->samples.checksums,
									  .unites_attributes = true};
	if (sum->samples.has_base_copies && !profile->samples.has_base_copies) {
		merger.inlinee_attributes = MP_ALSO_IN_BASE;
		MP_TRY(copy_inlinees_to_bases(&merger, &sum->stacks, &profile->samples));
	}
	MP_EACH(root, &profile->samples.roots) {
		mp_stack_id context;
		MP_TRY(mp_copy_stack(&copier, (*root)->context, &context));
		MP_TRY(mp_sample_merge_at(&merger, context, *root));
	}
	return NULL;
}

struct mp_error *mp_add_sample_profile(struct mp_profile *sum, const struct mp_profile *profile, uint64_t weight)
{
	// Inputs get their copies as they are added, so a sum that lacks them is added anew.
	MP_AUTO(mp_profile) earlier = {0};
	if (profile->samples.has_base_copies && !sum->samples.has_base_copies)
		MP_SWAP(earlier, *sum);
	MP_TRY(add(sum, profile, weight));
	return earlier.kind == MP_SAMPLE_PROFILE ? add(sum, &earlier, 1) : NULL;
}
