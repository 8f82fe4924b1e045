#include "jobs/compare.h"

struct mp_error *mp_read_side(struct mp_side_job *side, enum mp_side which, struct mp_log *log)
{
	MP_TRY(mp_merge_inputs(&side->sum, &side->inputs, &side->options, log));
	const struct mp_labels *functions = &side->sum.runs.view.functions;
	if (!functions->unnamed)
		return NULL;
	return mp_note(log, MP_RULE_NO_NAMES, MP_FILE(side->name),
				   "%zu of %zu functions have no name, so they appear as GUIDs and may be blamed although they are a "
				   "library's; give the program with --%s-binary",
				   functions->unnamed, functions->list.count, which == MP_BEFORE ? "before" : "after");
}

void mp_side_job_deinit(struct mp_side_job *side)
{
	mp_sum_deinit(&side->sum);
	mp_binaries_deinit(&side->binaries);
	mp_inputs_deinit(&side->inputs);
}

static struct mp_error *choose_quantity(const struct mp_view_kind *kind, const char *name, enum mp_quantity *quantity)
{
	uint32_t value = name ? mp_find_value(kind, mp_str(name)) : MP_WEIGHT;
	if (value >= kind->amount_count)
		return mp_refuse("a %s cannot be compared by '%s'; use --value %s", kind->noun, name,
						 kind->is_sampled ? "samples" : "bytes or allocations");
	*quantity = value == MP_WEIGHT ? MP_OF_WEIGHT : MP_OF_EVENTS;
	return NULL;
}

struct mp_error *mp_compare_sides(struct mp_diff *diff, struct mp_gate *gate, struct mp_side_job *before,
								  struct mp_side_job *after, const char *value, struct mp_diff_options options,
								  struct mp_log *log)
{
	MP_TRY(choose_quantity(before->sum.runs.view.kind, value, &options.quantity));
	if (gate->asked || options.budgets) {
		MP_TRY(mp_check_measurable(&after->sum.runs, options.quantity, MP_AFTER, after->name));
		MP_TRY(mp_check_measurable(&before->sum.runs, options.quantity, MP_BEFORE, before->name));
	}
	MP_TRY(mp_diff_runs(diff, &before->sum.runs, &after->sum.runs, &options, log));
	return mp_close_gate(gate, diff, log);
}
