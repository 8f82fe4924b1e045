// Prints what `llvm-profdata show --memory` prints, to the byte, or else the compact form.
#include "formats/yaml/compact.h"
#include "formats/yaml/scalars.h"
#include "formats/yaml/yaml.h"

#include <inttypes.h>

enum { WRAP_COLUMN = 80, KEY_WIDTH = 16 };

struct writer {
	const struct mp_profile *profile;
	struct mp_log *log;
	bool uses_names;
	struct mp_buffer frame_lines;                  // each frame is rendered once
	size_t *frame_line_ends;                       // at the frame's id plus one
	struct mp_buffer metric_keys[MP_METRIC_COUNT]; // rendered once too
};

// A list or mapping in brackets, wrapped as LLVM does it.
struct flow {
	struct mp_buffer *out;
	uint64_t line_start;
	size_t indent;
	bool has_items;
};

static void writer_deinit(struct writer *writer)
{
	mp_buffer_deinit(&writer->frame_lines);
	free(writer->frame_line_ends);
	MP_EACH_METRIC(metric, MP_SCHEMA_FULL)
		mp_buffer_deinit(&writer->metric_keys[metric]);
}

static uint64_t position(const struct mp_buffer *out)
{
	return out->drained + out->size;
}

// Starts a line whose value follows on it.
static void put_key(struct mp_buffer *out, const char *indent, const char *key)
{
	size_t size = strlen(key);
	mp_put_text(out, indent);
	mp_put_bytes(out, key, size);
	mp_put_char(out, ':');
	mp_put_repeated(out, ' ', size < KEY_WIDTH ? KEY_WIDTH - size : 1);
}

static void put_number_line(struct mp_buffer *out, const char *indent, const char *key, uint64_t value)
{
	put_key(out, indent, key);
	mp_put_decimal(out, value);
	mp_put_char(out, '\n');
}

static void begin_flow_item(struct flow *flow)
{
	if (!flow->has_items) {
		flow->has_items = true;
		flow->indent = position(flow->out) - flow->line_start;
		return;
	}
	mp_put_text(flow->out, ", ");
	if (position(flow->out) - flow->line_start > WRAP_COLUMN) {
		mp_put_char(flow->out, '\n');
		flow->line_start = position(flow->out);
		mp_put_repeated(flow->out, ' ', flow->indent);
	}
}

static struct flow begin_flow_list(struct mp_buffer *out, const char *indent, const char *key)
{
	struct flow flow = {out, position(out)};
	put_key(out, indent, key);
	mp_put_text(out, "[ ");
	return flow;
}

static void put_function(const struct writer *writer, struct mp_buffer *out, uint64_t guid)
{
	mp_yaml_put_function(out, writer->uses_names ? &writer->profile->names : NULL, guid);
}

static void put_frame_line(const struct writer *writer, struct mp_buffer *out, const struct mp_frame *frame)
{
	struct flow flow = {out, position(out)};
	mp_put_text(out, "          - { ");
	begin_flow_item(&flow);
	mp_put_text(out, "Function: ");
	put_function(writer, out, frame->function);
	begin_flow_item(&flow);
	mp_put_text(out, "LineOffset: ");
	mp_put_decimal(out, frame->line_offset);
	begin_flow_item(&flow);
	mp_put_text(out, "Column: ");
	mp_put_decimal(out, frame->column);
	begin_flow_item(&flow);
	mp_put_text(out, frame->is_inline ? "IsInlineFrame: true }\n" : "IsInlineFrame: false }\n");
}

static struct mp_error *render_recurring_text(struct writer *writer)
{
	const struct mp_stacks *stacks = &writer->profile->stacks;
	MP_EACH_METRIC(metric, writer->profile->heap.schema) {
		put_key(&writer->metric_keys[metric], "          ", mp_metrics[metric].name);
		MP_TRY(mp_buffer_error(&writer->metric_keys[metric]));
	}
	MP_TRY(MP_ALLOCATE(&writer->frame_line_ends, stacks->frames.count + 1));
	for (mp_frame_id id = 0; id < stacks->frames.count; id++) {
		put_frame_line(writer, &writer->frame_lines, mp_frame_of(stacks, id));
		writer->frame_line_ends[id + 1] = writer->frame_lines.size;
	}
	return mp_buffer_error(&writer->frame_lines);
}

static inline void put_stack(const struct writer *writer, struct mp_buffer *out, const char *key, mp_stack_id id)
{
	struct mp_stack stack = mp_stack_of(&writer->profile->stacks, id);
	if (!stack.depth) {
		put_key(out, "      - ", key);
		mp_put_text(out, "[]\n");
		return;
	}
	mp_put_text(out, "      - ");
	mp_put_text(out, key);
	mp_put_text(out, ":\n");
	for (size_t i = 0; i < stack.depth; i++) {
		const size_t *bounds = &writer->frame_line_ends[stack.frames[i]];
		mp_put_bytes(out, writer->frame_lines.data + bounds[0], bounds[1] - bounds[0]);
	}
}

