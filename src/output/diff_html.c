// A diff as a page to explore.
#include "formats/html/page.h"
#include "output/diff.h"
#include "output/diff_facts.h"
#include "output/show.h"

#include <inttypes.h>

enum { LISTED_CHANGES = 200, LISTED_FRAMES = 20 };

/** The marks of a pair. data.js has them too. */
enum { HAS_CHANGED = 1, HAS_FLIPPED = 2, IS_RETAINED = 4 };

static size_t count_measures(const struct mp_diff *diff)
{
	return mp_diff_kind(diff)->has_classes ? MP_HEAP_PAGE_MEASURES : 1;
}

// The one that the changes and the gate go by.
static size_t judged_measure(const struct mp_diff *diff)
{
	return mp_diff_kind(diff)->has_classes ? mp_value_of(mp_diff_kind(diff), diff->options.quantity) : MP_WEIGHT;
}

static double amount_of(const struct mp_diff *diff, struct mp_diff_tally tally, size_t measure)
{
	const double amounts[] = {[MP_VALUE_BYTES] = tally.weight,
							  [MP_VALUE_ALLOCATIONS] = tally.events,
							  [MP_PAGE_LIVE_BYTES] = tally.live,
							  [MP_PAGE_COLD_BYTES] = tally.cold};
	return measure == judged_measure(diff) ? mp_quantity_of(tally, diff->options.quantity) : amounts[measure];
}

// A place that both sides have is given as the later one has it. CPU profiles are matched by function, not by line.
static struct mp_error *fill_places(struct mp_page_contexts *contexts, const struct mp_matching *matching)
{
	MP_EACH_SIDE(side) {
		const struct mp_matched_side *own = &matching->sides[side];
		for (mp_frame_id id = 0; id < own->view->stacks.frames.count; id++) {
			const struct mp_matched_frame *frame = &own->frames[id];
			MP_TRY(MP_RESIZE(&contexts->places, MP_MAX(contexts->places.count, frame->place + (size_t)1)));
			contexts->places.items[frame->place] =
				own->view->kind->is_sampled ? (struct mp_page_place){frame->function}
											: (struct mp_page_place){frame->function, own->view, id, side == MP_BEFORE};
		}
	}
	return NULL;
}

// Each measure has a column for before and one for after.
static struct mp_error *fill_contexts(struct mp_page_contexts *contexts, const struct mp_diff *diff)
{
	const struct mp_matching *matching = &diff->matching;
	contexts->columns = contexts->amounts = MP_SIDES * count_measures(diff);
	MP_EACH(both, &matching->functions)
		MP_TRY(MP_PUSH(&contexts->functions,
					   (struct mp_page_function){both->label[both->label[MP_AFTER] ? MP_AFTER : MP_BEFORE],
												 both->is_renamed ? both->label[MP_BEFORE] : NULL}));
	MP_TRY(fill_places(contexts, matching));
	for (uint32_t pair = 0; pair < matching->pairs.count; pair++) {
		const struct mp_pair_verdict *verdict = &diff->verdicts[pair];
		struct mp_page_context row = {.marks = (uint8_t)(verdict->has_changed * HAS_CHANGED |
														 verdict->has_flipped * HAS_FLIPPED |
														 verdict->is_retained * IS_RETAINED)};
		bool has_any = false;
		for (size_t column = 0; column < contexts->columns; column++) {
			row.values[column] =
				amount_of(diff, matching->pairs.items[pair].tally[column % MP_SIDES], column / MP_SIDES);
			has_any |= row.values[column] > 0;
		}
		if (!has_any)
			continue;
		struct mp_path path = mp_pair_path(matching, pair);
		for (size_t level = path.depth; level--;)
			MP_TRY(mp_page_add_step(contexts, matching->steps.items[path.steps[level]].place, false));
		MP_TRY(mp_page_add_context(contexts, row));
	}
	return NULL;
}

