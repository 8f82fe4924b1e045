#include "formats/pprof/pprof.h"

#include "base/compress.h"
#include "base/escape.h"

// The field numbers of profile.proto, a message a line.
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION, PROFILE_STRING };
enum { PROFILE_DEFAULT_SAMPLE_TYPE = 14 };
enum { VALUE_TYPE_NAME = 1, VALUE_TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_FILES, MAPPING_HAS_LINES, MAPPING_HAS_INLINE_FRAMES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER, LINE_COLUMN };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYMBOL, FUNCTION_FILE, FUNCTION_START_LINE };

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2, ONLY_MAPPING = 1, GZIP_LEVEL = 3 };

struct writer {
	const struct mp_view *view;
	struct mp_strings strings;
	struct mp_stacks locations; // each the frames of one inline chain
	// The messages under construction, from the outermost in.
	struct mp_buffer profile, item, part;
	struct mp_buffer text;
};

static void writer_deinit(struct writer *writer)
{
	mp_strings_deinit(&writer->strings);
	mp_stacks_deinit(&writer->locations);
	mp_buffer_deinit(&writer->profile);
	mp_buffer_deinit(&writer->item);
	mp_buffer_deinit(&writer->part);
	mp_buffer_deinit(&writer->text);
}

static void put_number(struct mp_buffer *message, unsigned field, uint64_t number)
{
	if (!number)
		return;
	mp_put_uleb128(message, field << 3 | WIRE_NUMBER);
	mp_put_uleb128(message, number);
}

static void put_bytes(struct mp_buffer *message, unsigned field, struct mp_str bytes)
{
	mp_put_uleb128(message, field << 3 | WIRE_BYTES);
	mp_put_uleb128(message, bytes.size);
	mp_put_str(message, bytes);
}

// Moves a finished message or packed list, and any failure, into its parent.
static void nest(struct mp_buffer *parent, unsigned field, struct mp_buffer *child)
{
	put_bytes(parent, field, mp_buffer_str(child));
	if (child->failure)
		parent->failure = child->failure;
	child->size = 0;
}

// pprof prints names as they are, and protocol buffers demand UTF-8.
static struct mp_error *put_string(struct writer *writer, struct mp_buffer *message, unsigned field, struct mp_str text)
{
	mp_string_id id;
	writer->text.size = 0;
	mp_put_printable(&writer->text, text);
	MP_TRY(mp_buffer_error(&writer->text));
	MP_TRY(mp_strings_add(&writer->strings, mp_buffer_str(&writer->text), &id));
	put_number(message, field, id);
	return NULL;
}

static struct mp_error *put_sample_types(struct writer *writer, size_t default_value)
{
	const struct mp_view_kind *kind = writer->view->kind;
	for (size_t value = 0; value < kind->amount_count; value++) {
		const char *unit = kind->values[value].unit == MP_UNIT_BYTES ? "bytes" : "count";
		MP_TRY(put_string(writer, &writer->item, VALUE_TYPE_NAME, mp_str(kind->values[value].name)));
		MP_TRY(put_string(writer, &writer->item, VALUE_TYPE_UNIT, mp_str(unit)));
		nest(&writer->profile, PROFILE_SAMPLE_TYPE, &writer->item);
	}
	return put_string(writer, &writer->profile, PROFILE_DEFAULT_SAMPLE_TYPE, mp_str(kind->values[default_value].name));
}

static struct mp_error *put_sample_locations(struct writer *writer, mp_context_id context)
{
	struct mp_stack stack = mp_context_stack(writer->view, context);
	for (size_t first = 0, level = 0; level < stack.depth; level++) {
		if (level + 1 < stack.depth && mp_context_is_inline(writer->view, context, level))
			continue;
		mp_stack_id location;
		MP_TRY(mp_add_stack(&writer->locations, stack.frames + first, level + 1 - first, &location));
		mp_put_uleb128(&writer->part, location + 1);
		first = level + 1;
	}
	nest(&writer->item, SAMPLE_LOCATIONS, &writer->part);
	return NULL;
}

