// The ranked lists of `show`, and the explanation of one context.
#include "output/show.h"

#include "model/view/live.h"
#include "model/view/profile_view.h"

#include <inttypes.h>

enum { LISTED_ID_DIGITS = 8 };

static enum mp_style style_of(enum mp_heat heat)
{
	static const enum mp_style styles[] = {[MP_NOT_COLD] = MP_PLAIN, [MP_COLD] = MP_CYAN, [MP_HOT] = MP_RED};
	return styles[heat];
}

static void add_weight(struct mp_table *table, const struct mp_view *view, uint64_t weight)
{
	mp_table_text(table, MP_PLAIN, mp_amount(view->kind->values[MP_WEIGHT].unit, weight).text);
	mp_table_text(table, MP_PLAIN, mp_share(weight, view->totals[MP_WEIGHT]).text);
}

static struct mp_figure mean_lifetime(const struct mp_view *view, mp_context_id context)
{
	uint64_t allocations = mp_context_value(view, context, MP_VALUE_ALLOCATIONS);
	if (!allocations)
		return (struct mp_figure){"-"};
	return mp_amount(MP_UNIT_MILLISECONDS, mp_context_value(view, context, MP_VALUE_LIFETIME) / allocations);
}

static struct mp_figure mean_density(const struct mp_view *view, mp_context_id context)
{
	float density = mp_context_means(view, context).density;
	if (!mp_context_value(view, context, MP_VALUE_ALLOCATIONS))
		return (struct mp_figure){"-"};
	return density < 1000 ? mp_fixed(density, density < 1 ? 3 : 1) : mp_amount(MP_UNIT_COUNT, (uint64_t)density);
}

static void add_allocation_cells(struct mp_table *table, const struct mp_view *view, mp_context_id context, uint64_t id)
{
	enum mp_heat heat = mp_context_heat(view, context);
	while (id >> 4 * LISTED_ID_DIGITS)
		id >>= 4;
	mp_table_text(table, MP_PLAIN,
				  mp_amount(MP_UNIT_COUNT, mp_context_value(view, context, MP_VALUE_ALLOCATIONS)).text);
	mp_table_text(table, MP_PLAIN, mean_lifetime(view, context).text);
	mp_table_text(table, MP_PLAIN, mean_density(view, context).text);
	mp_table_text(table, style_of(heat), mp_heat_name(heat));
	mp_printf(mp_table_cell(table, MP_DIM), "0x%" PRIx64, id);
}

static struct mp_error *put_list(struct mp_buffer *out, const struct mp_table *table, const struct mp_show *show,
								 size_t count)
{
	mp_put_char(out, '\n');
	MP_TRY(mp_put_table(out, table));
	if (count > show->top)
		mp_printf(out, "and %s more\n", mp_amount(MP_UNIT_COUNT, count - show->top).text);
	return NULL;
}

static struct mp_error *put_contexts(struct mp_buffer *out, const struct mp_show *show)
{
	const struct mp_view *view = show->view;
	bool has_classes = view->kind->has_classes, is_by_live = show->ranked_value == MP_BY_LIVE_BYTES;
	MP_AUTO(mp_table) table = {is_by_live ? "rrrrrrlll" : has_classes ? "rrrrrlll" : "rrl", show->has_color};
	if (is_by_live)
		mp_table_headings(&table, "Live");
	mp_table_headings(&table, has_classes ? "Bytes|Share|Allocations|Lifetime|Density|Class|Context|Allocated by"
							  : view->kind == &mp_period_kind ? "Events|Share|Line"
															  : "Samples|Share|Line");
	for (size_t i = 0; i < MP_MIN(show->contexts.count, show->top); i++) {
		mp_context_id context = show->contexts.items[i];
		// Memory is asked for by the library's caller, while time is spent in the library itself.
		size_t head = show->frames && has_classes ? mp_context_head(view, context) : 0;
		if (is_by_live)
			mp_table_text(&table, MP_PLAIN, mp_amount(MP_UNIT_BYTES, mp_rounded(mp_live_bytes(view, context))).text);
		add_weight(&table, view, mp_context_value(view, context, MP_WEIGHT));
		if (has_classes)
			add_allocation_cells(&table, view, context, show->ids.items[i]);
		mp_table_cell(&table, MP_PLAIN);
		if (mp_context_stack(view, context).depth)
			mp_table_frame(&table, view, mp_context_stack(view, context).frames[head], MP_BOLD);
		mp_table_callers(&table, view, context, head, show->frames - 1);
	}
	return put_list(out, &table, show, show->contexts.count);
}