// A comment, since no reader has a key for them.
static void put_buckets(struct mp_buffer *out, const struct mp_heap *heap, mp_block_id block)
{
	for (uint64_t i = 0; i < mp_heap_metric(heap, block, MP_ACCESS_HISTOGRAM_SIZE); i++) {
		mp_put_text(out, i ? " " : " # ");
		mp_put_decimal(out, heap->buckets.items[heap->first_buckets.items[block] + i]);
	}
}

static void put_alloc_site(const struct writer *writer, struct mp_buffer *out, const struct mp_alloc_site *site)
{
	const struct mp_heap *heap = &writer->profile->heap;
	put_stack(writer, out, "Callstack", site->stack);
	mp_put_text(out, heap->schema ? "        MemInfoBlock:\n" : "        MemInfoBlock:    {}\n");
	MP_EACH_METRIC(metric, heap->schema) {
		mp_put_str(out, mp_buffer_str(&writer->metric_keys[metric]));
		mp_put_decimal(out, mp_heap_metric(heap, site->block, metric));
		if (metric == MP_ACCESS_HISTOGRAM && heap->buckets.count)
			put_buckets(out, heap, site->block);
		mp_put_char(out, '\n');
	}
}

static void put_call_site(const struct writer *writer, struct mp_buffer *out, const struct mp_call_site *site)
{
	put_stack(writer, out, "Frames", site->stack);
	if (!site->callee_count)
		return;
	struct flow flow = begin_flow_list(out, "        ", "CalleeGuids");
	for (size_t i = 0; i < site->callee_count; i++) {
		begin_flow_item(&flow);
		put_function(writer, out, mp_callees_of(&writer->profile->heap, site)[i]);
	}
	mp_put_text(out, " ]\n");
}

static void put_record(const struct writer *writer, struct mp_buffer *out, const struct mp_heap_record *record)
{
	put_key(out, "  - ", "GUID");
	put_function(writer, out, record->function);
	mp_put_text(out, record->alloc_sites.count ? "\n    AllocSites:\n" : "\n");
	MP_EACH(site, &record->alloc_sites) {
		if (site + 1 < record->alloc_sites.items + record->alloc_sites.count)
			__builtin_prefetch(mp_stack_of(&writer->profile->stacks, site[1].stack).frames);
		put_alloc_site(writer, out, site);
	}
	if (record->call_sites.count)
		mp_put_text(out, "    CallSites:\n");
	MP_EACH(site, &record->call_sites)
		put_call_site(writer, out, site);
}

static struct mp_error *put_string_line(const struct writer *writer, struct mp_buffer *out, uint64_t id)
{
	struct mp_str text = mp_strings_get(&writer->profile->data_access.strings, (mp_string_id)id);
	bool is_faithful = mp_yaml_put_string(out, text, false);
	mp_put_char(out, '\n');
	return is_faithful
			   ? NULL
			   : mp_warn(writer->log, MP_RULE_NOT_UTF_8, MP_FILE(writer->profile->origin.path),
						 "YAML holds only Unicode, so bytes of '%.*s' are replaced; the indexed format keeps them",
						 MP_SHOW(text));
}

static struct mp_error *put_data_record(const struct writer *writer, struct mp_buffer *out,
										const struct mp_data_record *record)
{
	if (record->is_literal) {
		put_number_line(out, "    - ", "Hash", record->key);
	} else {
		put_key(out, "    - ", "Symbol");
		MP_TRY(put_string_line(writer, out, record->key));
	}
	put_number_line(out, "      ", "AccessCount", record->access_count);
	if (record->locations.count)
		mp_put_text(out, "      Locations:\n");
	MP_EACH(location, &record->locations) {
		put_key(out, "        - ", "FileName");
		MP_TRY(put_string_line(writer, out, location->file));
		put_number_line(out, "          ", "Line", location->line);
	}
	return NULL;
}

static int by_falling_count(const void *left, const void *right, void *records)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	uint64_t count_of_a = ((const struct mp_data_record *)records)[a].access_count;
	uint64_t count_of_b = ((const struct mp_data_record *)records)[b].access_count;
	return count_of_a != count_of_b ? MP_ORDER(count_of_b, count_of_a) : MP_ORDER(a, b);
}

static int by_text(const void *left, const void *right, void *strings)
{
	return mp_str_compare(mp_strings_get(strings, (mp_string_id) * (const uint64_t *)left),
						  mp_strings_get(strings, (mp_string_id) * (const uint64_t *)right));
}

static struct mp_error *put_data_access(const struct writer *writer, struct mp_buffer *out)
{
	const struct mp_data_access *data = &writer->profile->data_access;
	MP_AUTO_FREE mp_u32_vec records = {0};
	MP_AUTO_FREE mp_u64_vec symbols = {0};
	MP_AUTO_FREE mp_u64_vec literals = {0};
	for (uint32_t i = 0; i < data->records.count; i++)
		MP_TRY(MP_PUSH(&records, i));
	MP_TRY(MP_APPEND(&symbols, data->cold_symbols.list.items, data->cold_symbols.list.count));
	MP_TRY(MP_APPEND(&literals, data->cold_literals.list.items, data->cold_literals.list.count));
	MP_SORT_WITH(&records, by_falling_count, data->records.items);
	MP_SORT_WITH(&symbols, by_text, &data->strings);
	MP_SORT(&literals, mp_compare_u64);

