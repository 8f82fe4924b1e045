// `show` for scripts. docs/json.md lists the fields.
#include "output/show.h"

#include "model/heap/releases.h"
#include "model/view/live.h"
#include "model/view/periods.h"
#include "model/view/profile_view.h"

static void json_heap_format(struct mp_json *json, const struct mp_show *show)
{
	const struct mp_origin *origin = &show->profile->origin;
	if (origin->container_version)
		mp_json_u64(json, "container_version", origin->container_version);
	if (origin->version || (origin->container_version && origin->has_heap_section))
		mp_json_u64(json, "version", origin->version);
	mp_json_bool(json, "checksum", origin->has_checksum);
	mp_json_bool(json, "pgo_counters", show->profile->pgo.container_version);
	mp_json_begin_array(json, "read_by");
	for (unsigned release = MP_OLDEST_CLANG; release <= MP_NEWEST_CLANG; release++)
		if (show->readers >> release & 1)
			mp_json_text(json, NULL, mp_clang_release(release)->name);
	mp_json_end_array(json);
}

static void json_sample_format(struct mp_json *json, const struct mp_show *show)
{
	const struct mp_samples *samples = &show->profile->samples;
	mp_json_bool(json, "probe_based", samples->has_probes);
	mp_json_bool(json, "context_sensitive", samples->has_contexts);
	mp_json_bool(json, "preinlined", samples->is_preinlined);
	mp_json_bool(json, "flow_sensitive", samples->is_flow_sensitive);
	mp_json_bool(json, "partial", samples->is_partial);
	mp_json_real(json, "density", show->density);
}

static void json_tallies(struct mp_json *json, const char *key, const char *name_key, const struct mp_tallies *tallies,
						 uint64_t whole, size_t top, void (*json_detail)(struct mp_json *json, struct mp_str detail))
{
	mp_json_begin_array(json, key);
	for (size_t i = 0; i < MP_MIN(tallies->list.count, top); i++) {
		const struct mp_tally *tally = &tallies->list.items[i];
		mp_json_begin_object(json, NULL);
		mp_json_str(json, name_key, tally->name);
		if (json_detail && tally->detail.size)
			json_detail(json, tally->detail);
		mp_json_u64(json, "samples", tally->samples);
		mp_json_real(json, "percent", mp_percent(tally->weight, whole));
		mp_json_end_object(json);
	}
	mp_json_end_array(json);
}

static void json_build_id(struct mp_json *json, struct mp_str build_id)
{
	mp_json_begin_value(json, "build_id");
	mp_put_char(json->out, '"');
	mp_put_hex_bytes(json->out, (const uint8_t *)build_id.data, build_id.size);
	mp_put_char(json->out, '"');
}

static void json_module(struct mp_json *json, struct mp_str place)
{
	mp_json_str(json, "module", mp_str_split(&place, '/'));
	mp_str_split(&place, '/');
	if (place.size)
		mp_json_str(json, "file", mp_base_name(place));
}

static void json_recording(struct mp_json *json, const struct mp_recording_facts *facts, size_t top)
{
	const struct mp_recording_totals *totals = &facts->totals;
	uint64_t samples = totals->samples + totals->unused_samples;
	mp_json_text(json, "format", facts->format);
	mp_json_u64(json, "samples", samples);
	mp_json_u64(json, "branch_entries", totals->branch_entries + totals->unused_branch_entries);
	mp_json_u64(json, "callchain_entries", totals->callchain_entries + totals->unused_callchain_entries);
	mp_json_u64(json, "lost_samples", totals->lost_samples);
	mp_json_u64(json, "unmapped_samples", totals->unmapped_samples);
	json_tallies(json, "events", "name", &facts->events, samples, SIZE_MAX, NULL);
	json_tallies(json, "modules", "path", &facts->files, facts->weight, SIZE_MAX, json_build_id);
	json_tallies(json, "functions", "symbol", &facts->symbols, facts->weight, top, json_module);
}

static void json_format(struct mp_json *json, const struct mp_show *show)
{
	mp_json_text(json, "kind", show->view->kind->name);
	mp_json_u64(json, "files", show->file_count);
	if (show->view->event.name[0])
		mp_json_text(json, "event", show->view->event.name);
	if (show->recording)
		json_recording(json, show->recording, show->top);
	if (!show->profile)
		return;
	mp_json_text(json, "format", show->profile->origin.format);
	(show->profile->kind == MP_HEAP_PROFILE ? json_heap_format : json_sample_format)(json, show);
}

