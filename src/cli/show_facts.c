// The head of `show`: what the file is, and what it adds up to.
#include "cli/show.h"

#include "formats/indexed/target.h"
#include "model/sample/summary.h"

enum { LISTED = 3 }; // modules or events

struct mp_subtotal mp_selected_total(const struct mp_show *show)
{
	struct mp_subtotal total = {show->contexts.count};
	MP_EACH(context, &show->contexts)
		total.weight = mp_saturating_add(total.weight, mp_context_value(&show->view, *context, MP_WEIGHT));
	return total;
}

struct mp_subtotal mp_class_total(const struct mp_view *view, enum mp_heat heat)
{
	struct mp_subtotal total = {0};
	for (mp_context_id context = 0; context < mp_context_count(view); context++) {
		if (mp_context_heat(view, context) != heat)
			continue;
		total.contexts++;
		total.weight = mp_saturating_add(total.weight, mp_context_value(view, context, MP_WEIGHT));
	}
	return total;
}

static bool is_read_by(const struct mp_profile *profile, unsigned release)
{
	const struct mp_origin *origin = &profile->origin;
	struct mp_indexed_target file = {origin->container_version, origin->version, profile->heap.schema};
	return origin->container_version && origin->has_heap_section &&
		   mp_clang_reads(mp_clang_release(release), &file, NULL);
}

static struct mp_buffer *start_fact(struct mp_table *table, const char *label)
{
	mp_table_text(table, MP_BOLD, label);
	return mp_table_cell(table, MP_PLAIN);
}

static void put_readers(struct mp_buffer *out, const struct mp_profile *profile)
{
	size_t readers = 0;
	for (unsigned release = MP_OLDEST_CLANG; release <= MP_NEWEST_CLANG; release++)
		if (is_read_by(profile, release))
			mp_printf(out, "%s%u", readers++ ? ", " : "clang ", release);
	if (!readers)
		mp_put_text(out, "no clang as it stands; 'mpconv convert' makes the file that clang reads");
}

static void add_heap_format(struct mp_table *table, const struct mp_profile *profile)
{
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
	put_readers(start_fact(table, "Read by"), profile);
}

static struct mp_error *add_sample_format(struct mp_table *table, const struct mp_profile *profile)
{
	const struct mp_samples *samples = &profile->samples;
	double density;
	MP_TRY(mp_sample_density(samples, MP_HOT_CUTOFF, &density));
	mp_printf(start_fact(table, "Format"), "sample profile, %s: by %s, %s%s%s%s", profile->origin.format,
			  samples->has_probes ? "pseudo-probe" : "line",
			  samples->has_contexts ? "context-sensitive" : "not context-sensitive",
			  samples->is_preinlined ? ", pre-inlined" : "", samples->is_flow_sensitive ? ", flow-sensitive" : "",
			  samples->is_partial ? ", partial" : "");
	mp_printf(start_fact(table, "Density"), "%s (LLVM advises at least %d)", mp_fixed(density, 1).text,
			  MP_ENOUGH_DENSITY);
	return NULL;
}

static void add_tallies(struct mp_table *table, const char *label, const struct mp_tallies *tallies, uint64_t total)
{
	for (size_t i = 0; i < MP_MIN(tallies->list.count, LISTED); i++) {
		mp_put_str(start_fact(table, i ? "" : label), tallies->list.items[i].name);
		mp_printf(mp_table_span(table, MP_DIM), "  %s", mp_share(tallies->list.items[i].samples, total).text);
	}
	if (tallies->list.count > LISTED)
		mp_printf(start_fact(table, ""), "and %zu more", tallies->list.count - LISTED);
}

static void add_recording_facts(struct mp_table *table, const struct mp_recording_facts *facts)
{
	const struct mp_recording_totals *totals = &facts->totals;
	mp_printf(start_fact(table, "Format"), "perf recording, %s: %s branch entries, %s call-chain entries",
			  facts->format, mp_amount(MP_UNIT_COUNT, totals->branch_entries).text,
			  mp_amount(MP_UNIT_COUNT, totals->callchain_entries).text);
	add_tallies(table, "Events", &facts->events, totals->samples);
	add_tallies(table, "Modules", &facts->files, totals->samples);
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
	const struct mp_view *view = &show->view;
	struct mp_buffer *out = start_fact(table, "Total");
	for (size_t value = 0; value < view->kind->amount_count; value++) {
		mp_put_text(out, value ? " and " : "");
		put_amount(out, &view->kind->values[value], view->totals[value]);
	}
	put_context_count(out, mp_context_count(view));
	if (view->kind->has_classes)
		add_subtotal(table, "Cold", view, mp_class_total(view, MP_COLD));
	if (view->kind->has_classes && show->thresholds.uses_hot_hints)
		add_subtotal(table, "Hot", view, mp_class_total(view, MP_HOT));
	if (show->is_filtered)
		add_subtotal(table, "Selected", view, mp_selected_total(show));
}

