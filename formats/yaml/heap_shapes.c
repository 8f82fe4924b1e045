// The keys of heap records, of the compact form's contexts, and of their frames in YAML.
#include "formats/yaml/shapes.h"
#include "model/limits.h"

struct frame {
	struct mp_frame frame;
	bool has_inline_flag;
};

static struct mp_error *read_frame_value(struct mp_yaml_reader *reader, unsigned key, void *target)
{
	enum { FUNCTION, LINE_OFFSET, COLUMN };
	struct frame *read = target;
	switch (key) {
	case FUNCTION:
		return mp_yaml_read_function(reader, &read->frame.function);
	case LINE_OFFSET:
		return mp_yaml_read_u32(reader, &read->frame.line_offset);
	case COLUMN:
		return mp_yaml_read_u32(reader, &read->frame.column);
	default:
		read->has_inline_flag = true;
		return mp_yaml_read_bool(reader, &read->frame.is_inline);
	}
}

static const struct mp_yaml_key frame_keys[] = {
	{"Function", MP_YAML_FUNCTION, "The function that makes the call: its mangled name, or its GUID."},
	{"LineOffset", MP_YAML_U32, "The line of the call, less the line of the function's name."},
	{"Column", MP_YAML_U32, "The column of the call, from 1."},
	{"IsInlineFrame", MP_YAML_BOOLEAN, "Whether the function is inlined into the next frame."},
	{0}};
static const struct mp_yaml_shape frame_shape = {"a frame", frame_keys, 4, read_frame_value};
static const struct mp_yaml_shape compact_frame_shape = {"a frame", frame_keys, 3, read_frame_value};

// The innermost frames that may be taken as inlined. clang inlines no more than these before it reads a profile.
enum { DEEPEST_GUESS = 16 };

struct stack {
	const struct mp_yaml_shape *shape;
	uint32_t lacks_flag; // a bit for each level
};

static struct mp_error *read_frame(struct mp_yaml_reader *reader, void *target)
{
	struct stack *stack = target;
	struct mp_yaml_builder *builder = reader->builder;
	size_t level = builder->site.frames.count;
	if (reader->event.kind == MP_YAML_SHORTCUT)
		return mp_yaml_read_shortcut(reader);
	if (level >= MP_MAX_STACK_DEPTH)
		return mp_error_locate(mp_check_stack_limits(level + 1, 0), mp_yaml_place(reader));
	struct mp_yaml_bookmark bookmark;
	mp_frame_id id;
	if (mp_yaml_recall(reader->events, &bookmark, &id))
		return MP_PUSH(&builder->site.frames, id);

	struct frame read = {0};
	reader->frames_read_singly++;
	MP_TRY(mp_yaml_read_mapping(reader, stack->shape, &read));
	MP_TRY(mp_add_frame(&builder->profile->stacks, &read.frame, &id));
	if (read.has_inline_flag)
		mp_yaml_note(reader->events, bookmark, id);
	else if (level < DEEPEST_GUESS)
		stack->lacks_flag |= 1U << level;
	return MP_PUSH(&builder->site.frames, id);
}

// A frame that does not say may be inlined, so the context is stored wherever clang could look for it. But no function
// is inlined into itself by then, and clang reads a chain only up to a function's first frame.
static struct mp_error *guess_inlining(struct mp_yaml_builder *builder, const struct stack *stack)
{
	struct mp_stacks *stacks = &builder->profile->stacks;
	mp_frame_id *frames = builder->site.frames.items;
	for (size_t level = 0, start = 0; level + 1 < MP_MIN(builder->site.frames.count, DEEPEST_GUESS); level++) {
		struct mp_frame frame = *mp_frame_of(stacks, frames[level]);
		bool may_be_inlined = stack->lacks_flag >> level & 1;
		for (size_t inner = start; may_be_inlined && inner <= level; inner++)
			may_be_inlined =
				mp_frame_of(stacks, frames[inner])->function != mp_frame_of(stacks, frames[level + 1])->function;
		frame.is_inline |= may_be_inlined;
		if (may_be_inlined)
			MP_TRY(mp_add_frame(stacks, &frame, &frames[level]));
		start = frame.is_inline ? start : level + 1;
	}
	return NULL;
}

static struct mp_error *read_frames(struct mp_yaml_reader *reader, const struct mp_yaml_shape *shape, uint64_t line)
{
	struct stack stack = {shape};
	MP_TRY(mp_yaml_read_list(reader, read_frame, &stack));
	if (reader->builder->site.frames.count)
		return stack.lacks_flag ? guess_inlining(reader->builder, &stack) : NULL;
	return mp_fail(MP_LINE(reader->builder->path, line),
				   "this site has no frames, so it can match nothing; list its frames, or remove it");
}

// A context of the compact form is the sum of its sites, and is split again where a file needs that.
static struct mp_error *read_metric(struct mp_yaml_reader *reader, unsigned metric, void *is_compact)
{
	struct mp_yaml_site *site = &reader->builder->site;
	bool is_wide = *(const bool *)is_compact && metric == MP_ALLOC_COUNT;
	site->schema |= MP_SCHEMA_OF(metric);
	return mp_yaml_read_number(reader, is_wide ? UINT64_MAX : mp_metric_limit(metric), &site->block.value[metric]);
}

static const struct mp_yaml_shape block_shape = {"a MemInfoBlock", NULL, 0, read_metric};