static void json_subtotal(struct mp_json *json, const char *key, const struct mp_view *view, struct mp_subtotal part)
{
	mp_json_begin_object(json, key);
	mp_json_u64(json, "contexts", part.contexts);
	mp_json_u64(json, view->kind->values[MP_WEIGHT].name, part.weight);
	if (view->kind == &mp_period_kind)
		mp_json_u64(json, "samples", part.samples);
	mp_json_end_object(json);
}

static void json_totals(struct mp_json *json, const struct mp_show *show)
{
	const struct mp_view *view = show->view;
	mp_json_begin_object(json, "totals");
	mp_json_totals(json, view);
	if (view->kind->has_classes)
		mp_json_u64(json, "live_bytes", mp_rounded(show->live_bytes));
	mp_json_end_object(json);
	if (view->kind->has_classes) {
		mp_json_begin_object(json, "classes");
		for (enum mp_heat heat = MP_NOT_COLD; heat <= MP_HOT; heat++)
			json_subtotal(json, mp_heat_name(heat), view, show->classes[heat]);
		mp_json_end_object(json);
	}
	if (view->kind->has_classes)
		mp_json_u64(json, "runs", mp_view_runs(view));
	if (view->account.timed_runs)
		mp_json_u64(json, "run_ms", mp_rounded(view->run_ms));
	mp_json_account(json, &view->account, view->kind->values[MP_WEIGHT].unit, 1);
	if (show->is_filtered)
		json_subtotal(json, "selected", view, show->selected);
}

static void json_groups(struct mp_json *json, const char *key, const struct mp_show *show, const mp_groups *groups,
						enum mp_grouping grouping)
{
	mp_json_begin_array(json, key);
	for (size_t i = 0; i < MP_MIN(groups->count, show->top); i++) {
		const struct mp_group *group = &groups->items[i];
		struct mp_stack stack = mp_context_stack(show->view, group->context);
		const struct mp_label *label = mp_frame_label(show->view, stack.frames[group->level]);
		mp_json_begin_object(json, NULL);
		mp_json_str(json, "function", label->full);
		mp_json_id(json, "guid", label->guid);
		mp_json_u64(json, "own", mp_weight_as_samples(show->view, group->own));
		mp_json_u64(json, "inclusive", mp_weight_as_samples(show->view, group->inclusive));
		mp_json_real(json, "own_percent", mp_percent(group->own, show->view->totals[MP_WEIGHT]));
		mp_json_real(json, "inclusive_percent", mp_percent(group->inclusive, show->view->totals[MP_WEIGHT]));
		if (grouping == MP_BY_CALL_PATH) {
			mp_json_begin_array(json, "callers");
			for (size_t level = group->level + 1; level < stack.depth; level++)
				mp_json_frame(json, NULL, show->view, group->context, level);
			mp_json_end_array(json);
		}
		mp_json_end_object(json);
	}
	mp_json_end_array(json);
}

static void json_context(struct mp_json *json, const struct mp_show *show, size_t rank)
{
	const struct mp_view *view = show->view;
	mp_context_id context = show->contexts.items[rank];
	mp_json_begin_object(json, NULL);
	if (view->kind->has_classes) {
		struct mp_means means = mp_context_means(view, context);
		mp_json_id(json, "id", show->ids.items[rank]);
		mp_json_text(json, "class", mp_heat_name(mp_context_heat(view, context)));
		mp_json_real(json, "mean_lifetime_ms", means.lifetime_ms);
		mp_json_real(json, "mean_density", means.density);
		mp_json_u64(json, "live_bytes", mp_rounded(mp_live_bytes(view, context)));
	}
	for (size_t value = 0; value < view->kind->amount_count; value++)
		mp_json_u64(json, view->kind->values[value].name, mp_context_value(view, context, value));
	mp_json_stack(json, "stack", view, context);
	mp_json_end_object(json);
}

void mp_put_show_json(struct mp_buffer *out, const struct mp_show *show)
{
	struct mp_json json = {out, .indented_levels = 2};
	mp_json_begin_object(&json, NULL);
	json_format(&json, show);
	json_totals(&json, show);
	if (show->view->kind->is_sampled) {
		json_groups(&json, "source_functions", show, &show->functions, MP_BY_FUNCTION);
		json_groups(&json, "call_paths", show, &show->call_paths, MP_BY_CALL_PATH);
	}
	mp_json_begin_array(&json, "contexts");
	for (size_t i = 0; i < MP_MIN(show->contexts.count, show->top); i++)
		json_context(&json, show, i);
	mp_json_end_array(&json);
	mp_json_end_object(&json);
}
