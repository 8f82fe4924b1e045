#include "formats/yaml/builder.h"

#include <inttypes.h>

struct mp_error *mp_yaml_name_function(struct mp_yaml_builder *builder, struct mp_str name, uint64_t *guid)
{
	mp_string_id id;
	MP_TRY(mp_strings_add(&builder->names, name, &id));
	if (id > builder->guid_of_name.count) {
		struct mp_function function = {.name = mp_shorten_function_name(name)};
		*guid = mp_heap_guid(name);
		MP_TRY(MP_PUSH(&builder->guid_of_name, *guid));
		return mp_names_add(&builder->profile->names, *guid, &function);
	}
	*guid = builder->guid_of_name.items[id - 1];
	return NULL;
}

void mp_yaml_begin_site(struct mp_yaml_builder *builder, uint64_t line)
{
	struct mp_yaml_site *site = &builder->site;
	MP_EACH_METRIC(metric, site->schema)
		site->block.value[metric] = 0;
	site->schema = 0;
	site->frames.count = site->callees.count = 0;
	site->line = line;
}

static struct mp_error *add_stack(struct mp_yaml_builder *builder, mp_stack_id *stack)
{
	const struct mp_yaml_site *site = &builder->site;
	struct mp_error *error = mp_add_stack(&builder->profile->stacks, site->frames.items, site->frames.count, stack);
	return error ? mp_error_locate(error, MP_LINE(builder->path, site->line)) : NULL;
}

struct mp_error *mp_yaml_end_alloc_site(struct mp_yaml_builder *builder)
{
	struct mp_heap *heap = &builder->profile->heap;
	struct mp_alloc_site site = {.read_at = builder->site.line};
	MP_TRY(add_stack(builder, &site.stack));
	MP_TRY(mp_heap_widen_schema(heap, builder->site.schema));
	MP_TRY(mp_heap_add_block(heap, &builder->site.block, &site.block));
	return MP_PUSH(&builder->record.alloc_sites, site);
}

struct mp_error *mp_yaml_end_call_site(struct mp_yaml_builder *builder)
{
	mp_u64_vec *all_callees = &builder->profile->heap.callees;
	const mp_u64_vec *callees = &builder->site.callees;
	struct mp_call_site site = {
		.callee_count = (uint32_t)callees->count, .first_callee = all_callees->count, .read_at = builder->site.line};
	MP_TRY(add_stack(builder, &site.stack));
	MP_TRY(MP_APPEND(all_callees, callees->items, callees->count));
	return MP_PUSH(&builder->record.call_sites, site);
}

static struct mp_error *refuse_second_record(const struct mp_yaml_builder *builder, const struct mp_heap_record *first)
{
	const struct mp_function *function = mp_names_find(&builder->profile->names, first->function);
	MP_AUTO(mp_buffer) label = {0};
	if (function)
		mp_printf(&label, "%.*s", MP_SHOW(function->name));
	else
		mp_printf(&label, "0x%" PRIx64, first->function);
	return mp_fail(MP_LINE(builder->path, builder->record.read_at),
				   "function %s already has a record, on line %" PRIu64 "; move these sites into that one",
				   mp_buffer_text(&label), first->read_at);
}

struct mp_error *mp_yaml_end_record(struct mp_yaml_builder *builder)
{
	struct mp_heap_record *waiting = &builder->record, *record;
	MP_TRY(mp_heap_record(&builder->profile->heap, waiting->function, &record));
	if (record->read_at && record->read_at >= builder->document_line)
		MP_TRY(mp_tolerate(builder->log, MP_RULE_MALFORMED, refuse_second_record(builder, record)));
	record->read_at = waiting->read_at;
	MP_TRY(MP_APPEND(&record->alloc_sites, waiting->alloc_sites.items, waiting->alloc_sites.count));
	MP_TRY(MP_APPEND(&record->call_sites, waiting->call_sites.items, waiting->call_sites.count));
	waiting->alloc_sites.count = waiting->call_sites.count = 0;
	return NULL;
}

void mp_yaml_builder_deinit(struct mp_yaml_builder *builder)
{
	MP_VEC_FREE(&builder->site.frames);
	MP_VEC_FREE(&builder->site.callees);
	MP_VEC_FREE(&builder->record.alloc_sites);
	MP_VEC_FREE(&builder->record.call_sites);
	mp_strings_deinit(&builder->names);
	MP_VEC_FREE(&builder->guid_of_name);
}
