// A diff as a page with a flame graph.
#include "formats/html/page.h"
#include "output/diff.h"
#include "output/diff_facts.h"

enum { LISTED_CHANGES = 200, LISTED_FRAMES = 20, LISTED_EXCUSED = 5 };

/** The values of a node, in the order that tree.js names them. */
enum { WIDTH, BEFORE, AFTER, CHANGED, FLIPPED, RETAINED };

static struct mp_error *fill_flame(struct mp_flame *flame, const struct mp_diff *diff)
{
	const struct mp_matching *matching = &diff->matching;
	MP_EACH(function, &matching->functions)
		MP_TRY(MP_PUSH(&flame->labels, function->label[function->label[MP_AFTER] ? MP_AFTER : MP_BEFORE]));
	for (uint32_t number = 0; number < matching->pairs.count; number++) {
		const struct mp_diff_tally *tally = matching->pairs.items[number].tally;
		const struct mp_pair_verdict *verdict = &diff->verdicts[number];
		double before = mp_quantity_of(tally[MP_BEFORE], diff->options.quantity);
		double after = mp_quantity_of(tally[MP_AFTER], diff->options.quantity);
		double values[MP_FLAME_VALUES] = {
			[WIDTH] = MP_MAX(before * matching->scale, after),
			[BEFORE] = before,
			[AFTER] = after,
			[CHANGED] = verdict->has_changed ? after - before * matching->scale : 0,
			[FLIPPED] = verdict->has_flipped ? after : 0,
			[RETAINED] = verdict->is_retained ? after : 0,
		};
		struct mp_path path = mp_pair_path(matching, number);
		MP_TRY(MP_RESIZE(&flame->path, path.depth));
		for (size_t level = 0; level < path.depth; level++)
			flame->path.items[level] = mp_function_at(matching, path, level);
		MP_TRY(mp_flame_add(flame, values));
	}
	return NULL;
}

static void put_cards(struct mp_page *page, const struct mp_diff *diff)
{
	const struct mp_view_kind *kind = mp_diff_kind(diff);
	mp_json_begin_array(&page->json, "cards");
	MP_EACH_SIDE(side) {
		const struct mp_runs *runs = diff->matching.sides[side].runs;
		if (kind->is_sampled)
			mp_printf(&page->text, "%s in ", kind->values[MP_WEIGHT].name);
		mp_put_side_summary(&page->text, diff, side, MP_WEIGHT + 1);
		mp_page_card(page, side == MP_BEFORE ? "Before" : "After",
					 mp_amount(kind->values[MP_WEIGHT].unit, runs->view.totals[MP_WEIGHT] / runs->count));
	}
	if (!kind->is_sampled) {
		if (diff->options.normalizes)
			mp_put_scale(&page->text, diff);
		else
			mp_printf(&page->text, "the limit is +%s%%", mp_fixed(diff->options.max_total_growth_percent, 1).text);
		mp_page_card(page, "Total", mp_total_ratio(diff));
	}
	mp_put_match_summary(&page->text, diff, MP_AFTER);
	mp_page_card(page, "Similarity", mp_similarity(diff));
	MP_EACH(spent, &diff->spending) {
		if (spent->is_ok)
			continue;
		mp_printf(&page->text, "%.*s: ", MP_SHOW(mp_str(spent->budget->what)));
		mp_put_spent(&page->text, spent);
		mp_page_card(page, "Over budget", mp_budget_figure(spent->budget, spent->amount));
	}
	mp_json_end_array(&page->json);
}

static void put_stack(struct mp_page *page, struct mp_example example)
{
	size_t left = LISTED_FRAMES;
	mp_json_begin_array(&page->json, "stack");
	for (size_t level = 0; level < example.stack.depth && left; level++) {
		const struct mp_label *label = mp_frame_label(example.view, example.stack.frames[level]);
		if (label->owner != MP_OWN_CODE && level != example.level)
			continue;
		mp_json_begin_object(&page->json, NULL);
		mp_json_brief_name(&page->json, "name", label->brief);
		mp_put_frame_position(&page->text, example.view, example.stack.frames[level]);
		mp_page_text(page, "position");
		mp_json_end_object(&page->json);
		left--;
	}
	mp_json_end_array(&page->json);
}

static void put_change(struct mp_page *page, const struct mp_diff *diff, const struct mp_change *change)
{
	struct mp_change_facts facts = mp_describe_change(diff, change);
	struct mp_json *json = &page->json;
	mp_json_begin_object(json, NULL);
	mp_json_text(json, "kind", facts.kind);
	mp_json_brief_name(&page->json, "name", facts.name);
	mp_put_change_position(&page->text, change, &facts);
	mp_page_text(page, "position");
	mp_json_real(json, "before", mp_quantity_of(change->tally[MP_BEFORE], facts.quantity));
	mp_json_real(json, "after", mp_quantity_of(change->tally[MP_AFTER], facts.quantity));
	mp_json_text(json, "beforeText", facts.weights[MP_BEFORE].text);
	mp_json_text(json, "afterText", facts.weights[MP_AFTER].text);
	mp_json_real(json, "size", change->size);
	mp_json_text(json, "difference", facts.amount.text);
	mp_json_text(json, "ratio", facts.ratio.text);
	mp_json_u64(json, "contexts", change->context_count);
	put_stack(page, facts.example);
	mp_json_end_object(json);
}

struct mp_error *mp_put_diff_html(struct mp_buffer *out, const struct mp_diff *diff, const struct mp_diff_style *style)
{
	MP_AUTO(mp_page) page = {0};
	MP_TRY(fill_flame(&page.flame, diff));
	mp_printf(&page.text, "%s \u2192 %s", style->names[MP_BEFORE], style->names[MP_AFTER]);
	mp_page_begin(&page, out, mp_diff_kind(diff), mp_value_of(mp_diff_kind(diff), diff->options.quantity));
	put_cards(&page, diff);

	mp_json_begin_object(&page.json, "diff");
	mp_put_verdict(&page.text, diff, style->gate);
	if (diff->excused.count) {
		mp_put_text(&page.text, ". ");
		mp_put_excuse(&page.text, diff);
	}
	for (size_t i = 0; i < MP_MIN(diff->excused.count, LISTED_EXCUSED); i++) {
		struct mp_change_facts facts = mp_describe_change(diff, &diff->excused.items[i]);
		mp_printf(&page.text, "%s%.*s %s", i ? ", " : ": ", MP_SHOW(facts.name), facts.amount.text);
	}
	if (diff->changes.count > LISTED_CHANGES)
		mp_printf(&page.text, ". The largest %d are listed", LISTED_CHANGES);
	mp_page_text(&page, "verdict");
	mp_json_real(&page.json, "scale", diff->matching.scale);
	mp_json_begin_array(&page.json, "changes");
	for (size_t i = 0; i < MP_MIN(diff->changes.count, LISTED_CHANGES); i++)
		put_change(&page, diff, &diff->changes.items[i]);
	mp_json_end_array(&page.json);
	mp_json_end_object(&page.json);
	return mp_page_end(&page);
}