static struct mp_error *put_sample(struct writer *writer, mp_context_id context)
{
	const struct mp_view *view = writer->view;
	MP_TRY(put_sample_locations(writer, context));
	for (size_t value = 0; value < view->kind->amount_count; value++)
		mp_put_uleb128(&writer->part, mp_context_value(view, context, value));
	nest(&writer->item, SAMPLE_VALUES, &writer->part);
	if (view->kind->has_classes) {
		MP_TRY(put_string(writer, &writer->part, LABEL_KEY, mp_str("class")));
		MP_TRY(put_string(writer, &writer->part, LABEL_TEXT, mp_str(mp_heat_name(mp_context_heat(view, context)))));
		nest(&writer->item, SAMPLE_LABEL, &writer->part);
	}
	nest(&writer->profile, PROFILE_SAMPLE, &writer->item);
	return NULL;
}

// It tells pprof that there is nothing left to symbolize.
static void put_mapping(struct writer *writer)
{
	put_number(&writer->item, MAPPING_ID, ONLY_MAPPING);
	for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
		put_number(&writer->item, field, true);
	nest(&writer->profile, PROFILE_MAPPING, &writer->item);
}

static void put_location(struct writer *writer, mp_stack_id location)
{
	const struct mp_view *view = writer->view;
	struct mp_stack chain = mp_stack_of(&writer->locations, location);
	put_number(&writer->item, LOCATION_ID, location + 1);
	put_number(&writer->item, LOCATION_MAPPING, ONLY_MAPPING);
	for (size_t level = 0; level < chain.depth; level++) {
		mp_frame_id id = chain.frames[level];
		const struct mp_frame *frame = mp_frame_of(&view->stacks, id);
		// With no start line, the offset at least keeps the lines of a function apart.
		bool has_line = mp_frame_label(view, id)->line && !view->has_probes;
		put_number(&writer->part, LINE_FUNCTION, view->frame_functions.items[id] + 1);
		put_number(&writer->part, LINE_NUMBER, has_line ? mp_frame_line(view, id) : frame->line_offset);
		put_number(&writer->part, LINE_COLUMN, view->kind->is_sampled ? 0 : frame->column);
		nest(&writer->item, LOCATION_LINE, &writer->part);
	}
	nest(&writer->profile, PROFILE_LOCATION, &writer->item);
}

static struct mp_error *put_function(struct writer *writer, size_t number)
{
	const struct mp_label *label = &writer->view->functions.list.items[number];
	put_number(&writer->item, FUNCTION_ID, number + 1);
	MP_TRY(put_string(writer, &writer->item, FUNCTION_NAME, label->brief));
	MP_TRY(put_string(writer, &writer->item, FUNCTION_SYMBOL, label->symbol));
	MP_TRY(put_string(writer, &writer->item, FUNCTION_FILE, label->file));
	put_number(&writer->item, FUNCTION_START_LINE, label->line);
	nest(&writer->profile, PROFILE_FUNCTION, &writer->item);
	return NULL;
}

struct mp_error *mp_pprof_write(struct mp_buffer *out, const struct mp_view *view, size_t value)
{
	// pprof's numbers have a sign, and it adds them all up.
	for (size_t amount = 0; amount < view->kind->amount_count; amount++)
		if (view->totals[amount] > INT64_MAX)
			return mp_fail_as(
				MP_OVER_LIMIT, MP_NOWHERE,
				"the %s add up to more than the 63 bits that pprof holds; use smaller weights, or scale the "
				"profile down",
				view->kind->values[amount].name);
	MP_AUTO(writer) writer = {view};
	MP_TRY(put_sample_types(&writer, value));
	for (mp_context_id context = 0; context < mp_context_count(view); context++)
		MP_TRY(put_sample(&writer, context));
	put_mapping(&writer);
	for (mp_stack_id location = 0; location < mp_stack_count(&writer.locations); location++)
		put_location(&writer, location);
	for (size_t number = 0; number < view->functions.list.count; number++)
		MP_TRY(put_function(&writer, number));
	for (mp_string_id id = 0; id <= writer.strings.list.count; id++)
		put_bytes(&writer.profile, PROFILE_STRING, mp_strings_get(&writer.strings, id));
	MP_TRY(mp_buffer_error(&writer.profile));
	return mp_deflate(out, MP_GZIP, GZIP_LEVEL, mp_buffer_str(&writer.profile));
}