struct mp_error *mp_put_facts(struct mp_buffer *out, const struct mp_show *show)
{
	const struct mp_profile *profile = &show->facts.profile;
	MP_AUTO(mp_table) table = {"ll", show->has_color};
	if (show->file_count > 1)
		mp_printf(start_fact(&table, "Files"), "%zu %ss, added up", show->file_count, show->view.kind->noun);
	else
		mp_put_text(start_fact(&table, "File"), show->path);

	if (show->facts.recording.format) {
		add_recording_facts(&table, &show->facts.recording);
	} else {
		if (show->file_count == 1 && profile->kind == MP_HEAP_PROFILE)
			add_heap_format(&table, profile);
		else if (show->file_count == 1)
			MP_TRY(add_sample_format(&table, profile));
		add_modules(&table, &show->view.names);
	}
	add_totals(&table, show);
	return mp_put_table(out, &table);
}

static void json_heap_format(struct mp_json *json, const struct mp_profile *profile)
{
	const struct mp_origin *origin = &profile->origin;
	if (origin->container_version)
		mp_json_u64(json, "container_version", origin->container_version);
	if (origin->version || (origin->container_version && origin->has_heap_section))
		mp_json_u64(json, "version", origin->version);
	mp_json_bool(json, "checksum", origin->has_checksum);
	mp_json_begin_array(json, "read_by");
	for (unsigned release = MP_OLDEST_CLANG; release <= MP_NEWEST_CLANG; release++)
		if (is_read_by(profile, release))
			mp_json_text(json, NULL, mp_clang_release(release)->name);
	mp_json_end_array(json);
}

static struct mp_error *json_sample_format(struct mp_json *json, const struct mp_samples *samples)
{
	double density;
	MP_TRY(mp_sample_density(samples, MP_HOT_CUTOFF, &density));
	mp_json_bool(json, "probe_based", samples->has_probes);
	mp_json_bool(json, "context_sensitive", samples->has_contexts);
	mp_json_bool(json, "preinlined", samples->is_preinlined);
	mp_json_bool(json, "flow_sensitive", samples->is_flow_sensitive);
	mp_json_bool(json, "partial", samples->is_partial);
	mp_json_real(json, "density", density);
	return NULL;
}

static void json_tallies(struct mp_json *json, const char *key, const char *name_key, const struct mp_tallies *tallies,
						 size_t top, void (*json_detail)(struct mp_json *json, struct mp_str detail))
{
	mp_json_begin_array(json, key);
	for (size_t i = 0; i < MP_MIN(tallies->list.count, top); i++) {
		const struct mp_tally *tally = &tallies->list.items[i];
		mp_json_begin_object(json, NULL);
		mp_json_str(json, name_key, tally->name);
		if (json_detail && tally->detail.size)
			json_detail(json, tally->detail);
		mp_json_u64(json, "samples", tally->samples);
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

static void json_module(struct mp_json *json, struct mp_str module)
{
	mp_json_str(json, "module", module);
}

static void json_recording(struct mp_json *json, const struct mp_recording_facts *facts, size_t top)
{
	mp_json_text(json, "format", facts->format);
	mp_json_u64(json, "samples", facts->totals.samples);
	mp_json_u64(json, "branch_entries", facts->totals.branch_entries);
	mp_json_u64(json, "callchain_entries", facts->totals.callchain_entries);
	mp_json_u64(json, "lost_samples", facts->totals.lost_samples);
	mp_json_u64(json, "unmapped_samples", facts->totals.unmapped_samples);
	json_tallies(json, "events", "name", &facts->events, SIZE_MAX, NULL);
	json_tallies(json, "modules", "path", &facts->files, SIZE_MAX, json_build_id);
	json_tallies(json, "functions", "symbol", &facts->symbols, top, json_module);
}

struct mp_error *mp_json_facts(struct mp_json *json, const struct mp_show *show)
{
	const struct mp_profile *profile = &show->facts.profile;
	mp_json_text(json, "kind", show->view.kind->name);
	mp_json_u64(json, "files", show->file_count);
	if (show->facts.recording.format) {
		json_recording(json, &show->facts.recording, show->top);
		return NULL;
	}
	if (show->file_count > 1)
		return NULL;
	mp_json_text(json, "format", profile->origin.format);
	if (profile->kind == MP_SAMPLE_PROFILE)
		return json_sample_format(json, &profile->samples);
	json_heap_format(json, profile);
	return NULL;
}
