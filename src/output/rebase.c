#include "output/rebase.h"

enum { LISTED_LOSSES = 10 };

static void add_share(struct mp_table *table, const struct mp_fates *fates, struct mp_share share)
{
	struct mp_share all = mp_all_fates(fates);
	enum mp_measure unit = fates->kind->values[MP_WEIGHT].unit;
	mp_table_text(table, MP_PLAIN, mp_amount(unit, share.weight).text);
	mp_table_text(table, MP_PLAIN, mp_share(share.weight, all.weight).text);
	if (fates->kind->has_classes) {
		mp_table_text(table, MP_PLAIN, mp_amount(unit, share.cold_weight).text);
		mp_table_text(table, MP_PLAIN, mp_share(share.cold_weight, all.cold_weight).text);
	}
	mp_table_text(table, MP_PLAIN, mp_amount(MP_UNIT_COUNT, share.contexts).text);
}

static bool has_nameless_loss(const struct mp_fates *fates)
{
	MP_EACH(loss, &fates->losses)
		if (!fates->functions.list.items[loss->function].symbol.size)
			return true;
	return false;
}

// One table, so that the losses stand under the figures that they are parts of.
struct mp_error *mp_put_rebase_text(struct mp_buffer *out, const struct mp_fates *fates, bool has_color)
{
	bool is_heap = fates->kind->has_classes;
	MP_AUTO(mp_table) table = {is_heap ? "lrrrrrl" : "lrrrl", has_color};
	mp_table_headings(&table, is_heap ? "|Bytes|Share|Cold|Share|Contexts" : "|Samples|Share|Contexts");
	mp_table_skip(&table, 1);
	for (enum mp_fate fate = MP_FATE_UNCHANGED; fate < MP_FATES; fate++) {
		bool is_bad = fate == MP_FATE_LOST && fates->shares[fate].contexts;
		mp_table_text(&table, is_bad ? MP_RED : MP_BOLD, fate == MP_FATE_REROUTED ? "re-routed" : mp_fate_name(fate));
		add_share(&table, fates, fates->shares[fate]);
		mp_table_skip(&table, 1);
	}
	for (size_t i = 0; i < MP_MIN(fates->losses.count, LISTED_LOSSES); i++) {
		const struct mp_lost_part *loss = &fates->losses.items[i];
		mp_table_skip(&table, 1);
		add_share(&table, fates, loss->share);
		mp_put_str(mp_table_cell(&table, MP_BOLD), fates->functions.list.items[loss->function].brief);
		mp_printf(mp_table_span(&table, MP_YELLOW), "  %s", loss->cause);
	}
	MP_TRY(mp_put_table(out, &table));
	if (fates->losses.count > LISTED_LOSSES)
		mp_printf(out, "and %zu smaller losses, which --report lists\n", fates->losses.count - LISTED_LOSSES);
	if (is_heap && has_nameless_loss(fates))
		mp_put_text(out,
					"Functions that were renamed are found best by their names, which --before-binary would give.\n");
	if (fates->demoted.contexts)
		mp_printf(out, "%s in %s context%s lost the class cold to busy ones that now have the same stack.\n",
				  mp_amount(MP_UNIT_BYTES, fates->demoted.weight).text,
				  mp_amount(MP_UNIT_COUNT, fates->demoted.contexts).text, mp_plural(fates->demoted.contexts));
	if (fates->unjudged.contexts)
		mp_printf(out,
				  "%s of the %s have frames that the binaries tell nothing of, as in a library that was not given; "
				  "those stay as they are.\n",
				  mp_share(fates->unjudged.weight, mp_all_fates(fates).weight).text,
				  fates->kind->values[MP_WEIGHT].name);
	return mp_buffer_error(out);
}

// An empty profile has shares of its contexts alone.
static void json_share_members(struct mp_json *json, const struct mp_fates *fates, struct mp_share share)
{
	struct mp_share all = mp_all_fates(fates);
	mp_json_real(json, "percent",
				 all.weight ? mp_percent(share.weight, all.weight) : mp_percent(share.contexts, all.contexts));
	mp_json_share_members(json, fates->kind, share);
}

static void json_share(struct mp_json *json, const char *key, const struct mp_fates *fates, struct mp_share share)
{
	mp_json_begin_object(json, key);
	json_share_members(json, fates, share);
	mp_json_end_object(json);
}

void mp_put_rebase_json(struct mp_buffer *out, const struct mp_fates *fates)
{
	struct mp_json json = {out, .indented_levels = 2};
	mp_json_begin_object(&json, NULL);
	mp_json_text(&json, "kind", fates->kind->name);
	json_share(&json, "total", fates, mp_all_fates(fates));
	for (enum mp_fate fate = MP_FATE_UNCHANGED; fate < MP_FATES; fate++)
		json_share(&json, mp_fate_name(fate), fates, fates->shares[fate]);
	json_share(&json, "unjudged", fates, fates->unjudged);
	if (fates->kind->has_classes)
		json_share(&json, "no_longer_cold", fates, fates->demoted);
	mp_json_begin_array(&json, "losses");
	MP_EACH(loss, &fates->losses) {
		const struct mp_label *label = &fates->functions.list.items[loss->function];
		mp_json_begin_object(&json, NULL);
		mp_json_str(&json, "function", label->full);
		mp_json_id(&json, "guid", label->guid);
		mp_json_text(&json, "cause", loss->cause);
		json_share_members(&json, fates, loss->share);
		mp_json_end_object(&json);
	}
	mp_json_end_array(&json);
	mp_json_end_object(&json);
}
