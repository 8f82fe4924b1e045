// Prints the heap records, in pieces that threads render. One record may be most of a file, so pieces are cut by site.
#include "base/in_order.h"
#include "formats/yaml/layout.h"
#include "formats/yaml/printed.h"
#include "formats/yaml/scalars.h"

// A record's allocation sites are numbered before its call sites. Its head goes with site 0.
struct place {
	size_t record, site;
};

struct writer {
	const struct mp_profile *profile;
	const struct mp_log *log;
	bool uses_names;
	struct mp_buffer frame_lines;                  // each frame is rendered once
	size_t *frame_line_ends;                       // at the frame's id plus one
	struct mp_buffer metric_keys[MP_METRIC_COUNT]; // rendered once too
	MP_VEC(struct place) cuts;                     // where each piece starts, and the end
};

static void writer_deinit(struct writer *writer)
{
	mp_buffer_deinit(&writer->frame_lines);
	MP_VEC_FREE(&writer->cuts);
	free(writer->frame_line_ends);
	MP_EACH_METRIC(metric, MP_SCHEMA_FULL)
		mp_buffer_deinit(&writer->metric_keys[metric]);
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

static void put_sites(const struct writer *writer, struct mp_buffer *out, const struct mp_heap_record *record,
					  size_t first, size_t end)
{
	enum { FRAMES_AHEAD = 2, ENDS_AHEAD = 6 };
	const struct mp_stacks *stacks = &writer->profile->stacks;
	const struct mp_alloc_site *allocations = record->alloc_sites.items;
	size_t first_call = record->alloc_sites.count;
	if (!first && end) {
		put_key(out, "  - ", "GUID");
		put_function(writer, out, record->function);
		mp_put_text(out, first_call ? "\n    AllocSites:\n" : "\n");
	}
	for (size_t i = first; i < MP_MIN(end, first_call); i++) {
		if (i + ENDS_AHEAD < first_call)
			__builtin_prefetch(&stacks->ends.items[allocations[i + ENDS_AHEAD].stack]);
		if (i + FRAMES_AHEAD < first_call)
			mp_prefetch_frames(mp_stack_of(stacks, allocations[i + FRAMES_AHEAD].stack));
		put_alloc_site(writer, out, &allocations[i]);
	}
	for (size_t i = MP_MAX(first, first_call); i < MP_MIN(end, first_call + record->call_sites.count); i++) {
		if (i == first_call)
			mp_put_text(out, "    CallSites:\n");
		put_call_site(writer, out, &record->call_sites.items[i - first_call]);
	}
}

static void put_piece(const void *context, size_t piece, struct mp_buffer *out)
{
	const struct writer *writer = context;
	const struct mp_heap *heap = &writer->profile->heap;
	struct place from = writer->cuts.items[piece], to = writer->cuts.items[piece + 1];
	for (size_t i = from.record; i <= to.record && i < heap->records.count; i++)
		put_sites(writer, out, &heap->records.items[i], i == from.record ? from.site : 0,
				  i == to.record ? to.site : SIZE_MAX);
	mp_progress(writer->log, "writing YAML", piece + 1, writer->cuts.count - 1);
}

// The sizes of lines are low guesses, so that a piece is not too small.
static struct mp_error *cut_into_pieces(struct writer *writer)
{
	enum { FRAME_BYTES = 80, OTHER_LINE_BYTES = 24 };
	const struct mp_heap *heap = &writer->profile->heap;
	size_t bytes = 0, counters = (size_t)__builtin_popcount(heap->schema);
	MP_TRY(MP_PUSH(&writer->cuts, (struct place){0}));
	MP_EACH(record, &heap->records) {
		size_t first_call = record->alloc_sites.count, sites = first_call + record->call_sites.count;
		for (size_t i = 0; i < MP_MAX(sites, 1); i++) {
			if (bytes >= MP_GOOD_PIECE_BYTES) {
				MP_TRY(MP_PUSH(&writer->cuts, (struct place){(size_t)(record - heap->records.items), i}));
				bytes = 0;
			}
			bytes += OTHER_LINE_BYTES * (1 + (i < first_call ? counters : 0));
			if (i < sites) {
				mp_stack_id stack = i < first_call ? record->alloc_sites.items[i].stack
												   : record->call_sites.items[i - first_call].stack;
				bytes += FRAME_BYTES * mp_stack_of(&writer->profile->stacks, stack).depth;
			}
		}
	}
	return MP_PUSH(&writer->cuts, (struct place){heap->records.count});
}

struct mp_error *mp_yaml_put_records(struct mp_buffer *out, const struct mp_profile *profile,
									 struct mp_yaml_options options, const struct mp_log *log)
{
	MP_AUTO(writer) writer = {profile, log, options.uses_names};
	MP_TRY(render_recurring_text(&writer));
	MP_TRY(cut_into_pieces(&writer));
	return mp_put_in_order(out, writer.cuts.count - 1, MP_MAX(options.threads, 1), put_piece, &writer);
}
