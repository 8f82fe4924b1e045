// `show` as a page to explore.
#include "formats/html/page.h"
#include "model/heap/ids.h"
#include "model/view/live.h"
#include "model/view/profile_view.h"
#include "output/show.h"

#include <math.h>

/** The columns of a heap profile are its measures, and then these means. */
enum { LIFETIME = MP_HEAP_PAGE_MEASURES, DENSITY, HEAP_COLUMNS };
/** The marks of a context, above its class. data.js has them too. */
enum { LIVES_LONG = 4, IS_SELDOM_USED = 8, HAS_DISCORDANT_SITES = 16 };

static size_t count_measures(const struct mp_view_kind *kind)
{
	return kind->has_classes ? MP_HEAP_PAGE_MEASURES : kind->amount_count;
}

static struct mp_error *describe_allocations(struct mp_page_context *row, const struct mp_show *show,
											 mp_context_id context)
{
	const struct mp_view *view = show->view;
	enum mp_heat heat = mp_context_heat(view, context);
	struct mp_class_reasons reasons = mp_class_reasons_of(show, context);
	row->values[MP_PAGE_LIVE_BYTES] = mp_live_bytes(view, context);
	row->values[MP_PAGE_COLD_BYTES] = heat == MP_COLD ? row->values[MP_VALUE_BYTES] : 0;
	if (mp_context_value(view, context, MP_VALUE_ALLOCATIONS)) {
		double density = mp_context_means(view, context).density;
		row->values[LIFETIME] = floor(mp_mean_lifetime(view, context));
		// Digits that are never shown would only make the page larger.
		row->values[DENSITY] = density < 1000 ? density : floor(density);
	}
	row->marks = (uint8_t)(heat | reasons.lives_long * LIVES_LONG | reasons.is_seldom_used * IS_SELDOM_USED |
						   reasons.has_discordant_sites * HAS_DISCORDANT_SITES);
	return mp_llvm_context_id(&view->stacks, context, &row->id);
}

static int by_name_and_line(const void *first, const void *second, void *untyped_view)
{
	const struct mp_view *view = untyped_view;
	mp_frame_id a = *(const mp_frame_id *)first, b = *(const mp_frame_id *)second;
	int by_name = mp_str_compare(mp_frame_label(view, a)->brief, mp_frame_label(view, b)->brief);
	return by_name ? by_name : mp_compare_frames(mp_frame_of(&view->stacks, a), mp_frame_of(&view->stacks, b));
}

// The view's own numbers depend on which input was read first, and a page must not.
static struct mp_error *fill_places(struct mp_page_contexts *contexts, const struct mp_view *view,
									mp_u32_vec *place_of_frame)
{
	MP_AUTO_FREE mp_u32_vec frames = {0};
	MP_TRY(MP_RESIZE(&frames, view->stacks.frames.count));
	MP_TRY(MP_RESIZE(place_of_frame, frames.count));
	for (mp_frame_id frame = 0; frame < frames.count; frame++)
		frames.items[frame] = frame;
	MP_SORT_WITH(&frames, by_name_and_line, view);
	const struct mp_label *last = NULL;
	MP_EACH(frame, &frames) {
		const struct mp_label *label = mp_frame_label(view, *frame);
		if (label != last)
			MP_TRY(MP_PUSH(&contexts->functions, (struct mp_page_function){label}));
		last = label;
		place_of_frame->items[*frame] = (uint32_t)contexts->places.count;
		MP_TRY(
			MP_PUSH(&contexts->places, (struct mp_page_place){(uint32_t)contexts->functions.count - 1, view, *frame}));
	}
	return NULL;
}

static struct mp_error *fill_contexts(struct mp_page_contexts *contexts, const struct mp_show *show)
{
	const struct mp_view *view = show->view;
	contexts->amounts = count_measures(view->kind);
	contexts->columns = view->kind->has_classes ? HEAP_COLUMNS : contexts->amounts;
	MP_AUTO_FREE mp_u32_vec place_of_frame = {0};
	MP_TRY(fill_places(contexts, view, &place_of_frame));
	for (mp_context_id context = 0; context < mp_context_count(view); context++) {
		struct mp_page_context row = {0};
		for (size_t value = 0; value < view->kind->amount_count; value++)
			row.values[value] = (double)mp_context_value(view, context, value);
		if (view->kind->has_classes)
			MP_TRY(describe_allocations(&row, show, context));
		struct mp_stack stack = mp_context_stack(view, context);
		for (size_t level = stack.depth; level--;)
			MP_TRY(mp_page_add_step(contexts, place_of_frame.items[stack.frames[level]],
									mp_context_is_inline(view, context, level)));
		MP_TRY(mp_page_add_context(contexts, row));
	}
	return NULL;
}

static uint64_t total_of(const struct mp_show *show, size_t measure)
{
	if (measure < show->view->kind->amount_count)
		return show->view->totals[measure];
	return measure == MP_PAGE_LIVE_BYTES ? mp_rounded(show->live_bytes) : show->classes[MP_COLD].weight;
}

static void put_context_count(struct mp_buffer *out, size_t count)
{
	mp_printf(out, "in %s context%s", mp_amount(MP_UNIT_COUNT, count).text, mp_plural(count));
}