	mp_put_text(out, records.count ? "DataAccessProfiles:\n  SampledRecords:\n" : "DataAccessProfiles:\n");
	MP_EACH(number, &records)
		MP_TRY(put_data_record(writer, out, &data->records.items[*number]));
	if (symbols.count)
		mp_put_text(out, "  KnownColdSymbols:\n");
	MP_EACH(symbol, &symbols) {
		mp_put_text(out, "    - ");
		MP_TRY(put_string_line(writer, out, *symbol));
	}
	if (!literals.count)
		return NULL;
	struct flow flow = begin_flow_list(out, "  ", "KnownColdStrHashes");
	MP_EACH(literal, &literals) {
		begin_flow_item(&flow);
		mp_put_decimal(out, *literal);
	}
	mp_put_text(out, " ]\n");
	return NULL;
}

static struct mp_error *put_summary(struct mp_buffer *out, const struct mp_profile *profile,
									const struct mp_thresholds *thresholds)
{
	static const char *const labels[MP_SUMMARY_FIELDS] = {
		"Total contexts",
		"Total cold contexts",
		"Total hot contexts",
		"Maximum cold context total size",
		"Maximum warm context total size",
		"Maximum hot context total size",
	};
	const struct mp_data_access *data = &profile->data_access;
	struct mp_summary summary = profile->origin.summary;
	if (!profile->origin.has_summary || thresholds)
		MP_TRY(mp_summarize(&profile->heap, &profile->stacks, true, thresholds, &summary));
	mp_put_text(out, "---\n# MemProfSummary:\n");
	for (size_t i = 0; i < MP_SUMMARY_FIELDS; i++)
		mp_printf(out, "#   %s: %" PRIu64 "\n", labels[i], summary.field[i]);
	if (!mp_data_access_is_empty(data)) {
		mp_printf(out, "#   Num hot symbols and string literals: %zu\n", data->records.count);
		mp_printf(out, "#   Num known cold symbols: %zu\n", data->cold_symbols.list.count);
		mp_printf(out, "#   Num known cold string literals: %zu\n", data->cold_literals.list.count);
	}
	return NULL;
}

static struct mp_error *put_records(struct writer *writer, struct mp_buffer *out,
									const struct mp_thresholds *thresholds)
{
	const struct mp_heap *heap = &writer->profile->heap;
	bool has_data_access = !mp_data_access_is_empty(&writer->profile->data_access);
	MP_TRY(render_recurring_text(writer));
	MP_TRY(put_summary(out, writer->profile, thresholds));
	mp_put_text(out, heap->records.count ? "---\nHeapProfileRecords:\n" : has_data_access ? "---\n" : "---\n{}\n");
	for (size_t i = 0; i < heap->records.count && !out->failure; i++) {
		put_record(writer, out, &heap->records.items[i]);
		mp_progress(writer->log, "writing YAML", i + 1, heap->records.count);
	}
	return NULL;
}

struct mp_error *mp_yaml_write(struct mp_buffer *out, const struct mp_profile *profile, struct mp_yaml_options options,
							   const struct mp_thresholds *thresholds, struct mp_log *log)
{
	MP_AUTO(writer) writer = {profile, log, options.uses_names || options.is_compact};
	if (profile->pgo.container_version)
		MP_TRY(mp_warn(log, MP_RULE_COUNTERS_LEFT_OUT, MP_FILE(profile->origin.path),
					   "YAML cannot hold the PGO counters, so they are left out; indexed output keeps them"));
	if (profile->has_unknown_annex)
		MP_TRY(mp_warn(log, MP_RULE_NEWER_ANNEX, MP_NOWHERE, "YAML cannot hold what a newer mpconv put in the annex"));
	if (mp_account_says_more(&profile->account))
		MP_TRY(mp_note(
			log, MP_RULE_ACCOUNT_LEFT_OUT, MP_FILE(profile->origin.path),
			"YAML cannot hold the number of runs or the account of what was left out; indexed output keeps them"));
	if (writer.uses_names && profile->heap.records.count && !profile->names.functions.count)
		MP_TRY(mp_note(log, MP_RULE_NO_NAMES, MP_FILE(profile->origin.path),
					   "no names are known, so functions appear as GUIDs; give the program with --binary"));
	MP_TRY(options.is_compact ? mp_yaml_put_contexts(out, profile, thresholds, log)
							  : put_records(&writer, out, thresholds));
	if (!mp_data_access_is_empty(&profile->data_access))
		MP_TRY(put_data_access(&writer, out));
	mp_put_text(out, "...\n");
	return mp_buffer_error(out);
}
