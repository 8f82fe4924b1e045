// `show` for people. Its head says what the file is, and what it adds up to.
#include "formats/gcov/gcov.h"
#include "formats/sample_binary/sample_binary.h"
#include "model/heap/releases.h"
#include "model/sample/summary.h"
#include "output/show.h"

enum { LISTED = 3 }; // modules or events

static struct mp_buffer *start_fact(struct mp_table *table, const char *label)
{
	mp_table_text(table, MP_BOLD, label);
	return mp_table_cell(table, MP_PLAIN);
}

static void put_readers(struct mp_buffer *out, const struct mp_show *show)
{
	size_t readers = 0;
	for (unsigned release = MP_OLDEST_CLANG; release <= MP_NEWEST_CLANG; release++)
		if (show->readers >> release & 1)
			mp_printf(out, "%s%u", readers++ ? ", " : "clang ", release);
	if (!readers)
		mp_put_text(out, "no clang as it stands; 'mpconv convert' makes the file that clang reads");
}

static void add_heap_format(struct mp_table *table, const struct mp_show *show)
{
	const struct mp_profile *profile = show->profile;
	const struct mp_origin *origin = &profile->origin;
	struct mp_buffer *out = start_fact(table, "Format");
	mp_printf(out, "heap profile, %s", origin->format);
	if (origin->container_version && !origin->has_heap_section) {
		mp_printf(out, ": container %u with PGO counters only, which 'llvm-profdata show' prints",
				  origin->container_version);
		return;
	}
	if (origin->container_version)
		mp_printf(out, ": container %u, MemProf V%u, %d fields, %s%s", origin->container_version, origin->version,
				  __builtin_popcount(profile->heap.schema), origin->has_checksum ? "checksum" : "no checksum",
				  profile->pgo.container_version ? ", PGO counters" : "");
	else if (origin->version)
		mp_printf(out, ": version %u", origin->version);
	put_readers(start_fact(table, "Read by"), show);
}

static void add_sample_format(struct mp_table *table, const struct mp_show *show)
{
	const struct mp_profile *profile = show->profile;
	const struct mp_samples *samples = &profile->samples;
	mp_printf(start_fact(table, "Format"), "sample profile, %s: by %s, %s%s%s%s", profile->origin.format,
			  samples->has_probes ? "pseudo-probe" : "line",
			  samples->has_contexts ? "context-sensitive" : "not context-sensitive",
			  samples->is_preinlined ? ", pre-inlined" : "", samples->is_flow_sensitive ? ", flow-sensitive" : "",
			  samples->is_partial ? ", partial" : "");
	if (samples->gcc_release)
		mp_put_text(start_fact(table, "Read by"), mp_gcov_readers(samples->gcc_release));
	if (profile->origin.version == MP_NEWEST_SAMPLE_VERSION)
		mp_printf(start_fact(table, "Read by"), "clang %d and later, since it has version %u",
				  MP_FIRST_CLANG_WITH_SAMPLE_104, profile->origin.version);
	mp_printf(start_fact(table, "Density"), "%s (LLVM advises at least %d)", mp_fixed(show->density, 1).text,
			  MP_ENOUGH_DENSITY);
}

static void add_tallies(struct mp_table *table, const char *label, const struct mp_tallies *tallies, uint64_t total)
{
	for (size_t i = 0; i < MP_MIN(tallies->list.count, LISTED); i++) {
		mp_put_str(start_fact(table, i ? "" : label), tallies->list.items[i].name);
		mp_printf(mp_table_span(table, MP_DIM), "  %s", mp_share(tallies->list.items[i].weight, total).text);
	}
	if (tallies->list.count > LISTED)
		mp_printf(start_fact(table, ""), "and %zu more", tallies->list.count - LISTED);
}

static void add_recording_facts(struct mp_table *table, const struct mp_recording_facts *facts)
{
	const struct mp_recording_totals *totals = &facts->totals;
	mp_printf(start_fact(table, "Format"), "perf recording, %s: %s branch entries, %s call-chain entries",
			  facts->format, mp_amount(MP_UNIT_COUNT, totals->branch_entries + totals->unused_branch_entries).text,
			  mp_amount(MP_UNIT_COUNT, totals->callchain_entries + totals->unused_callchain_entries).text);
	add_tallies(table, "Events", &facts->events, totals->samples + totals->unused_samples);
	add_tallies(table, "Modules", &facts->files, facts->weight);
}