static struct mp_error *put_groups(struct mp_buffer *out, const struct mp_show *show, const mp_groups *groups,
								   enum mp_grouping grouping)
{
	const struct mp_view *view = show->view;
	MP_AUTO(mp_table) table = {"rrrrl", show->has_color};
	mp_table_headings(&table, "Own|Share|Inclusive|Share");
	mp_table_headings(&table, grouping == MP_BY_FUNCTION ? "Function" : "Calling context");
	for (size_t i = 0; i < MP_MIN(groups->count, show->top); i++) {
		const struct mp_group *group = &groups->items[i];
		const struct mp_label *label =
			mp_frame_label(view, mp_context_stack(view, group->context).frames[group->level]);
		add_weight(&table, view, group->own);
		add_weight(&table, view, group->inclusive);
		mp_put_str(mp_table_cell(&table, MP_BOLD), label->brief);
		if (grouping == MP_BY_CALL_PATH)
			mp_table_callers(&table, view, group->context, group->level, show->frames - 1);
	}
	return put_list(out, &table, show, groups->count);
}

static bool has_callers(const struct mp_view *view)
{
	return view->stacks.members.count > mp_context_count(view);
}

struct mp_error *mp_put_rankings(struct mp_buffer *out, const struct mp_show *show)
{
	if (!show->contexts.count)
		return NULL;
	if (!show->view->kind->is_sampled)
		return put_contexts(out, show);
	MP_TRY(put_groups(out, show, &show->functions, MP_BY_FUNCTION));
	// With no callers, the calling contexts are the functions again, and lines say more. With a filter there is room
	// for both.
	if (has_callers(show->view))
		MP_TRY(put_groups(out, show, &show->call_paths, MP_BY_CALL_PATH));
	return !has_callers(show->view) || show->is_filtered ? put_contexts(out, show) : NULL;
}

static void add_reasons(struct mp_table *table, const struct mp_show *show, mp_context_id context)
{
	struct mp_class_reasons reasons = mp_class_reasons_of(show, context);
	mp_table_text(table, MP_BOLD, "Lifetime");
	mp_printf(mp_table_cell(table, MP_PLAIN), "%s ", mean_lifetime(show->view, context).text);
	mp_put_lifetime_reason(&table->text, &show->thresholds, reasons.lives_long);
	mp_table_text(table, MP_BOLD, "Density");
	mp_printf(mp_table_cell(table, MP_PLAIN), "%s ", mean_density(show->view, context).text);
	mp_put_density_reason(&table->text, &show->thresholds, reasons.is_seldom_used);
	if (reasons.has_discordant_sites) {
		mp_table_text(table, MP_BOLD, "However");
		mp_table_text(table, MP_PLAIN, mp_discordant_sites_reason);
	}
}

struct mp_error *mp_put_explanation(struct mp_buffer *out, const struct mp_show *show)
{
	const struct mp_view *view = show->view;
	mp_context_id context = show->contexts.items[0];
	enum mp_heat heat = mp_context_heat(view, context);
	uint64_t id = show->ids.items[0], bytes = mp_context_value(view, context, MP_VALUE_BYTES);
	uint64_t allocations = mp_context_value(view, context, MP_VALUE_ALLOCATIONS);

	MP_AUTO(mp_table) table = {"ll", show->has_color};
	mp_table_text(&table, MP_BOLD, "Context");
	mp_printf(mp_table_cell(&table, MP_PLAIN), "0x%" PRIx64 ", which clang prints as %" PRIu64, id, id);
	mp_table_text(&table, MP_BOLD, "Size");
	mp_printf(mp_table_cell(&table, MP_PLAIN), "%s (%s) in %s allocation%s", mp_amount(MP_UNIT_BYTES, bytes).text,
			  mp_share(bytes, view->totals[MP_VALUE_BYTES]).text, mp_amount(MP_UNIT_COUNT, allocations).text,
			  mp_plural(allocations));
	mp_table_text(&table, MP_BOLD, "Class");
	mp_table_text(&table, style_of(heat), mp_heat_name(heat));
	add_reasons(&table, show, context);

	struct mp_stack stack = mp_context_stack(view, context);
	for (size_t level = 0; level < stack.depth; level++) {
		mp_table_text(&table, MP_BOLD, level ? "" : "Stack");
		mp_table_cell(&table, MP_PLAIN);
		mp_table_frame(&table, view, stack.frames[level],
					   mp_frame_label(view, stack.frames[level])->owner != MP_OWN_CODE ? MP_DIM : MP_BOLD);
		mp_put_text(&table.text, mp_context_is_inline(view, context, level) ? "  (inlined)" : "");
	}
	return mp_put_table(out, &table);
}
