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
		MP_EACH(frame, frames) {
			if (program->has_probes)
				*frame = (struct mp_frame){frame->function,
										   mp_discriminator_probe_index(mp_frame_location(frame).discriminator)};
			else if (!tracker->is_like_llvm)
				mp_keep_base_discriminator(frame, program->is_flow_sensitive);
		}
		// Code with probes may have no debug information.
		if (!frames->count && !tracker->is_like_llvm) {
			struct mp_frame whole = {0};
			MP_TRY(mp_program_guid(program, range->function, &whole.function));
			MP_TRY(MP_PUSH(frames, whole));
		}
		MP_TRY(mp_size_tracker_add(tracker, frames->items, frames->count, size));
	}
	return NULL;
}

// An inlinee that has probes and no code was optimised away, so its size is known, and is 0.
static struct mp_error *note_inlinees(struct mp_size_tracker *tracker, const struct mp_program *program,
									  mp_frame_vec *frames)
{
	const struct mp_pseudo_probes *probes = &program->probes;
	const struct mp_probe_record *records = probes->records.items;
	bool is_overlooked = false;
	for (uint32_t inlinee = 0; inlinee < probes->records.count; inlinee++) {
		// llvm-profgen finds a function's probes only if DWARF gives it the same name.
		if (tracker->is_like_llvm && records[inlinee].parent == MP_NO_ID)
			is_overlooked = mp_strings_find(&program->functions.names,
											mp_probe_descriptor_of(probes, records[inlinee].guid)->name) == MP_NO_ID;
		if (is_overlooked || !records[inlinee].probe_count)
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

struct mp_error *mp_size_tracker_fill(struct mp_size_tracker *tracker, struct mp_program *program)
{
	MP_AUTO_FREE mp_frame_vec frames = {0};
	tracker->is_like_llvm = program->habits & MP_LLVM_MISJUDGES_SIZES;
	MP_TRY(note_inlinees(tracker, program, &frames));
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
	// For a function that was never seen, going on from the root arrives at the size of an unrelated one.
	if (node == &tracker->tree.root && !tracker->is_like_llvm)
		return 0;
	while (!size_plus_one && (node = mp_context_next_child(node, NULL)))
		size_plus_one = node->size_plus_one;
	return size_plus_one ? size_plus_one - 1 : 0;
}

void mp_size_tracker_deinit(struct mp_size_tracker *tracker)
{
	mp_context_tree_deinit(&tracker->tree);
}
