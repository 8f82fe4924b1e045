// The events of a perf.data file: their layouts and their names.
#include "formats/perf/data.h"

#include <inttypes.h>
#include <stdio.h>

// Offsets in a perf_event_attr.
enum {
	ATTR_TYPE = 0,
	ATTR_CONFIG = 8,
	ATTR_PERIOD = 16,
	ATTR_FIELDS = 24,
	ATTR_READ_FORMAT = 32,
	ATTR_FLAGS = 40,
	ATTR_BRANCHES = 72
};
enum {
	FLAG_INHERITED = 1 << 1,
	FLAG_NO_USER = 1 << 4,
	FLAG_NO_KERNEL = 1 << 5,
	FLAG_FREQUENCY = 1 << 10,
	FLAG_TRAILERS = 1 << 18,
	FLAG_NO_USER_CALLCHAIN = 1 << 22
};
enum {
	BRANCH_ANY = 1 << 3,
	BRANCH_CALL_STACK = 1 << 11,
	BRANCH_HARDWARE_INDEX = 1 << 17,
	// Calls, returns, indirect calls, conditional branches, indirect jumps and direct calls.
	BRANCH_SINGLE_KINDS = 1 << 4 | 1 << 5 | 1 << 6 | 1 << 10 | 1 << 12 | 1 << 13,
};

// For files that do not name their events.
static const struct {
	uint32_t type, config;
	const char *name;
} common_events[] = {
	{0, 0, "cycles"},    {0, 1, "instructions"}, {0, 3, "cache-misses"}, {0, 4, "branches"}, {0, 5, "branch-misses"},
	{1, 0, "cpu-clock"}, {1, 1, "task-clock"},   {1, 2, "page-faults"},  {1, 9, "dummy"},
};

// The structure grows with the kernel, and a field that a file lacks is 0.
static uint64_t attribute_field(struct mp_str attribute, size_t offset, size_t width)
{
	return offset + width <= attribute.size ? mp_load(attribute.data + offset, width) : 0;
}

static void name_by_number(struct mp_perf_event *event)
{
	uint64_t type = event->type, config = event->config;
	snprintf(event->name, sizeof(event->name), "type%" PRIu64 "/0x%" PRIx64, type, config);
	for (size_t i = 0; i < MP_COUNT(common_events); i++)
		if (common_events[i].type == type && common_events[i].config == (uint32_t)config)
			snprintf(event->name, sizeof(event->name), "%s", common_events[i].name);
}

struct mp_error *mp_perf_add_event(struct mp_perf_data *data, struct mp_str attribute, struct mp_str ids)
{
	uint64_t flags = attribute_field(attribute, ATTR_FLAGS, 8), branches = attribute_field(attribute, ATTR_BRANCHES, 8);
	struct mp_event_layout layout = {
		.fields = attribute_field(attribute, ATTR_FIELDS, 8),
		.read_format = attribute_field(attribute, ATTR_READ_FORMAT, 8),
		.period = flags & FLAG_FREQUENCY ? 1 : attribute_field(attribute, ATTR_PERIOD, 8),
		.is_inherited = flags & FLAG_INHERITED,
		.has_trailers = flags & FLAG_TRAILERS,
		.has_hardware_index = branches & BRANCH_HARDWARE_INDEX,
	};
	struct mp_perf_event event = {
		.type = (uint32_t)attribute_field(attribute, ATTR_TYPE, 4),
		.config = attribute_field(attribute, ATTR_CONFIG, 8),
		.counts_user = !(flags & FLAG_NO_USER),
		.counts_kernel = !(flags & FLAG_NO_KERNEL),
		.has_stacks = (layout.fields & MP_FIELD_CALLCHAIN) && !(flags & FLAG_NO_USER_CALLCHAIN),
		.has_branches = layout.fields & MP_FIELD_BRANCH_STACK,
		.omits_branches =
			(branches & BRANCH_CALL_STACK) || ((branches & BRANCH_SINGLE_KINDS) && !(branches & BRANCH_ANY)),
		.is_chosen = !data->recording->filter.event,
	};
	name_by_number(&event);
	if ((layout.fields & MP_FIELD_READ) && layout.read_format >= (uint64_t)MP_READ_LOST << 1)
		return mp_fail_as(MP_UNSUPPORTED, MP_NOWHERE,
						  "the samples hold counters in the form 0x%" PRIx64
						  ", which this mpconv does not know; upgrade mpconv",
						  layout.read_format);

	uint32_t number = (uint32_t)data->layouts.count;
	data->has_times = (!number || data->has_times) && layout.has_trailers && (layout.fields & MP_FIELD_TIME);
	MP_TRY(MP_PUSH(&data->recording->events, event));
	MP_TRY(MP_PUSH(&data->layouts, layout));
	for (size_t at = 0; at + sizeof(uint64_t) <= ids.size; at += sizeof(uint64_t)) {
		uint32_t id;
		MP_TRY(mp_keys_add(&data->ids, mp_load_u64(ids.data + at), &id));
		MP_TRY(MP_RESIZE(&data->event_of_id, data->ids.list.count));
		data->event_of_id.items[id] = number;
	}
	return NULL;
}

struct mp_error *mp_perf_read_event_names(struct mp_perf_data *data, struct mp_cursor *body)
{
	uint32_t count = mp_take_u32(body);
	uint32_t attribute_size = mp_take_u32(body);
	for (size_t i = 0; i < count && i < data->recording->events.count; i++) {
		mp_take_bytes(body, attribute_size);
		uint64_t id_count = mp_take_u32(body);
		struct mp_str padded = mp_take_str(body, mp_take_u32(body));
		mp_take_bytes(body, id_count * sizeof(uint64_t));
		struct mp_str name = mp_str_split(&padded, '\0');
		struct mp_perf_event *event = &data->recording->events.items[i];
		if (name.size)
			snprintf(event->name, sizeof(event->name), "%.*s", MP_SHOW(name));
	}
	return NULL;
}