static void put_measure(struct mp_page *page, const struct mp_diff *diff, size_t measure)
{
	const struct mp_view_kind *kind = mp_diff_kind(diff);
	struct mp_json *json = &page->texts.json;
	struct mp_buffer *note = &page->texts.pending;
	struct mp_page_measure type = mp_page_measure_of(kind, measure);
	// What is alive on average does not add up with the length of a run.
	double scale = measure == MP_PAGE_LIVE_BYTES ? 1 : diff->matching.scale, totals[MP_SIDES];
	mp_page_begin_measure(page, type);
	// Six decimals would be out by a few bytes in each megabyte.
	mp_json_begin_value(json, "scale");
	mp_printf(json->out, "%" PRIu64 "e-12", mp_rounded(scale * 1e12));

	mp_json_begin_array(json, "cards");
	MP_EACH_SIDE(side) {
		totals[side] = amount_of(diff, diff->totals[side], measure);
		const struct mp_runs *runs = diff->matching.sides[side].runs;
		// As in the text, what was left out stands beside a side's amount, though the total's growth counts it.
		uint64_t amount =
			measure < kind->amount_count ? runs->view.totals[measure] / runs->count : mp_rounded(totals[side]);
		mp_printf(note, "%s; ", type.name);
		if (measure == MP_PAGE_LIVE_BYTES && runs->view.lacks_lifetimes)
			mp_put_text(note, "too low, since a profile has no lifetimes; ");
		mp_put_side_summary(note, diff, side, kind->amount_count);
		mp_page_card(page, side == MP_BEFORE ? "Before" : "After", mp_amount(type.unit, amount));
	}
	if (!kind->is_sampled && totals[MP_BEFORE] > 0) {
		if (diff->options.normalizes)
			mp_put_text(note, "as it stands; it is not judged");
		else if (measure == judged_measure(diff))
			mp_printf(note, "the limit is +%s%%", mp_fixed(diff->options.max_total_growth_percent, 1).text);
		mp_page_card(page, "Total", mp_ratio_of(totals[MP_BEFORE], totals[MP_AFTER]));
	}
	if (!kind->is_sampled && diff->options.normalizes && measure != MP_PAGE_LIVE_BYTES) {
		mp_put_scale(note, diff);
		mp_page_card(page, "Scale", mp_fixed(scale, 2));
	}
	mp_json_end_array(json);
	mp_json_end_object(json);
}

static uint32_t function_at(const struct mp_diff *diff, struct mp_example example, size_t level)
{
	const struct mp_matched_side *sides = diff->matching.sides;
	enum mp_side side = example.view == sides[MP_AFTER].view ? MP_AFTER : MP_BEFORE;
	return sides[side].frames[example.stack.frames[level]].function;
}

static void put_stack(struct mp_page_texts *texts, const struct mp_diff *diff, struct mp_example example)
{
	size_t left = LISTED_FRAMES;
	mp_json_begin_array(&texts->json, "stack");
	for (size_t level = 0; level < example.stack.depth && left; level++) {
		const struct mp_label *label = mp_frame_label(example.view, example.stack.frames[level]);
		if (label->owner > example.label->owner)
			continue;
		mp_json_begin_object(&texts->json, NULL);
		mp_json_u64(&texts->json, "func", function_at(diff, example, level));
		mp_page_name(texts, "name", label->brief);
		mp_put_frame_position(&texts->pending, example.view, example.stack.frames[level]);
		mp_page_text(texts, "position");
		mp_json_end_object(&texts->json);
		left -= level >= example.level;
	}
	mp_json_end_array(&texts->json);
}