static struct mp_error *read_allocation_value(struct mp_yaml_reader *reader, unsigned key, void *is_compact)
{
	enum { CALLSTACK, MEM_INFO_BLOCK, CLASS };
	switch (key) {
	case CALLSTACK:
		return read_frames(reader, *(const bool *)is_compact ? &compact_frame_shape : &frame_shape, reader->key_line);
	case MEM_INFO_BLOCK:
		return reader->event.kind == MP_YAML_SHORTCUT ? mp_yaml_read_shortcut(reader)
													  : mp_yaml_read_mapping(reader, &block_shape, is_compact);
	case CLASS:
		return mp_yaml_read_class(reader, &reader->builder->site.class);
	default:
		return mp_yaml_read_string(reader, &(struct mp_str){0});
	}
}

#define ALLOCATION_KEYS(frame) \
	{"Callstack", MP_YAML_SHAPE, "The call that allocates, and then its callers.", &(frame), .is_list = true}, \
		{"MemInfoBlock", MP_YAML_SHAPE, "The counters. One that is left out is 0.", &block_shape}, \
		{"Class", MP_YAML_CLASS, "Stands for the counters, and outweighs them."}

static const struct mp_yaml_shape alloc_site_shape = {"an allocation site",
													  (const struct mp_yaml_key[]){ALLOCATION_KEYS(frame_shape), {0}},
													  1, read_allocation_value, .needs_optional_key = true};

static struct mp_error *read_alloc_site(struct mp_yaml_reader *reader, MP_UNUSED void *target)
{
	if (reader->event.kind == MP_YAML_SHORTCUT)
		return mp_yaml_read_shortcut(reader);
	mp_yaml_begin_site(reader->builder, reader->event.line);
	MP_TRY(mp_yaml_read_mapping(reader, &alloc_site_shape, &(bool){false}));
	return mp_yaml_end_alloc_site(reader->builder);
}

const struct mp_yaml_shape mp_yaml_context = {
	"a context",
	(const struct mp_yaml_key[]){
		ALLOCATION_KEYS(compact_frame_shape),
		{"Id", MP_YAML_TEXT, "As 'mpconv show' prints it. It follows from the frames, and is not read."},
		{0}},
	1, read_allocation_value, .needs_optional_key = true};

struct mp_error *mp_yaml_read_context(struct mp_yaml_reader *reader, MP_UNUSED void *unused)
{
	mp_yaml_begin_site(reader->builder, reader->event.line);
	MP_TRY(mp_yaml_read_mapping(reader, &mp_yaml_context, &(bool){true}));
	return mp_yaml_end_context(reader->builder);
}

static struct mp_error *read_threshold(struct mp_yaml_reader *reader, unsigned key, MP_UNUSED void *target)
{
	enum { COLD_SECONDS };
	struct mp_thresholds *thresholds = &reader->builder->thresholds;
	return key == COLD_SECONDS ? mp_yaml_read_u32(reader, &thresholds->cold_lifetime_seconds)
							   : mp_yaml_read_real(reader, &thresholds->cold_density);
}

const struct mp_yaml_shape mp_yaml_thresholds = {
	"Thresholds",
	(const struct mp_yaml_key[]){{"ColdSeconds", MP_YAML_U32, "As -memprof-ave-lifetime-cold-threshold."},
								 {"ColdDensity", MP_YAML_REAL, "As -memprof-lifetime-access-density-cold-threshold."},
								 {0}},
	0, read_threshold};

static struct mp_error *read_callee(struct mp_yaml_reader *reader, MP_UNUSED void *target)
{
	uint64_t guid = 0;
	MP_TRY(mp_yaml_read_function(reader, &guid));
	return MP_PUSH(&reader->builder->site.callees, guid);
}

static struct mp_error *read_call_site_value(struct mp_yaml_reader *reader, unsigned key, MP_UNUSED void *target)
{
	enum { FRAMES };
	return key == FRAMES ? read_frames(reader, &frame_shape, reader->key_line)
						 : mp_yaml_read_list(reader, read_callee, NULL);
}

// LLVM 20 writes only the frames.
static const struct mp_yaml_shape call_site_shape = {
	"a call site",
	(const struct mp_yaml_key[]){
		{"Frames", MP_YAML_SHAPE, "The call, and the calls that it is inlined through.", &frame_shape, .is_list = true},
		{"CalleeGuids", MP_YAML_FUNCTION, "What an indirect call leads to.", .is_list = true},
		{0}},
	1, read_call_site_value, .may_be_first_value = true};

static struct mp_error *read_call_site(struct mp_yaml_reader *reader, MP_UNUSED void *target)
{
	if (reader->event.kind == MP_YAML_SHORTCUT)
		return mp_yaml_read_shortcut(reader);
	mp_yaml_begin_site(reader->builder, reader->event.line);
	MP_TRY(reader->event.kind == MP_YAML_LIST ? read_frames(reader, &frame_shape, reader->event.line)
											  : mp_yaml_read_mapping(reader, &call_site_shape, NULL));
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

const struct mp_yaml_shape mp_yaml_record = {
	"a record",
	(const struct mp_yaml_key[]){
		{"GUID", MP_YAML_FUNCTION, "The function: its mangled name, or its GUID."},
		{"AllocSites", MP_YAML_SHAPE, "Its allocations, and those inlined into it.", &alloc_site_shape,
		 .is_list = true},
		{"CallSites", MP_YAML_SHAPE, "Its calls that lead to allocations.", &call_site_shape, .is_list = true},
		{0}},
	1, read_record_value};

struct mp_error *mp_yaml_read_record(struct mp_yaml_reader *reader, MP_UNUSED void *unused)
{
	MP_TRY(mp_yaml_read_mapping(reader, &mp_yaml_record, NULL));
	return mp_yaml_end_record(reader->builder);
}
