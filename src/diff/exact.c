#include "diff/exact.h"

#include "base/escape.h"
#include "base/json.h"
#include "base/table.h"
#include "base/units.h"

#include <inttypes.h>

typedef MP_VEC(const struct mp_fact *) fact_list;

// Both lists are sorted, so one pass leaves the facts that have no equal.
static struct mp_error *drop_equal_facts(const struct mp_facts facts[MP_SIDES], fact_list *only_before,
										 fact_list *only_after)
{
	size_t i = 0, j = 0;
	while (i < facts[MP_BEFORE].list.count && j < facts[MP_AFTER].list.count) {
		const struct mp_fact *a = &facts[MP_BEFORE].list.items[i], *b = &facts[MP_AFTER].list.items[j];
		int order = a->subject != b->subject ? MP_ORDER(a->subject, b->subject) : MP_ORDER(a->value, b->value);
		if (order)
			MP_TRY(order < 0 ? MP_PUSH(only_before, a) : MP_PUSH(only_after, b));
		i += order <= 0;
		j += order >= 0;
	}
	for (; i < facts[MP_BEFORE].list.count; i++)
		MP_TRY(MP_PUSH(only_before, &facts[MP_BEFORE].list.items[i]));
	for (; j < facts[MP_AFTER].list.count; j++)
		MP_TRY(MP_PUSH(only_after, &facts[MP_AFTER].list.items[j]));
	return NULL;
}

static enum mp_side side_of(const struct mp_difference *difference)
{
	return difference->fact[MP_BEFORE] ? MP_BEFORE : MP_AFTER;
}

static struct mp_stack stack_of(const struct mp_exact_diff *diff, const struct mp_difference *difference)
{
	enum mp_side side = side_of(difference);
	mp_stack_id stack = difference->fact[side]->stack;
	return stack == MP_NO_ID ? (struct mp_stack){0} : mp_stack_of(diff->facts[side].stacks, stack);
}

static const struct mp_frame *frame_of(const struct mp_exact_diff *diff, const struct mp_difference *difference,
									   size_t level)
{
	return mp_frame_of(diff->facts[side_of(difference)].stacks, stack_of(diff, difference).frames[level]);
}

static int by_what_and_place(const void *untyped_a, const void *untyped_b, void *context)
{
	const struct mp_exact_diff *diff = context;
	const struct mp_difference *a = untyped_a, *b = untyped_b;
	const struct mp_fact *x = a->fact[side_of(a)], *y = b->fact[side_of(b)];
	int order = strcmp(x->what, y->what);
	if (!order)
		order = mp_compare_stacks(diff->facts[side_of(a)].stacks, stack_of(diff, a), diff->facts[side_of(b)].stacks,
								  stack_of(diff, b));
	if (!order)
		order = MP_ORDER(x->function, y->function);
	if (!order)
		order = mp_str_compare(x->name, y->name);
	return order ? order : MP_ORDER(x->value, y->value);
}

struct mp_error *mp_diff_exactly(struct mp_exact_diff *diff, const struct mp_profile *before,
								 const struct mp_profile *after)
{
	if (before->kind != after->kind)
		return mp_fail(MP_NOWHERE,
					   "a heap profile cannot be compared with a sample profile; give profiles of one kind");
	diff->schema = before->heap.schema & after->heap.schema;
	MP_TRY(mp_list_facts(&diff->facts[MP_BEFORE], before, diff->schema));
	MP_TRY(mp_list_facts(&diff->facts[MP_AFTER], after, diff->schema));
	MP_AUTO_FREE fact_list gone = {0};
	MP_AUTO_FREE fact_list come = {0};
	MP_TRY(drop_equal_facts(diff->facts, &gone, &come));

	for (size_t i = 0, j = 0; i < gone.count || j < come.count;) {
		int order = i == gone.count   ? 1
					: j == come.count ? -1
									  : MP_ORDER(gone.items[i]->subject, come.items[j]->subject);
		struct mp_difference difference = {0};
		if (order <= 0)
			difference.fact[MP_BEFORE] = gone.items[i++];
		if (order >= 0)
			difference.fact[MP_AFTER] = come.items[j++];
		MP_TRY(MP_PUSH(&diff->differences, difference));
	}
	MP_SORT_WITH(&diff->differences, by_what_and_place, diff);
	return NULL;
}

void mp_exact_diff_deinit(struct mp_exact_diff *diff)
{
	MP_EACH_SIDE(side)
		mp_facts_deinit(&diff->facts[side]);
	MP_VEC_FREE(&diff->differences);
	mp_labels_deinit(&diff->labels);
}

// From whichever side knows the name.
static struct mp_error *label_of(struct mp_exact_diff *diff, uint64_t guid, struct mp_label *label)
{
	const struct mp_names *names = &diff->facts[MP_AFTER].profile->names;
	if (!mp_names_find(names, guid))
		names = &diff->facts[MP_BEFORE].profile->names;
	uint32_t number;
	MP_TRY(mp_labels_add(&diff->labels, names, guid, &number));
	*label = diff->labels.list.items[number];
	return NULL;
}

static const char *kind_of(const struct mp_difference *difference)
{
	if (difference->fact[MP_BEFORE] && difference->fact[MP_AFTER])
		return "changed";
	return difference->fact[MP_BEFORE] ? "removed" : "added";
}

struct field {
	const char *name;
	uint64_t value[MP_SIDES];
};

