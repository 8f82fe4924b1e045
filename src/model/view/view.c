#include "model/view/view.h"

#include "model/view/live.h"
#include "model/view/namesakes.h"

const struct mp_view_kind mp_heap_kind = {
	.content = MP_HOLDS_HEAP,
	.name = "heap",
	.noun = "heap profile",
	.value_count = 4,
	.amount_count = 2,
	.values = {[MP_VALUE_BYTES] = {"bytes", MP_UNIT_BYTES},
			   [MP_VALUE_ALLOCATIONS] = {"allocations", MP_UNIT_COUNT},
			   [MP_VALUE_LIFETIME] = {"lifetime", MP_UNIT_MILLISECONDS},
			   [MP_VALUE_DENSITY] = {"density", MP_UNIT_COUNT}},
	.has_classes = true,
};

const struct mp_view_kind mp_sample_kind = {
	.content = MP_HOLDS_SAMPLES,
	.name = "sample",
	.noun = "sample profile",
	.value_count = 1,
	.amount_count = 1,
	.values = {{"samples", MP_UNIT_COUNT}},
	.is_sampled = true,
};

const struct mp_view_kind mp_recording_kind = {
	.content = MP_HOLDS_RECORDING,
	.name = "perf",
	.noun = "perf recording",
	.value_count = 1,
	.amount_count = 1,
	.values = {{"samples", MP_UNIT_COUNT}},
	.is_sampled = true,
};

const struct mp_view_kind mp_period_kind = {
	.content = MP_HOLDS_RECORDING,
	.name = "perf",
	.noun = "perf recording",
	.value_count = 2,
	.amount_count = 2,
	.values = {[MP_VALUE_EVENTS] = {"events", MP_UNIT_COUNT}, [MP_VALUE_SAMPLES] = {"samples", MP_UNIT_COUNT}},
	.is_sampled = true,
};

// Gives the stack that was added last its row. Its inline flags are left for the caller.
static struct mp_error *open_context(struct mp_view *view, enum mp_heat heat)
{
	for (size_t value = 0; value < view->kind->value_count; value++)
		MP_TRY(MP_PUSH(&view->values[value], 0));
	MP_TRY(MP_RESIZE(&view->inline_flags, view->stacks.members.count));
	return MP_PUSH(&view->heats, (uint8_t)heat);
}

// The values after the amounts serve only for means, and may saturate.
static struct mp_error *add_values(struct mp_view *view, mp_context_id context, const uint64_t *values)
{
	for (size_t value = 0; value < view->kind->value_count; value++) {
		uint64_t *sum = &view->values[value].items[context];
		if (value < view->kind->amount_count && values[value] > UINT64_MAX - view->totals[value])
			return mp_fail_as(
				MP_OVER_LIMIT, MP_NOWHERE,
				"its %s add up to more than 64 bits hold; check the counts for damage, or scale them down",
				view->kind->values[value].name);
		*sum = mp_saturating_add(*sum, values[value]);
		view->totals[value] = mp_saturating_add(view->totals[value], values[value]);
	}
	return NULL;
}

struct mp_error *mp_view_add(struct mp_view *view, const struct mp_frame *frames, size_t depth, const uint64_t *values)
{
	MP_TRY(MP_RESERVE(&view->scratch, depth + 1));
	for (size_t level = 0; level < depth; level++) {
		struct mp_frame location = frames[level];
		location.is_inline = false;
		MP_TRY(mp_add_frame(&view->stacks, &location, &view->scratch.items[level]));
	}
	mp_context_id context;
	MP_TRY(mp_add_stack(&view->stacks, view->scratch.items, depth, &context));
	if (context == view->heats.count) {
		size_t first = view->inline_flags.count;
		MP_TRY(open_context(view, MP_NOT_COLD));
		for (size_t level = 0; level < depth; level++)
			view->inline_flags.items[first + level] = frames[level].is_inline;
	}
	return add_values(view, context, values);
}

struct mp_error *mp_view_add_copy(struct mp_view *view, struct mp_stack_copier *copier, mp_stack_id stack,
								  const uint64_t *values, enum mp_heat heat)
{
	mp_context_id context;
	MP_TRY(mp_copy_stack(copier, stack, &context));
	if (context == view->heats.count) {
		struct mp_stack source = mp_stack_of(copier->from, stack);
		size_t first = view->inline_flags.count;
		MP_TRY(open_context(view, heat));
		for (size_t level = 0; level < source.depth; level++)
			view->inline_flags.items[first + level] = mp_frame_of(copier->from, source.frames[level])->is_inline;
	} else if (mp_context_heat(view, context) != heat) {
		view->heats.items[context] = MP_NOT_COLD;
	}
	return add_values(view, context, values);
}

