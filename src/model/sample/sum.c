#include "model/sample/sum.h"

#include "model/sample/merge.h"
#include "model/sample/order.h"

enum { NAMED_CONFLICTS = 10 };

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
	MP_EACH(symbol, &other->symbols.list) {
		mp_string_id id;
		MP_TRY(mp_strings_add(&samples->symbols, *symbol, &id));
	}
	return NULL;
}

static struct mp_error *report_conflicts(const struct mp_profile *profile, const struct mp_keys *functions,
										 struct mp_log *log)
{
	MP_AUTO(mp_buffer) names = {0};
	for (size_t i = 0; i < MP_MIN(functions->list.count, NAMED_CONFLICTS); i++) {
		mp_put_text(&names, i ? ", " : "");
		mp_put_sample_name(&names, &profile->names, functions->list.items[i]);
	}
	if (functions->list.count > NAMED_CONFLICTS)
		mp_printf(&names, " and %zu more", functions->list.count - NAMED_CONFLICTS);
	const char *text = mp_buffer_text(&names);
	MP_TRY(mp_buffer_error(&names));
	return mp_warn(log, MP_RULE_CONFLICTING_CHECKSUMS, MP_FILE(profile->origin.path),
				   "samples of %s are left out, because an earlier input has another probe checksum for them; the "
				   "inputs are from different builds, so put the current build's first",
				   text);
}

struct mp_error *mp_add_sample_profile(struct mp_profile *sum, const struct mp_profile *profile, uint64_t weight,
									   struct mp_log *log)
{
	MP_TRY(add_properties(sum, &profile->samples));
	MP_TRY(mp_names_add_all(&sum->names, &profile->names));

	MP_AUTO(mp_stack_copier) copier = {.from = &profile->stacks, .to = &sum->stacks};
	MP_AUTO(mp_keys) conflicts = {0};
	struct mp_sample_merger merger = {.samples = &sum->samples, .weight = weight, .conflicts = &conflicts};
	MP_EACH(root, &profile->samples.roots) {
		mp_stack_id context;
		MP_TRY(mp_copy_stack(&copier, (*root)->context, &context));
		MP_TRY(mp_sample_merge_at(&merger, context, *root));
	}
	if (merger.has_saturated)
		MP_TRY(mp_warn(log, MP_RULE_SATURATED_COUNTS, MP_FILE(profile->origin.path),
					   "counts have reached the most that 64 bits hold, and stay there; use smaller weights"));
	return conflicts.list.count ? report_conflicts(profile, &conflicts, log) : NULL;
}
