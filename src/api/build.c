// Making a heap profile in memory. Unlike the readers' ids, the caller's are checked.
#include "api/boundary.h"

#include <inttypes.h>

const char *mpconv_metric_name(uint32_t metric)
{
	return metric && metric <= MP_METRIC_COUNT ? mp_metrics[metric - 1].name : NULL;
}

struct mpconv_error *mpconv_profile_create(struct mpconv_profile **profile)
{
	return mp_publish(MP_ALLOCATE(profile, 1));
}

void mpconv_profile_destroy(struct mpconv_profile *profile)
{
	if (profile)
		mp_profile_deinit(&profile->model);
	free(profile);
}

static struct mp_error *check_is_heap(const struct mp_profile *profile)
{
	return profile->kind == MP_HEAP_PROFILE
			   ? NULL
			   : mp_refuse("this is a sample profile, and only a heap profile can be added to");
}

static struct mp_error *add_function(struct mp_profile *profile, struct mp_str name, uint64_t *guid)
{
	MP_TRY(check_is_heap(profile));
	if (!name.size)
		return mp_refuse("a function's name is empty; give its mangled name, or use a GUID of your own");
	*guid = mp_heap_guid(name);
	return mp_names_add(&profile->names, *guid, &(struct mp_function){.name = mp_shorten_function_name(name)});
}

struct mpconv_error *mpconv_profile_add_function(struct mpconv_profile *profile, const char *name, uint64_t *guid)
{
	return mp_publish(add_function(&profile->model, mp_str(name), guid));
}

struct mpconv_error *mpconv_profile_add_frame(struct mpconv_profile *profile, const struct mpconv_frame *frame,
											  mpconv_frame_id *id)
{
	struct mp_frame own = {frame->function, frame->line_offset, frame->column, frame->is_inline};
	struct mp_error *error = check_is_heap(&profile->model);
	return mp_publish(error ? error : mp_add_frame(&profile->model.stacks, &own, id));
}

static struct mp_error *add_stack(struct mp_profile *profile, const mp_frame_id *frames, size_t depth, mp_stack_id *id)
{
	MP_TRY(check_is_heap(profile));
	MP_TRY(mp_check_stack_limits(depth, 0));
	if (!depth)
		return mp_refuse("a call stack has no frames; give at least its leaf");
	for (size_t i = 0; i < depth; i++)
		if (frames[i] >= profile->stacks.frames.count)
			return mp_refuse("this profile has no frame %u; add the frame first", frames[i]);
	// The frames may be part of one of the profile's own stacks, which adding moves.
	MP_AUTO_FREE mp_u32_vec copy = {0};
	MP_TRY(MP_APPEND(&copy, frames, depth));
	return mp_add_stack(&profile->stacks, copy.items, depth, id);
}

struct mpconv_error *mpconv_profile_add_stack(struct mpconv_profile *profile, const mpconv_frame_id *frames,
											  size_t depth, mpconv_stack_id *id)
{
	return mp_publish(add_stack(&profile->model, frames, depth, id));
}

static struct mp_error *record_for_site(struct mp_profile *profile, uint64_t function, mp_stack_id stack,
										struct mp_heap_record **record)
{
	MP_TRY(check_is_heap(profile));
	if (stack >= mp_stack_count(&profile->stacks))
		return mp_refuse("this profile has no call stack %u; add the stack first", stack);
	profile->origin.has_summary = false; // that of the file no longer holds
	return mp_heap_record(&profile->heap, function, record);
}

static struct mp_error *fill_block(const struct mpconv_counter *counters, size_t count, struct mp_block *block,
								   mp_schema *schema)
{
	for (size_t i = 0; i < count; i++) {
		const char *name = mpconv_metric_name(counters[i].metric);
		unsigned metric = counters[i].metric - 1;
		if (!name)
			return mp_refuse("there is no metric %u; use 1 to %d", counters[i].metric, MP_METRIC_COUNT);
		if (*schema & MP_SCHEMA_OF(metric))
			return mp_refuse("a site has %s twice; give it once", name);
		if (counters[i].value > mp_metric_limit(metric))
			return mp_refuse("%s holds at most %" PRIu64 "; split the site", name, mp_metric_limit(metric));
		*schema |= MP_SCHEMA_OF(metric);
		block->value[metric] = counters[i].value;
	}
	return NULL;
}

static struct mp_error *add_alloc_site(struct mp_profile *profile, uint64_t function, mp_stack_id stack,
									   const struct mpconv_counter *counters, size_t count)
{
	struct mp_heap_record *record;
	struct mp_alloc_site site = {stack};
	struct mp_block block = {0};
	mp_schema schema = 0;
	MP_TRY(fill_block(counters, count, &block, &schema));
	MP_TRY(record_for_site(profile, function, stack, &record));
	MP_TRY(mp_heap_widen_schema(&profile->heap, schema));
	MP_TRY(mp_heap_add_block(&profile->heap, &block, &site.block));
	return MP_PUSH(&record->alloc_sites, site);
}

struct mpconv_error *mpconv_profile_add_alloc_site(struct mpconv_profile *profile, uint64_t function,
												   mpconv_stack_id stack, const struct mpconv_counter *counters,
												   size_t counter_count)
{
	return mp_publish(add_alloc_site(&profile->model, function, stack, counters, counter_count));
}

static struct mp_error *add_call_site(struct mp_profile *profile, uint64_t function, mp_stack_id stack,
									  const uint64_t *callees, size_t count)
{
	struct mp_heap_record *record;
	struct mp_call_site site = {stack, (uint32_t)count, profile->heap.callees.count};
	if (count > UINT32_MAX)
		return mp_refuse("a call site has more than %u callees; split it", UINT32_MAX);
	MP_TRY(record_for_site(profile, function, stack, &record));
	MP_TRY(MP_RESERVE(&record->call_sites, record->call_sites.count + 1));
	MP_TRY(MP_APPEND(&profile->heap.callees, callees, count));
	return MP_PUSH(&record->call_sites, site);
}

struct mpconv_error *mpconv_profile_add_call_site(struct mpconv_profile *profile, uint64_t function,
												  mpconv_stack_id stack, const uint64_t *callees, size_t callee_count)
{
	return mp_publish(add_call_site(&profile->model, function, stack, callees, callee_count));
}
