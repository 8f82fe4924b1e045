// Prints address counters as llvm-profgen does.
#include "formats/unsymbolized/unsymbolized.h"

#include "model/sample/context_text.h"
#include "model/sample/order.h"

// A heading is never built whole to be sorted: its frames are spelt once each, and compared piece by piece.
struct headings {
	const struct mp_stacks *contexts;
	struct mp_buffer text;
	mp_u64_vec starts; // in `text`: two for each frame, as a caller and as the last, and then the end
};

static void headings_deinit(struct headings *headings)
{
	mp_buffer_deinit(&headings->text);
	MP_VEC_FREE(&headings->starts);
}

static struct mp_error *spell_frames(struct headings *headings, const struct mp_counters *counters, uint64_t base)
{
	struct mp_buffer *text = &headings->text;
	MP_EACH(frame, &counters->contexts.frames) {
		for (int is_last = 0; is_last < 2; is_last++) {
			MP_TRY(MP_PUSH(&headings->starts, text->size));
			if (counters->kind == MP_LINE_CONTEXTS) {
				mp_put_context_frame(text, &counters->names, frame, is_last);
				continue;
			}
			mp_put_text(text, "0x");
			mp_put_hex(text, mp_call_address(frame) - base);
			mp_put_text(text, is_last ? "" : MP_FRAME_SEPARATOR);
		}
	}
	MP_TRY(MP_PUSH(&headings->starts, text->size));
	return mp_buffer_error(text);
}

// `position` counts from the outermost frame.
static size_t piece_number(struct mp_stack stack, size_t position)
{
	size_t level = stack.depth - 1 - position;
	return 2 * (size_t)stack.frames[level] + !level;
}

static struct mp_str piece_text(const struct headings *headings, size_t number)
{
	const uint64_t *start = &headings->starts.items[number];
	return (struct mp_str){headings->text.data + start[0], start[1] - start[0]};
}

static int compare_headings(const void *first, const void *second, void *context)
{
	const struct headings *headings = context;
	struct mp_stack a = mp_stack_of(headings->contexts, *(const mp_stack_id *)first);
	struct mp_stack b = mp_stack_of(headings->contexts, *(const mp_stack_id *)second);
	for (size_t position = 0; position < a.depth && position < b.depth; position++) {
		size_t in_a = piece_number(a, position), in_b = piece_number(b, position);
		if (in_a != in_b)
			return mp_str_compare(piece_text(headings, in_a), piece_text(headings, in_b));
	}
	return MP_ORDER(a.depth, b.depth);
}

static void put_counts(struct mp_buffer *out, const char *indent, struct mp_counts counts, const char *separator,
					   uint64_t base)
{
	mp_put_text(out, indent);
	mp_put_decimal(out, counts.count);
	mp_put_char(out, '\n');
	MP_EACH(count, &counts) {
		mp_put_text(out, indent);
		mp_put_hex(out, count->from - base);
		mp_put_text(out, separator);
		mp_put_hex(out, count->to - base);
		mp_put_char(out, ':');
		mp_put_decimal(out, count->count);
		mp_put_char(out, '\n');
	}
}

// A context that starts with "0x" is taken for one of addresses.
static struct mp_error *check_names(const struct mp_counters *counters, struct mp_stack context)
{
	for (size_t level = 0; level < context.depth; level++) {
		struct mp_str name =
			mp_sample_name(&counters->names, mp_frame_of(&counters->contexts, context.frames[level])->function);
		if (!name.size)
			continue;
		if (!mp_name_fits_text(name) || !(level ? mp_name_fits_caller(name) : mp_name_fits_leaf(name)) ||
			(level + 1 == context.depth && mp_str_starts(name, "0x")))
			return mp_fail(MP_NOWHERE,
						   "address counters cannot hold the name '%.*s', since it would read back as something else; "
						   "make the sample profile from the recording in one step",
						   MP_SHOW(name));
	}
	return NULL;
}

struct mp_error *mp_unsymbolized_write(const struct mp_counters *counters, uint64_t base, struct mp_buffer *out)
{
	MP_AUTO(headings) headings = {.contexts = &counters->contexts};
	MP_AUTO_FREE mp_u32_vec order = {0};
	MP_TRY(spell_frames(&headings, counters, base));
	bool checks_names = counters->kind == MP_LINE_CONTEXTS && !mp_names_fit_anywhere(&counters->names);
	for (mp_stack_id context = 0; context < mp_stack_count(&counters->contexts); context++) {
		MP_TRY(MP_PUSH(&order, context));
		if (checks_names)
			MP_TRY(check_names(counters, mp_stack_of(&counters->contexts, context)));
	}
	MP_SORT_WITH(&order, compare_headings, &headings);

	if (counters->kind == MP_ADDRESS_SAMPLES && counters->branches.list.count)
		mp_put_text(out, MP_ADDRESS_SAMPLES_MARK "\n");
	bool has_contexts = mp_kind_has_contexts(counters->kind);
	MP_EACH(context, &order) {
		if (has_contexts) {
			struct mp_stack stack = mp_stack_of(&counters->contexts, *context);
			mp_put_char(out, '[');
			for (size_t position = 0; position < stack.depth; position++)
				mp_put_str(out, piece_text(&headings, piece_number(stack, position)));
			mp_put_text(out, "]\n");
		}
		put_counts(out, has_contexts ? "  " : "", mp_counts_of(&counters->ranges, *context), "-", base);
		put_counts(out, has_contexts ? "  " : "", mp_counts_of(&counters->branches, *context), "->", base);
	}
	return mp_buffer_error(out);
}
