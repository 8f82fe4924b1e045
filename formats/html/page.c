#include "formats/html/page.h"

#include "base/compress.h"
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

// Higher levels take twice the time, for a tenth less.
enum { PACKING_LEVEL = 4 };

// Puts the markup between two of its placeholders; NULL stands for either end.
static void put_markup_between(struct mp_buffer *out, const char *first, const char *second)
{
	const char *all = (const char *)markup;
	const char *start = first ? strstr(all, first) + strlen(first) : all;
	mp_put_bytes(out, start, second ? (size_t)(strstr(start, second) - start) : strlen(start));
}

struct mp_page_measure mp_page_measure_of(const struct mp_view_kind *kind, size_t measure)
{
	if (measure < kind->amount_count)
		return (struct mp_page_measure){kind->values[measure].name, kind->values[measure].unit};
	return (struct mp_page_measure){measure == MP_PAGE_LIVE_BYTES ? "live bytes" : "cold bytes", MP_UNIT_BYTES};
}

static void put_findings(struct mp_page_texts *texts, const struct mp_log *log)
{
	struct mp_json *json = &texts->json;
	mp_json_begin_array(json, "findings");
	MP_EACH(finding, &log->findings) {
		mp_json_begin_object(json, NULL);
		mp_json_text(json, "severity", mp_severity_name(finding->severity));
		mp_page_str(texts, "message", mp_str(finding->detail->message));
		mp_json_u64(json, "count", finding->count);
		mp_json_begin_array(json, "appendix");
		for (struct mp_str rest = mp_str(finding->detail->appendix); rest.size;)
			mp_page_str(texts, NULL, mp_str_split(&rest, '\n'));
		mp_json_end_array(json);
		mp_json_end_object(json);
	}
	mp_json_end_array(json);
}

void mp_page_begin(struct mp_page *page, struct mp_buffer *out, const struct mp_view_kind *kind, size_t measure,
				   const struct mp_log *log)
{
	struct mp_json *json = &page->texts.json;
	put_markup_between(out, NULL, "{{title}}");
	mp_put_markup(out, mp_page_shown(&page->texts, mp_buffer_str(&page->texts.pending)));
	put_markup_between(out, "{{title}}", "{{style}}");
	mp_put_text(out, (const char *)style);
	put_markup_between(out, "{{style}}", "{{facts}}");

	*json = (struct mp_json){.out = out};
	mp_json_begin_object(json, NULL);
	mp_page_text(&page->texts, "title");
	mp_json_text(json, "noun", kind->noun);
	mp_json_text(json, "firstMeasure", mp_page_measure_of(kind, measure).name);
	mp_json_bool(json, "hasClasses", kind->has_classes);
	mp_json_bool(json, "isSampled", kind->is_sampled);
	put_findings(&page->texts, log);
}

void mp_page_begin_measure(struct mp_page *page, struct mp_page_measure measure)
{
	mp_json_begin_object(&page->texts.json, NULL);
	mp_json_text(&page->texts.json, "name", measure.name);
	mp_json_bool(&page->texts.json, "isBytes", measure.unit == MP_UNIT_BYTES);
}

void mp_page_card(struct mp_page *page, const char *label, struct mp_figure figure)
{
	struct mp_json *json = &page->texts.json;
	mp_json_begin_object(json, NULL);
	mp_json_text(json, "label", label);
	mp_json_text(json, "figure", figure.text);
	mp_page_text(&page->texts, "note");
	mp_json_end_object(json);
}

struct mp_error *mp_page_table(struct mp_page *page, const char *key, const struct mp_table *table)
{
	MP_TRY(mp_buffer_error(&table->text));
	mp_json_begin_array(&page->texts.json, key);
	for (size_t span = 0; span < table->spans.count;) {
		mp_json_begin_array(&page->texts.json, NULL);
		for (const char *column = table->alignments; *column; column++)
			mp_page_str(&page->texts, NULL, mp_take_table_cell(table, &span));
		mp_json_end_array(&page->texts.json);
	}
	mp_json_end_array(&page->texts.json);
	return NULL;
}

// With no padding, which a browser does not need.
static void put_base64(struct mp_buffer *out, struct mp_str bytes)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	unsigned held = 0, bits = 0;
	for (size_t i = 0; i < bytes.size; i++) {
		held = (held & 0xff) << 8 | (uint8_t)bytes.data[i];
		for (bits += 8; bits >= 6; bits -= 6)
			mp_put_char(out, digits[held >> (bits - 6) & 63]);
	}
	if (bits)
		mp_put_char(out, digits[held << (6 - bits) & 63]);
}

struct mp_error *mp_page_end(struct mp_page *page)
{
	struct mp_buffer *out = page->texts.json.out;
	MP_AUTO(mp_buffer) plain = {0}, packed = {0};
	size_t folded;
	MP_TRY(mp_put_page_contexts(&plain, &page->contexts, &folded));
	MP_TRY(mp_deflate(&packed, MP_ZLIB, PACKING_LEVEL, mp_buffer_str(&plain)));
	mp_json_u64(&page->texts.json, "foldedContexts", folded);
	mp_json_end_object(&page->texts.json);

	put_markup_between(out, "{{facts}}", "{{contexts}}");
	put_base64(out, mp_buffer_str(&packed));
	put_markup_between(out, "{{contexts}}", "{{script}}");
	mp_put_text(out, (const char *)script);
	put_markup_between(out, "{{script}}", NULL);
	MP_TRY(mp_page_texts_error(&page->texts));
	return mp_buffer_error(out);
}

void mp_page_deinit(struct mp_page *page)
{
	mp_page_contexts_deinit(&page->contexts);
	mp_page_texts_deinit(&page->texts);
}