struct mp_error *mp_view_add_view(struct mp_view *sum, const struct mp_view *view, uint64_t weight,
								  mp_u32_vec *contexts)
{
	MP_AUTO(mp_stack_copier) copier = {.from = &view->stacks, .to = &sum->stacks, .drops_inline_flags = true};
	sum->kind = view->kind;
	sum->has_probes |= view->has_probes;
	sum->lacks_lifetimes |= view->lacks_lifetimes;
	if (!sum->event.kind)
		sum->event = view->event;
	for (size_t value = 0; value < view->kind->amount_count; value++)
		MP_TRY(mp_add_exactly(&(uint64_t){sum->totals[value]}, view->totals[value], weight));
	MP_TRY(mp_account_add(&sum->account, &view->account, weight));
	MP_TRY(MP_RESIZE(contexts, mp_context_count(view)));
	for (mp_context_id context = 0; context < mp_context_count(view); context++) {
		uint64_t values[MP_MAX_VALUES] = {0};
		for (size_t value = 0; value < view->kind->value_count; value++)
			values[value] = mp_saturating_multiply(mp_context_value(view, context, value), weight);
		size_t known_flags = sum->inline_flags.count;
		MP_TRY(mp_view_add_copy(sum, &copier, context, values, mp_context_heat(view, context)));
		// A view keeps its inline flags beside its stacks, where the copier does not see them.
		for (size_t level = 0; known_flags + level < sum->inline_flags.count; level++)
			sum->inline_flags.items[known_flags + level] = mp_context_is_inline(view, context, level);
		MP_TRY(mp_copy_stack(&copier, context, &contexts->items[context]));
	}
	return mp_names_add_all(&sum->names, &view->names);
}

struct mp_kind mp_kind_of_view(const struct mp_view *view)
{
	return (struct mp_kind){view->kind->content,
							{[MP_PROBES] = mp_context_count(view) ? mp_presence(view->has_probes) : MP_EITHER},
							view->event};
}

struct mp_error *mp_view_finish_unspelt(struct mp_view *view)
{
	MP_TRY(mp_rank_tallies(&view->account.entries));
	mp_labels_deinit(&view->functions);
	MP_TRY(MP_RESIZE(&view->frame_functions, view->stacks.frames.count));
	for (mp_frame_id frame = 0; frame < view->stacks.frames.count; frame++)
		MP_TRY(mp_labels_add_unspelt(&view->functions, &view->names, mp_frame_of(&view->stacks, frame)->function,
									 &view->frame_functions.items[frame]));
	mp_find_owners(&view->functions, view->libraries);
	if (view->kind->has_classes)
		mp_time_view(view);
	return view->kind->content == MP_HOLDS_RECORDING ? mp_settle_namesakes(&view->functions) : NULL;
}

struct mp_error *mp_view_finish(struct mp_view *view)
{
	MP_TRY(mp_view_finish_unspelt(view));
	return mp_spell_all_labels(&view->functions);
}

void mp_view_deinit(struct mp_view *view)
{
	mp_names_deinit(&view->names);
	mp_account_deinit(&view->account);
	mp_stacks_deinit(&view->stacks);
	MP_VEC_FREE(&view->inline_flags);
	for (size_t value = 0; value < MP_MAX_VALUES; value++)
		MP_VEC_FREE(&view->values[value]);
	MP_VEC_FREE(&view->heats);
	mp_labels_deinit(&view->functions);
	MP_VEC_FREE(&view->frame_functions);
	MP_VEC_FREE(&view->scratch);
	*view = (struct mp_view){0};
}

size_t mp_context_head(const struct mp_view *view, mp_context_id context)
{
	struct mp_stack stack = mp_context_stack(view, context);
	size_t head = 0;
	for (size_t level = 1; level < stack.depth && mp_frame_label(view, stack.frames[head])->owner; level++)
		if (mp_frame_label(view, stack.frames[level])->owner < mp_frame_label(view, stack.frames[head])->owner)
			head = level;
	return head;
}

uint32_t mp_find_value(const struct mp_view_kind *kind, struct mp_str name)
{
	for (uint32_t value = 0; value < kind->value_count; value++)
		if (mp_str_is(name, kind->values[value].name))
			return value;
	return MP_NO_ID;
}

