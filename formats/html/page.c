#include "formats/html/page.h"

#include "base/escape.h"

// The build turns each file into a list of bytes.
static const unsigned char markup[] = {
#include "formats/html/markup.inc"
	0};
static const unsigned char style[] = {
#include "formats/html/style.inc"
	0};
static const unsigned char script[] = {
#include "formats/html/script.inc"
	0};

enum { LONGEST_TEXT = 400 };

// Puts the markup between two of its placeholders; NULL stands for either end.
static void put_markup_between(struct mp_buffer *out, const char *first, const char *second)
{
	const char *all = (const char *)markup;
	const char *start = first ? strstr(all, first) + strlen(first) : all;
	mp_put_bytes(out, start, second ? (size_t)(strstr(start, second) - start) : strlen(start));
}

void mp_page_begin(struct mp_page *page, struct mp_buffer *out, const struct mp_view_kind *kind, size_t value)
{
	put_markup_between(out, NULL, "{{title}}");
	mp_put_markup(out, mp_buffer_str(&page->text));
	put_markup_between(out, "{{title}}", "{{style}}");
	mp_put_text(out, (const char *)style);
	put_markup_between(out, "{{style}}", "{{data}}");

	page->json = (struct mp_json){.out = out};
	mp_json_begin_object(&page->json, NULL);
	mp_page_text(page, "title");
	mp_json_text(&page->json, "noun", kind->noun);
	mp_json_text(&page->json, "amount", kind->values[value].name);
	mp_json_bool(&page->json, "isBytes", kind->values[value].unit == MP_UNIT_BYTES);
	mp_json_bool(&page->json, "hasClasses", kind->has_classes);
	mp_json_bool(&page->json, "isSampled", kind->is_sampled);
}

void mp_page_text(struct mp_page *page, const char *key)
{
	mp_json_str(&page->json, key, mp_str_cut(mp_buffer_str(&page->text), LONGEST_TEXT));
	page->text.size = 0;
}

void mp_page_card(struct mp_page *page, const char *label, struct mp_figure figure)
{
	mp_json_begin_object(&page->json, NULL);
	mp_json_text(&page->json, "label", label);
	mp_json_text(&page->json, "figure", figure.text);
	mp_page_text(page, "note");
	mp_json_end_object(&page->json);
}

struct mp_error *mp_page_end(struct mp_page *page)
{
	struct mp_buffer *out = page->json.out;
	MP_TRY(mp_json_flame(&page->json, &page->flame));
	mp_json_end_object(&page->json);
	put_markup_between(out, "{{data}}", "{{script}}");
	mp_put_text(out, (const char *)script);
	put_markup_between(out, "{{script}}", NULL);
	MP_TRY(mp_buffer_error(&page->text));
	return mp_buffer_error(out);
}

void mp_page_deinit(struct mp_page *page)
{
	mp_flame_deinit(&page->flame);
	mp_buffer_deinit(&page->text);
}
