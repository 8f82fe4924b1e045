#include "formats/yaml/compact.h"

#include "formats/yaml/scalars.h"
#include "model/heap/holders.h"
#include "model/heap/ids.h"
#include "model/view/profile_view.h"
#include "model/view/ranking.h"

#include <inttypes.h>

// The copies are derived from the flags, so a frame is marked inline if any site of its context needs that.
static struct mp_error *unite_sites(struct mp_view *view, const struct mp_profile *profile,
									const struct mp_thresholds *thresholds, struct mp_log *log)
{
	MP_AUTO_FREE mp_u32_vec contexts = {0};
	MP_AUTO_FREE struct mp_holding *holdings = NULL;
	MP_TRY(mp_find_contexts(profile, view, &contexts));
	MP_TRY(mp_find_holdings(&profile->heap, &profile->stacks, thresholds, &holdings));
	for (mp_stack_id id = 0; id < contexts.count; id++) {
		if (contexts.items[id] == MP_NO_ID)
			continue;
		if (holdings[id].has_cold_site && mp_context_heat(view, contexts.items[id]) != MP_COLD)
			MP_TRY(
				mp_warn(log, MP_RULE_SITES_DISAGREE, mp_profile_place(profile, holdings[id].read_at),
						"the sites of this context differ in their class, so it is written as notcold, while clang 22 "
						"follows the largest; add them up with 'mpconv merge' first"));
		struct mp_stack stack = mp_stack_of(&profile->stacks, id);
		size_t first = (size_t)(mp_context_stack(view, contexts.items[id]).frames - view->stacks.members.items);
		for (size_t level = 0; level < stack.depth; level++)
			view->inline_flags.items[first + level] |=
				level < holdings[id].reach || mp_frame_of(&profile->stacks, stack.frames[level])->is_inline;
	}
	return NULL;
}

static void put_comment(struct mp_buffer *out, struct mp_buffer *scratch, const struct mp_view *view, mp_frame_id frame)
{
	scratch->size = 0;
	mp_put_str(scratch, mp_frame_label(view, frame)->brief);
	mp_put_text(scratch, "  ");
	mp_put_frame_position(scratch, view, frame);
	mp_put_text(out, "  # ");
	mp_yaml_put_comment(out, mp_buffer_str(scratch));
	mp_put_char(out, '\n');
}

static struct mp_error *put_context(struct mp_buffer *out, struct mp_buffer *scratch, const struct mp_view *view,
									mp_context_id context)
{
	static const enum mp_heap_value order[] = {MP_VALUE_ALLOCATIONS, MP_VALUE_BYTES, MP_VALUE_LIFETIME,
											   MP_VALUE_DENSITY};
	struct mp_stack stack = mp_context_stack(view, context);
	uint64_t id;
	MP_TRY(mp_llvm_context_id(&view->stacks, context, &id));
	mp_printf(out, "\n  - Id: '0x%" PRIx64 "'", id);
	if (stack.depth)
		put_comment(out, scratch, view, stack.frames[mp_context_head(view, context)]);
	mp_printf(out, "%s    Class: %s\n    MemInfoBlock: {", stack.depth ? "" : "\n",
			  mp_heat_name(mp_context_heat(view, context) == MP_COLD ? MP_COLD : MP_NOT_COLD));
	for (size_t i = 0; i < MP_COUNT(order); i++)
		mp_printf(out, "%s %s: %" PRIu64, i ? "," : "", mp_metrics[mp_metric_of_value[order[i]]].name,
				  mp_context_value(view, context, order[i]));
	mp_put_text(out, " }\n    Callstack:\n");
	for (size_t level = 0; level < stack.depth; level++) {
		const struct mp_frame *frame = mp_frame_of(&view->stacks, stack.frames[level]);
		mp_put_text(out, "      - { Function: ");
		mp_yaml_put_function(out, &view->names, frame->function);
		mp_printf(out, ", LineOffset: %u, Column: %u, IsInlineFrame: %s }", frame->line_offset, frame->column,
				  mp_context_is_inline(view, context, level) ? "true" : "false");
		put_comment(out, scratch, view, stack.frames[level]);
	}
	return mp_buffer_error(scratch);
}

static struct mp_error *tell_of_losses(const struct mp_profile *profile, struct mp_log *log)
{
	struct mp_place place = MP_FILE(profile->origin.path);
	if (profile->heap.schema & ~MP_SCHEMA_CLANG)
		MP_TRY(mp_note(log, MP_RULE_FIELDS_LEFT_OUT, place,
					   "the compact form has only the four counters that clang uses"));
	if (!profile->heap.callees.count)
		return NULL;
	return mp_warn(
		log, MP_RULE_CALLEES_LEFT_OUT, place,
		"the compact form has no call sites, so their callees are left out; leave out --compact to keep them");
}

struct mp_error *mp_yaml_put_contexts(struct mp_buffer *out, const struct mp_profile *profile,
									  const struct mp_thresholds *thresholds, struct mp_log *log)
{
	MP_AUTO(mp_view) view = {0};
	MP_AUTO(mp_buffer) scratch = {0};
	MP_AUTO_FREE mp_u32_vec contexts = {0};
	MP_TRY(tell_of_losses(profile, log));
	MP_TRY(mp_view_of_profile(&view, profile, thresholds));
	MP_TRY(unite_sites(&view, profile, thresholds, log));
	MP_TRY(mp_select_contexts(&view, &(struct mp_context_filter){0}, &contexts));
	mp_rank_contexts(&view, MP_VALUE_BYTES, contexts.count, &contexts);
	mp_put_text(out, "---\n# Change a Class or take out a context, and give the file to 'mpconv yaml2idx'.\n");
	if (thresholds)
		mp_printf(out, "Thresholds: { ColdSeconds: %u, ColdDensity: %s }\n", thresholds->cold_lifetime_seconds,
				  mp_fixed(MP_MIN(thresholds->cold_density, (float)UINT32_MAX), 6).text);
	mp_put_text(out, contexts.count ? "Contexts:" : "Contexts: []\n");
	for (size_t i = 0; i < contexts.count && !out->failure; i++)
		MP_TRY(put_context(out, &scratch, &view, contexts.items[i]));
	return NULL;
}
