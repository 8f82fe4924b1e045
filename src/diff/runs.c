#include "diff/runs.h"

struct mp_error *mp_check_comparable(const struct mp_view *first, const struct mp_view *second)
{
	if (first->kind->is_sampled != second->kind->is_sampled)
		return mp_fail(MP_NOWHERE, "a %s cannot be compared with a %s; give profiles of one kind", second->kind->noun,
					   first->kind->noun);
	if (first->kind != second->kind)
		return mp_fail(MP_NOWHERE, "a recording counts samples and a sample profile counts executions, so they cannot "
								   "be compared; turn the recording into a profile with 'mpconv profgen'");
	if (first->has_probes != second->has_probes)
		return mp_fail(MP_NOWHERE, "a profile of pseudo-probes cannot be compared with a profile of lines; build both "
								   "programs with -fpseudo-probe-for-profiling, or neither");
	return NULL;
}

static struct mp_error *note_weight(struct mp_runs *runs, mp_context_id context, uint64_t weight, enum mp_heat heat)
{
	struct mp_run *run = &runs->list.items[runs->list.count - 1];
	MP_TRY(MP_RESIZE(&run->weights, mp_context_count(&runs->view)));
	MP_TRY(MP_RESIZE(&runs->cold_weights, mp_context_count(&runs->view)));
	run->weights.items[context] = weight;
	if (heat == MP_COLD)
		runs->cold_weights.items[context] = mp_saturating_add(runs->cold_weights.items[context], weight);
	return NULL;
}

static struct mp_error *add_first(struct mp_runs *runs, struct mp_view *view)
{
	runs->view = *view;
	*view = (struct mp_view){0};
	for (mp_context_id context = 0; context < mp_context_count(&runs->view); context++)
		MP_TRY(note_weight(runs, context, mp_context_value(&runs->view, context, MP_WEIGHT),
						   mp_context_heat(&runs->view, context)));
	return NULL;
}

static struct mp_error *add_later(struct mp_runs *runs, const struct mp_view *view)
{
	struct mp_view *sum = &runs->view;
	MP_AUTO(mp_stack_copier) copier = {.from = &view->stacks, .to = &sum->stacks, .drops_inline_flags = true};
	for (mp_context_id context = 0; context < mp_context_count(view); context++) {
		uint64_t values[MP_MAX_VALUES] = {0};
		for (size_t value = 0; value < view->kind->value_count; value++)
			values[value] = mp_context_value(view, context, value);
		size_t known_flags = sum->inline_flags.count;
		MP_TRY(mp_view_add_copy(sum, &copier, context, values, mp_context_heat(view, context)));
		// A view keeps its inline flags beside its stacks, where the copier does not see them.
		for (size_t level = 0; known_flags + level < sum->inline_flags.count; level++)
			sum->inline_flags.items[known_flags + level] = mp_context_is_inline(view, context, level);

		mp_context_id copy;
		MP_TRY(mp_copy_stack(&copier, context, &copy));
		MP_TRY(note_weight(runs, copy, values[MP_WEIGHT], mp_context_heat(view, context)));
	}
	MP_TRY(mp_names_add_all(&sum->names, &view->names));
	return mp_view_finish(sum);
}

struct mp_error *mp_runs_add(struct mp_runs *runs, struct mp_view *view)
{
	if (runs->list.count)
		MP_TRY(mp_check_comparable(&runs->view, view));
	MP_TRY(MP_PUSH(&runs->list, (struct mp_run){.total = view->totals[MP_WEIGHT]}));
	MP_TRY(runs->list.count == 1 ? add_first(runs, view) : add_later(runs, view));
	mp_view_deinit(view);
	return NULL;
}

void mp_runs_deinit(struct mp_runs *runs)
{
	mp_view_deinit(&runs->view);
	MP_EACH(run, &runs->list)
		MP_VEC_FREE(&run->weights);
	MP_VEC_FREE(&runs->list);
	MP_VEC_FREE(&runs->cold_weights);
}
