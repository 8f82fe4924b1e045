#include "profgen/size_tracker.h"

#include "profgen/discriminator.h"
#include "profgen/program.h"

struct mp_error *mp_size_tracker_add(struct mp_size_tracker *tracker, const struct mp_frame *frames, size_t depth,
									 uint64_t size)
{
	struct mp_context *node = &tracker->tree.root;
	for (size_t i = 0; i < depth; i++) {
		struct mp_sample_location at = {0};
		if (i)
			at = mp_frame_location(&frames[i]);
		MP_TRY(mp_context_child(&tracker->tree, node, at, frames[i].function, &node));
	}
	node->size_plus_one = MP_MAX(node->size_plus_one, 1) + size;
	return NULL;
}

static struct mp_error *measure_range(struct mp_size_tracker *tracker, struct mp_program *program,
									  const struct mp_function_range *range, mp_frame_vec *frames)
{
	for (struct mp_code_walk walk = {range->start, range->end - 1}; mp_code_walk_on(&program->code, &walk);) {
		uint64_t end;
		MP_TRY(mp_program_frames(program, walk.address, frames, &end));
		uint64_t size = mp_code_walk_to(&program->code, &walk, end).bytes;
		if (program->has_probes)
			MP_EACH(frame, frames)
				*frame = (struct mp_frame){frame->function,
										   mp_discriminator_probe_index(mp_frame_location(frame).discriminator)};
		MP_TRY(mp_size_tracker_add(tracker, frames->items, frames->count, size));
	}
	return NULL;
}

// An inlinee that has probes and no code was optimised away, so its size is known, and is 0.
static struct mp_error *note_inlinees(struct mp_size_tracker *tracker, const struct mp_pseudo_probes *probes,
									  uint32_t outermost, mp_frame_vec *frames)
{
	const struct mp_probe_record *records = probes->records.items;
	for (uint32_t inlinee = outermost; inlinee < records[outermost].end; inlinee++) {
		if (!records[inlinee].probe_count)
			continue;
		frames->count = 0;
		uint32_t site = 0;
		for (uint32_t id = inlinee; id != MP_NO_ID; id = records[id].parent) {
			MP_TRY(MP_PUSH(frames, (struct mp_frame){records[id].guid, site}));
			site = records[id].site;
		}
		MP_TRY(mp_size_tracker_add(tracker, frames->items, frames->count, 0));
	}
	return NULL;
}

static struct mp_error *note_vanished_inlinees(struct mp_size_tracker *tracker, const struct mp_program *program,
											   mp_frame_vec *frames)
{
	// Of a split function's records, llvm-profgen looks at the last only.
	const struct mp_pseudo_probes *probes = &program->probes;
	MP_AUTO(mp_keys) seen = {0};
	for (uint32_t id = (uint32_t)probes->records.count; id-- > 0;) {
		const struct mp_probe_record *record = &probes->records.items[id];
		if (record->parent != MP_NO_ID || mp_keys_find(&seen, record->guid) != MP_NO_ID)
			continue;
		MP_TRY(mp_keys_add(&seen, record->guid, NULL));
		uint32_t function = mp_find_function(&program->functions, mp_probe_descriptor_of(probes, record->guid)->name);
		if (function != MP_NO_ID && program->functions.list.items[function].is_sampled)
			MP_TRY(note_inlinees(tracker, probes, id, frames));
	}
	return NULL;
}

struct mp_error *mp_size_tracker_fill(struct mp_size_tracker *tracker, struct mp_program *program)
{
	MP_AUTO_FREE mp_frame_vec frames = {0};
	MP_TRY(note_vanished_inlinees(tracker, program, &frames));
	mp_pseudo_probes_deinit(&program->probes);
	MP_EACH(function, &program->functions.list) {
		if (!function->is_sampled)
			continue;
		MP_EACH_RANGE(range, &program->functions, function)
			MP_TRY(measure_range(tracker, program, range, &frames));
	}
	return NULL;
}

uint64_t mp_size_in_context(struct mp_size_tracker *tracker, const struct mp_context *context)
{
	struct mp_context *node = &tracker->tree.root;
	uint64_t size_plus_one = 0;
	for (struct mp_sample_location at = {0}; context->parent; context = context->parent) {
		struct mp_context *caller = mp_context_find_child(node, at, context->function);
		if (!caller)
			break;
		node = caller;
		size_plus_one = node->size_plus_one ? node->size_plus_one : size_plus_one;
		at = context->at;
	}
	// For a function that was never seen, llvm-profgen so arrives at the size of an unrelated one.
	while (!size_plus_one && (node = mp_context_next_child(node, NULL)))
		size_plus_one = node->size_plus_one;
	return size_plus_one ? size_plus_one - 1 : 0;
}

void mp_size_tracker_deinit(struct mp_size_tracker *tracker)
{
	mp_context_tree_deinit(&tracker->tree);
}