// Those that differ; a side that lacks the fact has 0. Returns their count.
static size_t list_fields(const struct mp_exact_diff *diff, const struct mp_difference *difference,
						  struct field fields[MP_METRIC_COUNT])
{
	bool is_block = difference->fact[side_of(difference)]->block != MP_NO_ID;
	size_t count = 0;
	MP_EACH_METRIC(metric, is_block ? diff->schema : MP_SCHEMA_OF(0)) {
		struct field field = {is_block ? mp_metrics[metric].name : "value"};
		MP_EACH_SIDE(side) {
			const struct mp_fact *fact = difference->fact[side];
			if (fact)
				field.value[side] =
					is_block ? mp_heap_metric(&diff->facts[side].profile->heap, fact->block, metric) : fact->value;
		}
		if (field.value[MP_BEFORE] != field.value[MP_AFTER])
			fields[count++] = field;
	}
	return count;
}

static struct mp_error *put_difference(struct mp_buffer *out, struct mp_exact_diff *diff,
									   const struct mp_difference *difference, bool has_color)
{
	const struct mp_fact *fact = difference->fact[side_of(difference)];
	struct mp_label label;
	enum mp_style style = !difference->fact[MP_BEFORE] ? MP_GREEN : !difference->fact[MP_AFTER] ? MP_RED : MP_YELLOW;
	mp_put_styled(out, has_color, style, mp_str(kind_of(difference)));
	mp_printf(out, " %s%s", fact->what, fact->function || fact->name.size ? " " : "");
	if (fact->function) {
		MP_TRY(label_of(diff, fact->function, &label));
		mp_put_styled(out, has_color, MP_BOLD, label.brief);
	} else {
		mp_put_styled(out, has_color, MP_BOLD, fact->name);
	}
	mp_put_char(out, '\n');

	struct field fields[MP_METRIC_COUNT];
	size_t count = list_fields(diff, difference, fields);
	bool only_exists =
		count == 1 && fact->block == MP_NO_ID && fields[0].value[MP_BEFORE] + fields[0].value[MP_AFTER] == 1;
	for (size_t i = 0; i < count && !only_exists; i++)
		mp_printf(out, "    %s: %" PRIu64 " -> %" PRIu64 "\n", fields[i].name, fields[i].value[MP_BEFORE],
				  fields[i].value[MP_AFTER]);
	for (size_t level = 0; level < stack_of(diff, difference).depth; level++) {
		const struct mp_frame *frame = frame_of(diff, difference, level);
		MP_TRY(label_of(diff, frame->function, &label));
		mp_put_text(out, level ? "    from " : "    at ");
		mp_put_printable(out, label.brief);
		mp_printf(out, " %+d:%u%s\n", (int32_t)frame->line_offset, frame->column, frame->is_inline ? " (inlined)" : "");
	}
	return NULL;
}

struct mp_error *mp_put_exact_text(struct mp_buffer *out, struct mp_exact_diff *diff, bool has_color)
{
	size_t count = diff->differences.count;
	MP_EACH(difference, &diff->differences)
		MP_TRY(put_difference(out, diff, difference, has_color));
	if (count)
		mp_printf(out, "\n%s difference%s.\n", mp_amount(MP_UNIT_COUNT, count).text, mp_plural(count));
	else
		mp_put_text(out, "The contents are the same.\n");
	return mp_buffer_error(out);
}

static struct mp_error *put_json_function(struct mp_json *json, struct mp_exact_diff *diff, uint64_t guid)
{
	struct mp_label label;
	MP_TRY(label_of(diff, guid, &label));
	mp_json_str(json, "function", label.full);
	mp_json_id(json, "guid", guid);
	return NULL;
}

static struct mp_error *put_json_difference(struct mp_json *json, struct mp_exact_diff *diff,
											const struct mp_difference *difference)
{
	const struct mp_fact *fact = difference->fact[side_of(difference)];
	mp_json_text(json, "kind", kind_of(difference));
	mp_json_text(json, "what", fact->what);
	if (fact->function)
		MP_TRY(put_json_function(json, diff, fact->function));
	if (fact->name.size)
		mp_json_str(json, "name", fact->name);

	struct field fields[MP_METRIC_COUNT];
	size_t count = list_fields(diff, difference, fields);
	MP_EACH_SIDE(side) {
		if (!difference->fact[side])
			continue;
		mp_json_begin_object(json, side == MP_BEFORE ? "before" : "after");
		for (size_t i = 0; i < count; i++)
			mp_json_u64(json, fields[i].name, fields[i].value[side]);
		mp_json_end_object(json);
	}

	mp_json_begin_array(json, "stack");
	for (size_t level = 0; level < stack_of(diff, difference).depth; level++) {
		const struct mp_frame *frame = frame_of(diff, difference, level);
		mp_json_begin_object(json, NULL);
		MP_TRY(put_json_function(json, diff, frame->function));
		mp_json_u64(json, "line_offset", frame->line_offset);
		mp_json_u64(json, "column", frame->column);
		mp_json_bool(json, "inline", frame->is_inline);
		mp_json_end_object(json);
	}
	mp_json_end_array(json);
	return NULL;
}

struct mp_error *mp_put_exact_json(struct mp_buffer *out, struct mp_exact_diff *diff)
{
	struct mp_json json = {.out = out, .indented_levels = 2};
	mp_json_begin_object(&json, NULL);
	mp_json_bool(&json, "same", !diff->differences.count);
	mp_json_begin_array(&json, "differences");
	MP_EACH(difference, &diff->differences) {
		mp_json_begin_object(&json, NULL);
		MP_TRY(put_json_difference(&json, diff, difference));
		mp_json_end_object(&json);
	}
	mp_json_end_array(&json);
	mp_json_end_object(&json);
	return mp_buffer_error(out);
}
