#include "formats/html/html.h"

#include "formats/html/page.h"

/** The values of a node, in the order that tree.js names them. */
enum { WIDTH, COLD, HOT };

static struct mp_error *fill_flame(struct mp_flame *flame, const struct mp_view *view, size_t value)
{
	MP_EACH(label, &view->functions.list)
		MP_TRY(MP_PUSH(&flame->labels, label));
	for (mp_context_id context = 0; context < mp_context_count(view); context++) {
		double amount = (double)mp_context_value(view, context, value);
		enum mp_heat heat = mp_context_heat(view, context);
		double values[MP_FLAME_VALUES] = {
			[WIDTH] = amount, [COLD] = heat == MP_COLD ? amount : 0, [HOT] = heat == MP_HOT ? amount : 0};
		struct mp_stack stack = mp_context_stack(view, context);
		MP_TRY(MP_RESIZE(&flame->path, stack.depth));
		for (size_t level = 0; level < stack.depth; level++)
			flame->path.items[level] = view->frame_functions.items[stack.frames[level]];
		MP_TRY(mp_flame_add(flame, values));
	}
	return NULL;
}

// Hot contexts exist only on request, so they have a card only if there are some.
static void put_class_card(struct mp_page *page, const struct mp_view *view, enum mp_heat heat)
{
	uint64_t weight = 0, count = 0;
	for (mp_context_id context = 0; context < mp_context_count(view); context++) {
		if (mp_context_heat(view, context) == heat) {
			weight = mp_saturating_add(weight, mp_context_value(view, context, MP_WEIGHT));
			count++;
		}
	}
	if (heat == MP_HOT && !count)
		return;
	const struct mp_value_type *type = &view->kind->values[MP_WEIGHT];
	mp_printf(&page->text, "%s of the %s, in %s context%s", mp_share(weight, view->totals[MP_WEIGHT]).text, type->name,
			  mp_amount(MP_UNIT_COUNT, count).text, mp_plural(count));
	mp_page_card(page, mp_heat_name(heat), mp_amount(type->unit, weight));
}

static void put_entry_of(struct mp_page *page, const struct mp_view *view, enum mp_topic topic)
{
	MP_EACH(entry, &view->account.entries.list) {
		if (mp_entry_is(entry, topic)) {
			mp_put_text(&page->text, "; ");
			mp_put_entry(&page->text, entry, view->kind->values[MP_WEIGHT].unit);
		}
	}
}

static void put_topic_card(struct mp_page *page, const struct mp_view *view, enum mp_topic topic, enum mp_measure unit,
						   const char *title, const char *text)
{
	uint64_t amount = mp_account_total(&view->account, topic);
	if (!amount)
		return;
	mp_put_text(&page->text, text);
	mp_page_card(page, title, mp_amount(unit, amount));
}

static void put_account_cards(struct mp_page *page, const struct mp_view *view)
{
	enum mp_measure unit = view->kind->values[MP_WEIGHT].unit;
	uint64_t lost = mp_left_out(&view->account);
	if (view->account.runs > 1) {
		mp_put_text(&page->text, "added up");
		put_entry_of(page, view, MP_UNCOUNTED_FILE);
		mp_page_card(page, "runs", mp_amount(MP_UNIT_COUNT, view->account.runs));
	}
	if (lost) {
		mp_printf(&page->text, "%s of all that came in",
				  mp_share(lost, mp_saturating_add(lost, mp_view_amount(view))).text);
		MP_EACH(entry, &view->account.entries.list) {
			if (mp_is_left_out(entry)) {
				mp_put_text(&page->text, "; ");
				mp_put_entry(&page->text, entry, unit);
			}
		}
		mp_page_card(page, "left out", mp_amount(unit, lost));
	}
	put_topic_card(page, view, MP_CHARGED_TO_CALLER, unit, "charged to callers", "allocated in code without frames");
	put_topic_card(page, view, MP_OUTER_CALLERS_CUT, unit, "with cut stacks", "whose outer callers are unknown");
	put_topic_card(page, view, MP_REPEATED_DUMP, MP_UNIT_COUNT, "repeated dumps", "which count live blocks again");
}

static void put_cards(struct mp_page *page, const struct mp_view *view)
{
	const struct mp_view_kind *kind = view->kind;
	size_t functions = view->functions.list.count;
	mp_json_begin_array(&page->json, "cards");
	for (size_t value = 0; value < kind->amount_count; value++)
		mp_page_card(page, kind->values[value].name, mp_amount(kind->values[value].unit, view->totals[value]));
	mp_printf(&page->text, "through %s function%s", mp_amount(MP_UNIT_COUNT, functions).text, mp_plural(functions));
	mp_page_card(page, "contexts", mp_amount(MP_UNIT_COUNT, mp_context_count(view)));
	if (kind->has_classes) {
		put_class_card(page, view, MP_COLD);
		put_class_card(page, view, MP_HOT);
	}
	put_account_cards(page, view);
	mp_json_end_array(&page->json);
}

struct mp_error *mp_html_write(struct mp_buffer *out, const struct mp_view *view, size_t value, const char *title)
{
	MP_AUTO(mp_page) page = {0};
	MP_TRY(fill_flame(&page.flame, view, value));
	mp_put_text(&page.text, title ? title : view->kind->noun);
	mp_page_begin(&page, out, view->kind, value);
	put_cards(&page, view);
	return mp_page_end(&page);
}
