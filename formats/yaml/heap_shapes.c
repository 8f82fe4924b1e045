// The keys of heap records, their sites and their frames in YAML.
#include "formats/yaml/shapes.h"
#include "model/limits.h"

static struct mp_error *read_frame_value(struct mp_yaml_reader *reader, unsigned key, void *target)
{
	enum { FUNCTION, LINE_OFFSET, COLUMN };
	struct mp_frame *frame = target;
	switch (key) {
	case FUNCTION:
		return mp_yaml_read_function(reader, &frame->function);
	case LINE_OFFSET:
		return mp_yaml_read_u32(reader, &frame->line_offset);
	case COLUMN:
		return mp_yaml_read_u32(reader, &frame->column);
	default:
		return mp_yaml_read_bool(reader, &frame->is_inline);
	}
}

static struct mp_error *read_frame(struct mp_yaml_reader *reader, MP_UNUSED void *target)
{
	static const char *const keys[] = {"Function", "LineOffset", "Column", "IsInlineFrame", NULL};
	static const struct mp_yaml_shape shape = {"a frame", keys, 4, read_frame_value};
	size_t depth = reader->builder->site.frames.count + 1;
	if (depth > MP_MAX_STACK_DEPTH)
		return mp_error_locate(mp_check_stack_limits(depth, 0), mp_yaml_place(reader));
	struct mp_frame frame = {0};
	MP_TRY(mp_yaml_read_mapping(reader, &shape, &frame));
	return mp_yaml_add_frame(reader->builder, &frame);
}

static struct mp_error *read_frames(struct mp_yaml_reader *reader, uint64_t line)
{
	MP_TRY(mp_yaml_read_list(reader, read_frame, NULL));
	if (reader->builder->site.frames.count)
		return NULL;
	return mp_fail(MP_LINE(reader->builder->path, line),
				   "this site has no frames, so it can match nothing; list its frames, or remove it");
}

static struct mp_error *read_metric(struct mp_yaml_reader *reader, unsigned metric, MP_UNUSED void *target)
{
	struct mp_yaml_site *site = &reader->builder->site;
	site->schema |= MP_SCHEMA_OF(metric);
	return mp_yaml_read_number(reader, mp_metric_limit(metric), &site->block.value[metric]);
}

static struct mp_error *read_alloc_site_value(struct mp_yaml_reader *reader, unsigned key, MP_UNUSED void *target)
{
	enum { CALLSTACK };
	if (key == CALLSTACK)
		return read_frames(reader, reader->key_line);
	const char *names[MP_METRIC_COUNT + 1] = {0};
	for (size_t metric = 0; metric < MP_METRIC_COUNT; metric++)
		names[metric] = mp_metrics[metric].name;
	return mp_yaml_read_mapping(reader, &(struct mp_yaml_shape){"a MemInfoBlock", names, 0, read_metric}, NULL);
}

static struct mp_error *read_alloc_site(struct mp_yaml_reader *reader, MP_UNUSED void *target)
{
	static const char *const keys[] = {"Callstack", "MemInfoBlock", NULL};
	static const struct mp_yaml_shape shape = {"an allocation site", keys, 2, read_alloc_site_value};
	mp_yaml_begin_site(reader->builder, reader->event.line);
	MP_TRY(mp_yaml_read_mapping(reader, &shape, NULL));
	return mp_yaml_end_alloc_site(reader->builder);
}

static struct mp_error *read_callee(struct mp_yaml_reader *reader, MP_UNUSED void *target)
{
	uint64_t guid = 0;
	MP_TRY(mp_yaml_read_function(reader, &guid));
	return MP_PUSH(&reader->builder->site.callees, guid);
}

static struct mp_error *read_call_site_value(struct mp_yaml_reader *reader, unsigned key, MP_UNUSED void *target)
{
	enum { FRAMES };
	return key == FRAMES ? read_frames(reader, reader->key_line) : mp_yaml_read_list(reader, read_callee, NULL);
}

static struct mp_error *read_call_site(struct mp_yaml_reader *reader, MP_UNUSED void *target)
{
	static const char *const keys[] = {"Frames", "CalleeGuids", NULL};
	static const struct mp_yaml_shape shape = {"a call site", keys, 1, read_call_site_value};
	bool is_from_llvm_20 = reader->event.kind == MP_YAML_LIST; // which writes only the frames
	mp_yaml_begin_site(reader->builder, reader->event.line);
	MP_TRY(is_from_llvm_20 ? read_frames(reader, reader->event.line) : mp_yaml_read_mapping(reader, &shape, NULL));
	return mp_yaml_end_call_site(reader->builder);
}

static struct mp_error *read_record_value(struct mp_yaml_reader *reader, unsigned key, MP_UNUSED void *target)
{
	enum { GUID, ALLOC_SITES };
	if (key != GUID)
		return mp_yaml_read_list(reader, key == ALLOC_SITES ? read_alloc_site : read_call_site, NULL);
	reader->builder->record.read_at = reader->key_line;
	return mp_yaml_read_function(reader, &reader->builder->record.function);
}

static struct mp_error *read_record(struct mp_yaml_reader *reader, MP_UNUSED void *target)
{
	static const char *const keys[] = {"GUID", "AllocSites", "CallSites", NULL};
	static const struct mp_yaml_shape shape = {"a record", keys, 1, read_record_value};
	MP_TRY(mp_yaml_read_mapping(reader, &shape, NULL));
	return mp_yaml_end_record(reader->builder);
}

struct mp_error *mp_yaml_read_records(struct mp_yaml_reader *reader)
{
	return mp_yaml_read_list(reader, read_record, NULL);
}