static void put_change(struct mp_page_texts *texts, const struct mp_diff *diff, const struct mp_change *change,
					   struct mp_gate gate)
{
	struct mp_change_facts facts = mp_describe_change(diff, change);
	struct mp_json *json = &texts->json;
	mp_json_begin_object(json, NULL);
	mp_json_text(json, "kind", facts.kind);
	mp_json_bool(json, "fails", mp_change_fails(change, gate));
	if (facts.example.label)
		mp_json_u64(json, "func", function_at(diff, facts.example, facts.example.level));
	mp_page_name(texts, "name", facts.name);
	mp_put_change_position(&texts->pending, change, &facts);
	mp_page_text(texts, "position");
	mp_json_real(json, "before", mp_quantity_of(change->tally[MP_BEFORE], facts.quantity));
	mp_json_real(json, "after", mp_quantity_of(change->tally[MP_AFTER], facts.quantity));
	mp_json_text(json, "beforeText", facts.weights[MP_BEFORE].text);
	mp_json_text(json, "afterText", facts.weights[MP_AFTER].text);
	bool is_scaled = change->kind == MP_GROWN || change->kind == MP_SHRUNK || change->kind == MP_REMOVED;
	mp_json_text(json, "expectedText",
				 is_scaled ? mp_quantity_figure(diff, facts.quantity, change->expected).text : "");
	mp_json_real(json, "size", change->size);
	mp_json_text(json, "difference", facts.amount.text);
	mp_json_text(json, "ratio", facts.ratio.text);
	mp_json_u64(json, "contexts", change->context_count);
	put_stack(texts, diff, facts.example);
	mp_json_end_object(json);
}

// The pending text is the list's heading.
static void put_changes(struct mp_page_texts *texts, const char *key, const struct mp_diff *diff,
						const mp_changes *changes, struct mp_listing listing)
{
	mp_json_begin_object(&texts->json, key);
	mp_page_text(texts, "heading");
	mp_json_begin_array(&texts->json, "list");
	MP_EACH(change, changes)
		if (mp_lists_change(&listing, change))
			put_change(texts, diff, change, listing.gate);
	mp_json_end_array(&texts->json);
	mp_json_u64(&texts->json, "unlisted", listing.unlisted);
	mp_json_end_object(&texts->json);
}

static struct mp_error *put_verdicts(struct mp_page *page, const struct mp_diff *diff,
									 const struct mp_diff_style *style)
{
	struct mp_page_texts *texts = &page->texts;
	size_t top = MP_MAX(style->top, LISTED_CHANGES);
	mp_json_begin_object(&texts->json, "diff");
	mp_json_text(&texts->json, "gate", !style->gate.asked ? "" : style->gate.failed ? "fails" : "passes");
	mp_json_bool(&texts->json, "isNormalized", !mp_diff_kind(diff)->is_sampled && diff->options.normalizes);
	mp_put_verdict(&texts->pending, diff, style->gate);
	put_changes(texts, "changes", diff, &diff->changes, (struct mp_listing){top, style->gate});
	if (diff->excused.count)
		mp_put_excuse(&texts->pending, diff);
	put_changes(texts, "excused", diff, &diff->excused, (struct mp_listing){top});
	MP_AUTO(mp_table) budgets = {"lll"};
	mp_add_spending(&budgets, &diff->spending);
	MP_TRY(mp_page_table(page, "budgets", &budgets));
	mp_json_end_object(&texts->json);
	return NULL;
}

struct mp_error *mp_put_diff_html(struct mp_buffer *out, const struct mp_diff *diff, const struct mp_diff_style *style)
{
	MP_AUTO(mp_page) page = {0};
	struct mp_json *json = &page.texts.json;
	MP_TRY(fill_contexts(&page.contexts, diff));
	mp_printf(&page.texts.pending, "%s \u2192 %s", style->names[MP_BEFORE], style->names[MP_AFTER]);
	mp_page_begin(&page, out, mp_diff_kind(diff), judged_measure(diff), style->log);

	mp_json_begin_array(json, "measures");
	for (size_t measure = 0; measure < count_measures(diff); measure++)
		put_measure(&page, diff, measure);
	mp_json_end_array(json);
	mp_json_begin_array(json, "cards");
	mp_put_match_summary(&page.texts.pending, diff, MP_AFTER);
	mp_page_card(&page, "Similarity", mp_similarity(diff));
	mp_json_end_array(json);

	MP_AUTO(mp_table) head = {"ll"};
	mp_add_diff_head(&head, diff, style);
	mp_table_text(&head, MP_BOLD, "Thresholds");
	mp_put_thresholds(mp_table_cell(&head, MP_PLAIN), diff);
	if (mp_diff_kind(diff)->has_classes)
		mp_add_class_thresholds(&head, &diff->options.thresholds);
	MP_TRY(mp_page_table(&page, "head", &head));
	MP_TRY(put_verdicts(&page, diff, style));
	return mp_page_end(&page);
}
