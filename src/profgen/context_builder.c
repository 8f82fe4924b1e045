#include "profgen/context_builder.h"

#include "base/parallel.h"
#include "profgen/booking.h"

struct mp_building {
	struct mp_context_tree *tree;
	struct mp_books *books;
	mp_builder_task *task;
	const void *argument;
	size_t items, items_at_a_time;
	atomic_size_t next_item;
	pthread_mutex_t lock; // for the tree's pools and the books
};

static struct mp_error *build(void *context, MP_UNUSED size_t item, MP_UNUSED unsigned worker)
{
	struct mp_building *building = context;
	struct mp_context_tree *tree = building->tree;
	struct mp_context_builder builder = {&tree->root, .building = building};
	struct mp_error *error = building->task(&builder, building->argument);
	MP_VEC_FREE(&builder.steps);

	// Other threads may be using this memory, even after a failure.
	pthread_mutex_lock(&building->lock);
	mp_context_pool_adopt(&tree->pool, &builder.contexts);
	mp_samples_adopt(&tree->profile->samples, &builder.samples);
	mp_add_bookings(building->books, &builder.books);
	pthread_mutex_unlock(&building->lock);
	return error;
}

struct mp_error *mp_build_contexts(struct mp_context_tree *tree, const struct mp_generator_input *input, size_t items,
								   size_t items_at_a_time, mp_builder_task *task, const void *argument)
{
	struct mp_building building = {tree,  &input->program->books, task, argument,
								   items, items_at_a_time,        0,    PTHREAD_MUTEX_INITIALIZER};
	unsigned threads = mp_thread_count(input->options->threads, items / items_at_a_time);
	return mp_parallel_for(threads, threads, build, &building);
}

bool mp_builder_take_item(struct mp_context_builder *builder, size_t *item)
{
	struct mp_building *building = builder->building;
	if (builder->next_item == builder->end_item) {
		builder->next_item = atomic_fetch_add(&building->next_item, building->items_at_a_time);
		builder->end_item = builder->next_item + building->items_at_a_time;
	}
	*item = builder->next_item++;
	return *item < building->items;
}

struct mp_error *mp_builder_child(struct mp_context_builder *builder, struct mp_context *parent,
								  struct mp_sample_location at, uint64_t function, struct mp_context **child)
{
	MP_LOCK_CONTEXT(parent);
	return mp_context_child(&builder->contexts, parent, at, function, child);
}

static struct mp_error *find_below_last_step(struct mp_context_builder *builder, const struct mp_stacks *frames,
											 uint64_t function, struct mp_context **context)
{
	if (!builder->steps.count)
		return mp_builder_child(builder, builder->root, (struct mp_sample_location){0}, function, context);
	const struct mp_context_step *last = &builder->steps.items[builder->steps.count - 1];
	return mp_builder_child(builder, last->context, mp_frame_location(mp_frame_of(frames, last->frame)), function,
							context);
}

struct mp_error *mp_builder_find(struct mp_context_builder *builder, const struct mp_stacks *frames,
								 const mp_u32_vec *callers, uint64_t leaf, struct mp_context **context)
{
	size_t shared = 0, known = MP_MIN(callers->count, builder->steps.count);
	while (shared < known && builder->steps.items[shared].frame == callers->items[shared])
		shared++;
	// Where the paths part, they are mostly still in one function.
	struct mp_context *parting = shared < builder->steps.count ? builder->steps.items[shared].context : NULL;
	builder->steps.count = shared;
	for (size_t i = shared; i <= callers->count; i++) {
		uint64_t function = i < callers->count ? mp_frame_of(frames, callers->items[i])->function : leaf;
		if (i == shared && parting && parting->function == function)
			*context = parting;
		else
			MP_TRY(find_below_last_step(builder, frames, function, context));
		MP_TRY(MP_PUSH(&builder->steps,
					   (struct mp_context_step){i < callers->count ? callers->items[i] : MP_NO_ID, *context}));
	}
	return NULL;
}

struct mp_error *mp_count_inlined_call(struct mp_context_builder *builder, const struct mp_context *callee,
									   uint64_t count)
{
	MP_TRY(mp_context_give_samples(&builder->samples, callee->parent));
	struct mp_sample_node *caller = callee->parent->samples;
	caller->total = mp_saturating_add(caller->total, count);
	MP_TRY(mp_sample_add_count(&builder->samples, caller, callee->at, count));
	return mp_sample_add_target(&builder->samples, caller, callee->at, callee->function, count);
}
