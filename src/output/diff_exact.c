// The differences of `diff --exact`, as text and as JSON.
#include "base/escape.h"
#include "base/json.h"
#include "base/table.h"
#include "base/units.h"
#include "output/diff.h"

#include <inttypes.h>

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
	bool is_block = difference->fact[mp_difference_side(difference)]->block != MP_NO_ID;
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
	const struct mp_fact *fact = difference->fact[mp_difference_side(difference)];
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
	for (size_t level = 0; level < mp_difference_stack(diff, difference).depth; level++) {
		const struct mp_frame *frame = mp_difference_frame(diff, difference, level);
		MP_TRY(label_of(diff, frame->function, &label));
		mp_put_text(out, level ? "    from " : "    at ");
		mp_put_printable(out, label.brief);
		mp_printf(out, " %+d:%u%s\n", (int32_t)frame->line_offset, frame->column, frame->is_inline ? " (inlined)" : "");
	}
	return NULL;
}

static struct mp_error *label_all(struct mp_exact_diff *diff)
{
	struct mp_label label;
	MP_EACH(difference, &diff->differences) {
		uint64_t function = difference->fact[mp_difference_side(difference)]->function;
		if (function)
			MP_TRY(label_of(diff, function, &label));
		for (size_t level = 0; level < mp_difference_stack(diff, difference).depth; level++)
			MP_TRY(label_of(diff, mp_difference_frame(diff, difference, level)->function, &label));
	}
	return mp_tell_labels_apart(&diff->labels);
}

struct mp_error *mp_put_exact_text(struct mp_buffer *out, struct mp_exact_diff *diff, bool has_color)
{
	MP_TRY(label_all(diff));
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
	const struct mp_fact *fact = difference->fact[mp_difference_side(difference)];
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
	for (size_t level = 0; level < mp_difference_stack(diff, difference).depth; level++) {
		const struct mp_frame *frame = mp_difference_frame(diff, difference, level);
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
