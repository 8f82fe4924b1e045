#include "formats/yaml/builder.h"

#include "model/heap/canonical.h"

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
	site->class = MP_YAML_BY_COUNTERS;
}

static struct mp_error *add_stack(struct mp_yaml_builder *builder, mp_stack_id *stack)
{
	const struct mp_yaml_site *site = &builder->site;
	struct mp_error *error = mp_add_stack(&builder->profile->stacks, site->frames.items, site->frames.count, stack);
	return error ? mp_error_locate(error, MP_LINE(builder->path, site->line)) : NULL;
}

static struct mp_error *add_allocation(struct mp_yaml_builder *builder, bool is_compact, struct mp_alloc_site *added)
{
	const mp_schema deciding = MP_SCHEMA_OF(MP_TOTAL_LIFETIME) | MP_SCHEMA_OF(MP_TOTAL_LIFETIME_ACCESS_DENSITY);
	struct mp_heap *heap = &builder->profile->heap;
	struct mp_yaml_site *site = &builder->site;
	*added = (struct mp_alloc_site){.read_at = site->line};
	if (site->class && !(site->schema & MP_SCHEMA_OF(MP_ALLOC_COUNT)))
		site->block.value[MP_ALLOC_COUNT] = 1;
	site->schema |= site->class ? MP_SCHEMA_CLANG : 0;
	if (deciding & ~site->schema)
		MP_TRY(MP_PUSH(&builder->lacks, (struct mp_yaml_lack){site->line, deciding & ~site->schema}));
	MP_TRY(add_stack(builder, &added->stack));
	MP_TRY(mp_heap_widen_schema(heap, site->schema));
	MP_TRY(mp_heap_add_block(heap, &site->block, &added->block));
	return site->class || is_compact
			   ? MP_PUSH(&builder->open_sites, (struct mp_yaml_open_site){*added, site->class, is_compact})
			   : NULL;
}

struct mp_error *mp_yaml_end_alloc_site(struct mp_yaml_builder *builder)
{
	struct mp_alloc_site site;
	MP_TRY(add_allocation(builder, false, &site));
	return MP_PUSH(&builder->record.alloc_sites, site);
}

struct mp_error *mp_yaml_end_context(struct mp_yaml_builder *builder)
{
	return add_allocation(builder, true, &(struct mp_alloc_site){0});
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

// Counters that give the class already stay as they are.
static struct mp_error *apply_class(struct mp_yaml_builder *builder, const struct mp_yaml_open_site *open,
									const struct mp_thresholds *thresholds)
{
	struct mp_heap *heap = &builder->profile->heap;
	bool is_cold = mp_classify(mp_block_means(heap, open->site.block), thresholds) == MP_COLD;
	if (!open->class || is_cold == (open->class == MP_YAML_COLD))
		return NULL;
	struct mp_block block;
	mp_heap_get_block(heap, open->site.block, &block);
	MP_TRY(mp_error_locate(mp_force_class(&block, !is_cold, thresholds), MP_LINE(builder->path, open->site.read_at)));
	mp_heap_set_block(heap, open->site.block, &block);
	return NULL;
}

struct mp_error *mp_yaml_end_document(struct mp_yaml_builder *builder)
{
	builder->store.heap = &builder->profile->heap;
	builder->store.stacks = &builder->profile->stacks;
	MP_EACH(open, &builder->open_sites) {
		MP_TRY(apply_class(builder, open, &builder->thresholds));
		if (builder->given_thresholds)
			MP_TRY(apply_class(builder, open, builder->given_thresholds));
		if (open->is_compact)
			MP_TRY(mp_store_context(&builder->store, open->site));
	}
	builder->open_sites.count = 0;
	return NULL;
}

// What no site has is a matter of the whole file, which the checks of verify take up.
struct mp_error *mp_yaml_end_file(struct mp_yaml_builder *builder)
{
	MP_EACH(lack, &builder->lacks)
		MP_EACH_METRIC(metric, lack->metrics & builder->profile->heap.schema)
			MP_TRY(
				mp_warn(builder->log, MP_RULE_MISSING_COUNTER, MP_LINE(builder->path, lack->line),
						"this site lacks %s, which others have, so clang takes it for 0 and %s; add it, or give the "
						"site a Class",
						mp_metrics[metric].name,
						metric == MP_TOTAL_LIFETIME ? "the site is never cold" : "the site is cold if it lives long"));
	return builder->store.heap ? mp_heap_fit_counters(builder->store.heap) : NULL;
}

void mp_yaml_builder_deinit(struct mp_yaml_builder *builder)
{
	MP_VEC_FREE(&builder->open_sites);
	MP_VEC_FREE(&builder->lacks);
	mp_context_store_deinit(&builder->store);
	MP_VEC_FREE(&builder->site.frames);
	MP_VEC_FREE(&builder->site.callees);
	MP_VEC_FREE(&builder->record.alloc_sites);
	MP_VEC_FREE(&builder->record.call_sites);
	mp_strings_deinit(&builder->names);
	MP_VEC_FREE(&builder->guid_of_name);
}