static void put_class_card(struct mp_page *page, const struct mp_show *show, size_t measure, enum mp_heat heat)
{
	struct mp_page_measure type = mp_page_measure_of(show->view->kind, measure);
	double amount = 0;
	for (mp_context_id context = 0; context < mp_context_count(show->view); context++)
		if (mp_context_heat(show->view, context) == heat)
			amount += page->contexts.list.items[context].values[measure];
	mp_printf(&page->texts.pending, "%s of the %s, ", mp_share(mp_rounded(amount), total_of(show, measure)).text,
			  type.name);
	put_context_count(&page->texts.pending, show->classes[heat].contexts);
	mp_page_card(page, mp_heat_name(heat), mp_amount(type.unit, mp_rounded(amount)));
}

static void put_measure(struct mp_page *page, const struct mp_show *show, size_t measure)
{
	const struct mp_view *view = show->view;
	struct mp_buffer *note = &page->texts.pending;
	struct mp_page_measure type = mp_page_measure_of(view->kind, measure);
	mp_page_begin_measure(page, type);
	mp_json_begin_array(&page->texts.json, "cards");
	if (measure == MP_PAGE_COLD_BYTES) {
		mp_printf(note, "%s of the bytes, ", mp_share(total_of(show, measure), view->totals[MP_WEIGHT]).text);
		put_context_count(note, show->classes[MP_COLD].contexts);
	} else if (measure == MP_PAGE_LIVE_BYTES) {
		mp_put_live_basis(note, view);
		mp_put_text(note, view->lacks_lifetimes ? "; too low, since a profile has no lifetimes" : "");
	} else if (view->account.runs > 1) {
		mp_printf(note, "of %s runs, added up", mp_amount(MP_UNIT_COUNT, view->account.runs).text);
	}
	mp_page_card(page, type.name, mp_amount(type.unit, total_of(show, measure)));
	if (view->kind->has_classes && measure != MP_PAGE_COLD_BYTES) {
		put_class_card(page, show, measure, MP_COLD);
		if (show->thresholds.uses_hot_hints)
			put_class_card(page, show, measure, MP_HOT);
	}
	mp_json_end_array(&page->texts.json);
	mp_json_end_object(&page->texts.json);
}

// These are the same under every measure.
static void put_common_cards(struct mp_page *page, const struct mp_view *view)
{
	struct mp_buffer *note = &page->texts.pending;
	size_t functions = view->functions.list.count;
	uint64_t lost = mp_left_out(&view->account);
	mp_json_begin_array(&page->texts.json, "cards");
	mp_printf(note, "through %s function%s", mp_amount(MP_UNIT_COUNT, functions).text, mp_plural(functions));
	mp_page_card(page, "contexts", mp_amount(MP_UNIT_COUNT, mp_context_count(view)));
	if (lost) {
		mp_printf(note, "%s of the %s that came in", mp_share(lost, mp_saturating_add(lost, mp_view_amount(view))).text,
				  view->kind->is_sampled ? "samples" : "bytes");
		mp_page_card(page, "left out", mp_amount(view->kind->values[MP_WEIGHT].unit, lost));
	}
	mp_json_end_array(&page->texts.json);
}

// Each has its words for a test that fails, and for one that passes.
static void put_reasons(struct mp_page_texts *texts, const struct mp_thresholds *thresholds)
{
	mp_json_begin_object(&texts->json, "reasons");
	for (int passes = 0; passes <= 1; passes++) {
		mp_put_lifetime_reason(&texts->pending, thresholds, passes);
		mp_page_text(texts, passes ? "livesLong" : "diesYoung");
		mp_put_density_reason(&texts->pending, thresholds, passes);
		mp_page_text(texts, passes ? "isSeldomUsed" : "isBusy");
	}
	mp_json_text(&texts->json, "hasDiscordantSites", mp_discordant_sites_reason);
	mp_json_end_object(&texts->json);
}

struct mp_error *mp_put_show_html(struct mp_buffer *out, const struct mp_show *show, size_t value, const char *title,
								  const struct mp_log *log)
{
	const struct mp_view_kind *kind = show->view->kind;
	MP_AUTO(mp_page) page = {0};
	MP_TRY(fill_contexts(&page.contexts, show));
	if (show->file_count > 1)
		mp_printf(&page.texts.pending, "%zu %ss", show->file_count, kind->noun);
	else
		mp_put_text(&page.texts.pending, title ? title : kind->noun);
	mp_page_begin(&page, out, kind, value, log);

	mp_json_begin_array(&page.texts.json, "measures");
	for (size_t measure = 0; measure < count_measures(kind); measure++)
		put_measure(&page, show, measure);
	mp_json_end_array(&page.texts.json);
	put_common_cards(&page, show->view);

	MP_AUTO(mp_table) head = {"ll"};
	mp_add_show_head(&head, show);
	if (kind->has_classes) {
		mp_add_class_thresholds(&head, &show->thresholds);
		put_reasons(&page.texts, &show->thresholds);
	}
	MP_TRY(mp_page_table(&page, "head", &head));
	return mp_page_end(&page);
}
