// Gathers what `show` says.
#include "model/heap/ids.h"
#include "model/heap/releases.h"
#include "model/sample/summary.h"
#include "model/view/live.h"
#include "model/view/profile_view.h"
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

struct mp_error *mp_show_gather_head(struct mp_show *show)
{
	const struct mp_view *view = show->view;
	if (show->profile)
		MP_TRY(describe_profile(show, show->profile));
	for (mp_context_id context = 0; context < mp_context_count(view); context++)
		count_context(&show->classes[mp_context_heat(view, context)], view, context);
	for (mp_context_id context = 0; view->kind->has_classes && context < mp_context_count(view); context++)
		show->live_bytes += mp_live_bytes(view, context);
	return NULL;
}

struct mp_error *mp_show_gather(struct mp_show *show)
{
	const struct mp_view *view = show->view;
	MP_TRY(mp_show_gather_head(show));
	MP_TRY(select_contexts(show));
	MP_TRY(rank(show));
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

// Each test is made with a value for the other that passes, so the comparisons are the classifier's own.
struct mp_class_reasons mp_class_reasons_of(const struct mp_show *show, mp_context_id context)
{
	struct mp_means means = mp_context_means(show->view, context);
	return (struct mp_class_reasons){
		.lives_long = mp_classify((struct mp_means){-1, means.lifetime_ms}, &show->thresholds) == MP_COLD,
		.is_seldom_used = means.density < show->thresholds.cold_density,
		.has_discordant_sites = mp_classify(means, &show->thresholds) != mp_context_heat(show->view, context)};
}

void mp_put_lifetime_reason(struct mp_buffer *out, const struct mp_thresholds *thresholds, bool lives_long)
{
	mp_printf(out, "on average: %s to be cold, which takes at least %u s", lives_long ? "long enough" : "too short",
			  thresholds->cold_lifetime_seconds);
}

void mp_put_density_reason(struct mp_buffer *out, const struct mp_thresholds *thresholds, bool is_seldom_used)
{
	mp_printf(out, "accesses per byte per second: %s to be cold, which takes under %s",
			  is_seldom_used ? "few enough" : "too many", mp_fixed(thresholds->cold_density, 3).text);
	if (thresholds->uses_hot_hints)
		mp_printf(out, "; hot takes over %u", thresholds->hot_density);
}

const char mp_discordant_sites_reason[] = "clang classifies each site with this stack on its own, and where they "
										  "disagree the result is notcold; 'mpconv merge' adds them up";

void mp_add_class_thresholds(struct mp_table *table, const struct mp_thresholds *thresholds)
{
	mp_table_text(table, MP_BOLD, "Classes");
	mp_printf(mp_table_cell(table, MP_PLAIN),
			  "cold takes a mean lifetime of at least %u s, and under %s accesses per byte per second",
			  thresholds->cold_lifetime_seconds, mp_fixed(thresholds->cold_density, 3).text);
	if (thresholds->uses_hot_hints)
		mp_printf(&table->text, "; hot takes over %u", thresholds->hot_density);
}

void mp_put_live_basis(struct mp_buffer *out, const struct mp_view *view)
{
	mp_printf(out, "on average, over a run of %s%s", mp_amount(MP_UNIT_MILLISECONDS, mp_rounded(view->run_ms)).text,
			  view->account.timed_runs ? "" : " (a guess from the lifetimes, since the file does not say)");
}