uint32_t mp_frame_line(const struct mp_view *view, mp_frame_id frame)
{
	uint32_t start = mp_frame_label(view, frame)->line;
	// The sum wraps as the offset did, for a line above the function's first.
	return start && !view->has_probes ? start + mp_frame_of(&view->stacks, frame)->line_offset : 0;
}

struct mp_source_place mp_frame_place(const struct mp_view *view, mp_frame_id frame)
{
	const struct mp_frame *position = mp_frame_of(&view->stacks, frame);
	const struct mp_label *label = mp_frame_label(view, frame);
	bool has_line = !view->has_probes && !mp_frame_never_matches(view, position);
	if (!label->file.size || !label->line)
		return (struct mp_source_place){0};
	return (struct mp_source_place){label->file, has_line ? mp_frame_line(view, frame) : label->line,
									has_line && !view->kind->is_sampled ? position->column : 0, label->brief,
									label->line};
}

void mp_put_frame_position(struct mp_buffer *out, const struct mp_view *view, mp_frame_id frame)
{
	const struct mp_frame *position = mp_frame_of(&view->stacks, frame);
	struct mp_str file = mp_frame_label(view, frame)->file;
	uint32_t line = mp_frame_line(view, frame);
	if (view->has_probes) {
		mp_printf(out, "probe %u", position->line_offset);
	} else if (file.size && line) {
		mp_put_str(out, mp_base_name(file));
		mp_printf(out, ":%u", line);
	} else {
		mp_printf(out, "%+d", (int32_t)position->line_offset);
	}
	// A sampled frame has a discriminator in place of a column, which LLVM writes after a dot.
	if (position->column)
		mp_printf(out, "%c%u", view->kind->is_sampled ? '.' : ':', position->column);
}

void mp_json_frame(struct mp_json *json, const char *key, const struct mp_view *view, mp_context_id context,
				   size_t level)
{
	mp_frame_id id = mp_context_stack(view, context).frames[level];
	const struct mp_frame *frame = mp_frame_of(&view->stacks, id);
	const struct mp_label *label = mp_frame_label(view, id);
	uint32_t line = mp_frame_line(view, id);

	mp_json_begin_object(json, key);
	mp_json_str(json, "function", label->full);
	mp_json_id(json, "guid", label->guid);
	mp_json_u64(json, "line_offset", frame->line_offset);
	mp_json_u64(json, "column", frame->column);
	mp_json_bool(json, "inline", mp_context_is_inline(view, context, level));
	if (label->file.size)
		mp_json_str(json, "file", label->file);
	if (line)
		mp_json_u64(json, "line", line);
	mp_json_end_object(json);
}

void mp_json_stack(struct mp_json *json, const char *key, const struct mp_view *view, mp_context_id context)
{
	mp_json_begin_array(json, key);
	for (size_t level = 0; level < mp_context_stack(view, context).depth; level++)
		mp_json_frame(json, NULL, view, context, level);
	mp_json_end_array(json);
}

void mp_json_totals(struct mp_json *json, const struct mp_view *view)
{
	mp_json_u64(json, "contexts", mp_context_count(view));
	for (size_t value = 0; value < view->kind->amount_count; value++)
		mp_json_u64(json, view->kind->values[value].name, view->totals[value]);
}

void mp_table_frame(struct mp_table *table, const struct mp_view *view, mp_frame_id frame, enum mp_style style)
{
	mp_put_str(mp_table_span(table, style), mp_frame_label(view, frame)->brief);
	mp_put_text(mp_table_span(table, MP_DIM), "  ");
	mp_put_frame_position(&table->text, view, frame);
}

void mp_table_callers(struct mp_table *table, const struct mp_view *view, mp_context_id context, size_t level,
					  size_t most)
{
	struct mp_stack stack = mp_context_stack(view, context);
	if (!stack.depth)
		return;
	bool is_vendored = mp_frame_label(view, stack.frames[mp_context_head(view, context)])->owner == MP_VENDORED;
	for (size_t listed = 0; ++level < stack.depth && listed < most;) {
		enum mp_owner owner = mp_frame_label(view, stack.frames[level])->owner;
		if (most != SIZE_MAX && owner > (is_vendored ? MP_VENDORED : MP_OWN_CODE))
			continue;
		mp_table_skip(table, strlen(table->alignments) - 1);
		mp_table_text(table, MP_DIM, "  from ");
		mp_table_frame(table, view, stack.frames[level], MP_PLAIN);
		listed++;
	}
}
