// Gathers what `show` says.
#include "model/heap/ids.h"
#include "model/heap/releases.h"
#include "model/sample/summary.h"
#include "model/view/live.h"
#include "output/show.h"

static struct mp_error *describe_profile(struct mp_show *show, const struct mp_profile *profile)
{
	if (profile->kind == MP_SAMPLE_PROFILE)
		return mp_sample_density(&profile->samples, MP_HOT_CUTOFF, &show->density);
	const struct mp_origin *origin = &profile->origin;
	struct mp_indexed_target file = {origin->container_version, origin->version, profile->heap.schema};
	for (unsigned release = MP_OLDEST_CLANG; release <= MP_NEWEST_CLANG; release++)
		if (origin->container_version && origin->has_heap_section &&
			mp_clang_reads(mp_clang_release(release), &file, NULL))
			show->readers |= (uint64_t)1 << release;
	return NULL;
}

static struct mp_error *select_contexts(struct mp_show *show)
{
	const struct mp_context_filter *filter = &show->filter;
	if (filter->heat_plus_one == MP_HOT + 1 && !show->thresholds.uses_hot_hints)
		return mp_refuse("clang calls nothing hot unless asked to; add --memprof-use-hot-hints");
	show->is_filtered = filter->function || filter->heat_plus_one || filter->id;
	MP_TRY(mp_select_contexts(show->view, filter, &show->contexts));
	if (filter->id && !show->contexts.count)
		return mp_refuse("no context has the id '%s'; give the start of one that 'mpconv show' lists, with its 0x, or "
						 "the whole decimal id that clang prints",
						 filter->id);
	return NULL;
}

static struct mp_error *rank(struct mp_show *show)
{
	const char *order = show->order;
	const struct mp_view *view = show->view;
	show->is_by_inclusive = view->kind->is_sampled && strcmp(order, "inclusive") == 0;
	uint32_t value = !*order || show->is_by_inclusive || (view->kind->is_sampled && strcmp(order, "samples") == 0)
						 ? MP_WEIGHT
						 : mp_find_value(view->kind, mp_str(order));
	if (view->kind->has_classes && strcmp(order, "live") == 0)
		value = MP_BY_LIVE_BYTES;
	if (value == MP_NO_ID)
		return mp_refuse("a %s cannot be ranked by '%s'; use --by %s", view->kind->noun, order,
						 view->kind->is_sampled ? "samples or inclusive"
												: "bytes, live, allocations, lifetime or density");
	show->ranked_value = value;
	mp_rank_contexts(view, value, show->top, &show->contexts);
	if (!view->kind->is_sampled)
		return NULL;
	MP_TRY(mp_group_contexts(view, &show->contexts, MP_BY_FUNCTION, show->is_by_inclusive, &show->functions));
	return mp_group_contexts(view, &show->contexts, MP_BY_CALL_PATH, show->is_by_inclusive, &show->call_paths);
}

static void count_context(struct mp_subtotal *total, const struct mp_view *view, mp_context_id context)
{
	total->contexts++;
	total->weight = mp_saturating_add(total->weight, mp_context_value(view, context, MP_WEIGHT));
	if (view->kind == &mp_period_kind)
		total->samples += mp_context_value(view, context, MP_VALUE_SAMPLES);
}

struct mp_error *mp_show_gather(struct mp_show *show)
{
	const struct mp_view *view = show->view;
	if (show->profile)
		MP_TRY(describe_profile(show, show->profile));
	MP_TRY(select_contexts(show));
	MP_TRY(rank(show));
	for (mp_context_id context = 0; context < mp_context_count(view); context++)
		count_context(&show->classes[mp_context_heat(view, context)], view, context);
	for (mp_context_id context = 0; view->kind->has_classes && context < mp_context_count(view); context++)
		show->live_bytes += mp_live_bytes(view, context);
	MP_EACH(context, &show->contexts)
		count_context(&show->selected, view, *context);
	MP_TRY(MP_RESIZE(&show->ids, view->kind->has_classes ? MP_MIN(show->contexts.count, show->top) : 0));
	for (size_t i = 0; i < show->ids.count; i++)
		MP_TRY(mp_llvm_context_id(&view->stacks, show->contexts.items[i], &show->ids.items[i]));
	return NULL;
}

void mp_show_deinit(struct mp_show *show)
{
	MP_VEC_FREE(&show->contexts);
	MP_VEC_FREE(&show->ids);
	MP_VEC_FREE(&show->functions);
	MP_VEC_FREE(&show->call_paths);
}
