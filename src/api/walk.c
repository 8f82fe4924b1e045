// Visiting a profile's frames, sites and contexts.
#include "api/boundary.h"
#include "model/view/profile_view.h"

_Static_assert((unsigned)MPCONV_COLD == MP_COLD && (unsigned)MPCONV_HOT == MP_HOT, "classes are passed as they are");

typedef bool site_visitor(void *context, const struct mpconv_site *site);
typedef bool context_visitor(void *context, const struct mpconv_context *item);

enum mpconv_kind mpconv_profile_kind(const struct mpconv_profile *profile)
{
	return profile->model.kind == MP_HEAP_PROFILE ? MPCONV_HEAP_PROFILE : MPCONV_SAMPLE_PROFILE;
}

const char *mpconv_profile_function_name(const struct mpconv_profile *profile, uint64_t guid)
{
	const struct mp_function *function = mp_names_find(&profile->model.names, guid);
	return function && function->name.size ? function->name.data : NULL;
}

static struct mpconv_frame public_frame(const struct mp_frame *frame)
{
	return (struct mpconv_frame){frame->function, frame->line_offset, frame->column, frame->is_inline};
}

bool mpconv_profile_frame(const struct mpconv_profile *profile, mpconv_frame_id id, struct mpconv_frame *frame)
{
	if (id >= profile->model.stacks.frames.count)
		return false;
	*frame = public_frame(mp_frame_of(&profile->model.stacks, id));
	return true;
}

const mpconv_frame_id *mpconv_profile_stack(const struct mpconv_profile *profile, mpconv_stack_id id, size_t *depth)
{
	const struct mp_stacks *stacks = &profile->model.stacks;
	struct mp_stack stack = id < mp_stack_count(stacks) ? mp_stack_of(stacks, id) : (struct mp_stack){0};
	*depth = stack.depth;
	return stack.frames;
}

static bool visit_record(const struct mp_heap *heap, const struct mp_heap_record *record, site_visitor *visit,
						 void *context)
{
	MP_EACH(stored, &record->alloc_sites) {
		struct mpconv_counter counters[MP_METRIC_COUNT];
		struct mpconv_site site = {record->function, stored->stack, .is_allocation = true, .counters = counters};
		MP_EACH_METRIC(metric, heap->schema)
			counters[site.counter_count++] =
				(struct mpconv_counter){metric + 1, mp_heap_metric(heap, stored->block, metric)};
		if (!visit(context, &site))
			return false;
	}
	MP_EACH(stored, &record->call_sites) {
		struct mpconv_site site = {record->function, stored->stack, .callees = mp_callees_of(heap, stored),
								   .callee_count = stored->callee_count};
		if (!visit(context, &site))
			return false;
	}
	return true;
}

void mpconv_profile_each_site(const struct mpconv_profile *profile, site_visitor *visit, void *context)
{
	MP_EACH(record, &profile->model.heap.records)
		if (!visit_record(&profile->model.heap, record, visit, context))
			return;
}

static struct mp_error *visit_contexts(const struct mp_profile *profile, context_visitor *visit, void *context)
{
	MP_AUTO(mp_view) view = {0};
	MP_AUTO_FREE MP_VEC(struct mpconv_frame) frames = {0};
	MP_TRY(mp_view_add_profile(&view, profile, NULL));
	for (mp_context_id id = 0; id < mp_context_count(&view); id++) {
		struct mp_stack stack = mp_context_stack(&view, id);
		MP_TRY(MP_RESERVE(&frames, stack.depth));
		for (size_t level = 0; level < stack.depth; level++) {
			frames.items[level] = public_frame(mp_frame_of(&view.stacks, stack.frames[level]));
			frames.items[level].is_inline = mp_context_is_inline(&view, id, level);
		}
		struct mpconv_context item = {
			.frames = frames.items,
			.depth = stack.depth,
			.weight = mp_context_value(&view, id, MP_WEIGHT),
			.allocations = view.kind == &mp_heap_kind ? mp_context_value(&view, id, MP_VALUE_ALLOCATIONS) : 0,
			.heat = (enum mpconv_class)mp_context_heat(&view, id),
		};
		if (!visit(context, &item))
			break;
	}
	return NULL;
}

struct mpconv_error *mpconv_profile_each_context(const struct mpconv_profile *profile, context_visitor *visit,
												 void *context)
{
	return mp_publish(visit_contexts(&profile->model, visit, context));
}