static void add_modules(struct mp_table *table, const struct mp_names *names)
{
	for (size_t i = 0; i < MP_MIN(names->modules.count, LISTED); i++) {
		const struct mp_module *module = &names->modules.items[i];
		mp_put_str(start_fact(table, i ? "" : "Modules"), module->name);
		if (module->build_id.size) {
			mp_put_text(mp_table_span(table, MP_DIM), "  build id ");
			mp_put_hex_bytes(&table->text, (const uint8_t *)module->build_id.data, module->build_id.size);
		}
	}
	if (names->modules.count > LISTED)
		mp_printf(start_fact(table, ""), "and %zu more", names->modules.count - LISTED);
}

static void put_amount(struct mp_buffer *out, const struct mp_value_type *type, uint64_t amount)
{
	mp_put_text(out, mp_amount(type->unit, amount).text);
	if (type->unit == MP_UNIT_COUNT)
		mp_printf(out, " %.*s", (int)strlen(type->name) - (amount == 1), type->name); // whose name is a plural
}

static void put_context_count(struct mp_buffer *out, size_t count)
{
	mp_printf(out, " in %s context%s", mp_amount(MP_UNIT_COUNT, count).text, mp_plural(count));
}

static void add_subtotal(struct mp_table *table, const char *label, const struct mp_view *view, struct mp_subtotal part)
{
	struct mp_buffer *out = start_fact(table, label);
	put_amount(out, &view->kind->values[MP_WEIGHT], part.weight);
	mp_printf(out, " (%s)", mp_share(part.weight, view->totals[MP_WEIGHT]).text);
	put_context_count(out, part.contexts);
}

static void add_totals(struct mp_table *table, const struct mp_show *show)
{
	const struct mp_view *view = show->view;
	struct mp_buffer *out = start_fact(table, "Total");
	for (size_t value = 0; value < view->kind->amount_count; value++) {
		mp_put_text(out, value ? " and " : "");
		put_amount(out, &view->kind->values[value], view->totals[value]);
	}
	put_context_count(out, mp_context_count(view));
	if (view->kind->has_classes)
		add_subtotal(table, "Cold", view, show->classes[MP_COLD]);
	if (view->kind->has_classes && show->thresholds.uses_hot_hints)
		add_subtotal(table, "Hot", view, show->classes[MP_HOT]);
	if (show->ranked_value == MP_BY_LIVE_BYTES) {
		mp_printf(start_fact(table, "Live"), "%s ", mp_amount(MP_UNIT_BYTES, mp_rounded(show->live_bytes)).text);
		mp_put_live_basis(&table->text, view);
	}
	if (show->is_filtered)
		add_subtotal(table, "Selected", view, show->selected);
}

// There is an entry for each module, so those are cut short. The others are few, and all are listed.
static void add_entries(struct mp_table *table, const char *label, const struct mp_view *view, bool are_left_out)
{
	size_t of_modules = 0;
	MP_EACH(entry, &view->account.entries.list) {
		if (!(are_left_out ? mp_is_left_out(entry) : mp_is_remark(&view->account, entry)) ||
			(entry->detail.size && of_modules++ >= LISTED))
			continue;
		mp_put_entry(start_fact(table, label), entry, view->kind->values[MP_WEIGHT].unit);
		label = "";
	}
	if (of_modules > LISTED)
		mp_printf(start_fact(table, ""), "and %zu more", of_modules - LISTED);
}

static void add_account(struct mp_table *table, const struct mp_view *view)
{
	if (view->account.runs > 1)
		mp_printf(start_fact(table, "Runs"), "%s, added up", mp_amount(MP_UNIT_COUNT, view->account.runs).text);
	add_entries(table, "Including", view, false);
	if (!mp_left_out(&view->account))
		return;
	mp_put_left_out(start_fact(table, "Left out"), &view->account, view->kind->values[MP_WEIGHT].unit,
					mp_view_amount(view));
	add_entries(table, "", view, true);
}

void mp_add_show_head(struct mp_table *table, const struct mp_show *show)
{
	if (show->file_count > 1)
		mp_printf(start_fact(table, "Files"), "%zu %ss, added up", show->file_count, show->view->kind->noun);
	else if (show->path)
		mp_put_text(start_fact(table, "File"), show->path);

	if (show->recording) {
		add_recording_facts(table, show->recording);
	} else {
		if (show->profile)
			(show->profile->kind == MP_HEAP_PROFILE ? add_heap_format : add_sample_format)(table, show);
		add_modules(table, &show->view->names);
	}
	add_totals(table, show);
	add_account(table, show->view);
}

struct mp_error *mp_put_show_text(struct mp_buffer *out, const struct mp_show *show)
{
	if (show->filter.id && show->contexts.count == 1)
		return mp_put_explanation(out, show);
	MP_AUTO(mp_table) table = {"ll", show->has_color};
	mp_add_show_head(&table, show);
	MP_TRY(mp_put_table(out, &table));
	return mp_put_rankings(out, show);
}
