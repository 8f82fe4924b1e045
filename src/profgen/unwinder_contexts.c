// From the unwinder's steps to counters. Only here are call stacks spelt out as frames, and each is compressed and cut
// before it is stored.
#include "base/parallel.h"
#include "profgen/recursion.h"
#include "profgen/unwinder.h"

// So many counts are gathered before the thread takes the lock.
enum { COUNTS_PER_DELIVERY = 4096 };

// A node on the way from the root of the call tree to the one that was spelt last.
struct spelt_call {
	uint32_t node;
	uint32_t start, end; // of its callers' frames and its own, in `spelt`
	bool is_cut;
};

struct delivery {
	struct mp_unwinder *unwinder;
	struct mp_keys places;       // a node of the call tree and a leaf chain
	mp_u32_vec context_of_place; // in `local`
	struct mp_counters local;    // with the shared counters' frame ids
	mp_u32_vec shared_contexts;  // by local context, for those that have been delivered
	mp_u32_vec path, frames;
	MP_VEC(struct spelt_call) calls; // outermost first
	mp_u32_vec level_of_node;        // in `calls`, if it is there
	mp_u32_vec spelt;
};

static void delivery_deinit(struct delivery *delivery)
{
	mp_keys_deinit(&delivery->places);
	MP_VEC_FREE(&delivery->context_of_place);
	mp_counters_deinit(&delivery->local);
	MP_VEC_FREE(&delivery->shared_contexts);
	MP_VEC_FREE(&delivery->path);
	MP_VEC_FREE(&delivery->frames);
	MP_VEC_FREE(&delivery->calls);
	MP_VEC_FREE(&delivery->level_of_node);
	MP_VEC_FREE(&delivery->spelt);
}

static struct mp_error *spell_call(struct delivery *delivery, uint32_t node)
{
	struct mp_unwinder *unwinder = delivery->unwinder;
	struct mp_code_cache *code = &unwinder->code;
	struct spelt_call call = delivery->calls.items[delivery->calls.count - 1];
	mp_site_id site = mp_call_site_in(unwinder, node);
	delivery->spelt.count = call.end;
	if (site == MP_EXTERNAL_SITE) {
		call = (struct spelt_call){.start = call.end, call.end};
	} else if (site != MP_NO_CALL_SITE) {
		MP_TRY(mp_describe_site(code, site));
		struct mp_stack chain = mp_stack_of(&code->chains, code->sites.items[site].as_caller);
		MP_TRY(MP_APPEND(&delivery->spelt, chain.frames, chain.depth));
		if (!chain.depth && call.end > call.start)
			unwinder->outcomes.unknown_caller =
				MP_MAX(unwinder->outcomes.unknown_caller, code->sites.items[site].address);
		if (!chain.depth)
			call = (struct spelt_call){.start = call.end, .is_cut = true};
		call.end = (uint32_t)delivery->spelt.count;
	}
	call.node = node;
	delivery->level_of_node.items[node] = (uint32_t)delivery->calls.count;
	return MP_PUSH(&delivery->calls, call);
}

// Lists the callers' frames outermost first, from the last call on that is external or has no source. Successive nodes
// mostly share their outer calls, so only the rest is spelt anew.
static struct mp_error *spell_callers(struct delivery *delivery, uint32_t node, bool *is_cut)
{
	const uint32_t *levels = delivery->level_of_node.items;
	delivery->path.count = 0;
	for (; levels[node] >= delivery->calls.count || delivery->calls.items[levels[node]].node != node;
		 node = mp_call_parent(delivery->unwinder, node))
		MP_TRY(MP_PUSH(&delivery->path, node));
	delivery->calls.count = levels[node] + 1;
	for (size_t i = delivery->path.count; i-- > 0;)
		MP_TRY(spell_call(delivery, delivery->path.items[i]));
	struct spelt_call last = delivery->calls.items[delivery->calls.count - 1];
	*is_cut = last.is_cut;
	return last.end > last.start
			   ? MP_APPEND(&delivery->frames, delivery->spelt.items + last.start, last.end - last.start)
			   : NULL;
}

static void reverse(mp_u32_vec *frames)
{
	for (size_t low = 0, high = frames->count; low + 1 < high; low++, high--) {
		uint32_t frame = frames->items[low];
		frames->items[low] = frames->items[high - 1];
		frames->items[high - 1] = frame;
	}
}

static struct mp_error *build_context(struct delivery *delivery, uint32_t node, mp_stack_id leaf, mp_stack_id *context)
{
	struct mp_unwinder *unwinder = delivery->unwinder;
	const struct mp_collect_options *options = unwinder->unwinding->options;
	mp_u32_vec *frames = &delivery->frames;
	bool has_lines = unwinder->unwinding->shared.counters->kind == MP_LINE_CONTEXTS;
	struct mp_stack chain = mp_stack_of(&unwinder->code.chains, leaf);
	bool is_cut = false;
	frames->count = 0;
	if (has_lines && !chain.depth)
		return mp_counters_add_context(&delivery->local, NULL, 0, false, context);
	MP_TRY(spell_callers(delivery, node, &is_cut));
	if (is_cut && (unwinder->unwinding->shared.program->habits & MP_LLVM_DROPS_UNKNOWN_CALLERS))
		return mp_counters_add_context(&delivery->local, NULL, 0, false, context);

	// The leaf takes no part in compression or the cut. As unsigned numbers, "no limit" is the largest.
	chain = mp_stack_of(&unwinder->code.chains, leaf); // describing the callers may have moved it
	uint64_t max_depth = (uint64_t)options->max_context_depth;
	if (has_lines)
		MP_TRY(MP_APPEND(frames, chain.frames, chain.depth - 1));
	else
		max_depth = MP_MIN(max_depth, (uint64_t)options->max_unsymbolized_depth);
	frames->count = mp_shorten_context(frames->items, frames->count, options->max_recursion_width, (int64_t)max_depth);
	if (has_lines)
		MP_TRY(MP_PUSH(frames, chain.frames[chain.depth - 1]));
	reverse(frames);
	return mp_counters_add_context(&delivery->local, frames->items, frames->count, chain.depth > 1, context);
}

static struct mp_error *count_under(struct delivery *delivery, struct mp_count_table *table, struct mp_count count,
									uint32_t node, mp_stack_id leaf)
{
	uint32_t place;
	MP_TRY(mp_keys_add(&delivery->places, (uint64_t)node << 32 | leaf, &place));
	if (place == delivery->context_of_place.count) {
		MP_TRY(build_context(delivery, node, leaf, &count.context));
		MP_TRY(MP_PUSH(&delivery->context_of_place, count.context));
	}
	count.context = delivery->context_of_place.items[place];
	return mp_count_table_add(table, count);
}

static struct mp_error *count_range(struct delivery *delivery, const struct mp_step *step)
{
	struct mp_code_cache *code = &delivery->unwinder->code;
	struct mp_books *books = &delivery->unwinder->outcomes.books;
	if (step->run == MP_NO_RUN) {
		bool ends_inside = step->before.top != MP_EXTERNAL_SITE && step->before.top != MP_NO_CALL_SITE;
		bool is_half_inside = step->enters ? step->before.top == MP_EXTERNAL_SITE : ends_inside;
		mp_book(books, is_half_inside ? MP_RANGE_HALF_OUTSIDE : MP_RANGE_ELSEWHERE, step->count);
		return NULL;
	}
	struct mp_code_run run = code->runs.items[step->run];
	if (!run.piece_count)
		mp_book(books, MP_RANGE_IMPOSSIBLE, step->count);
	for (uint32_t i = 0; i < run.piece_count; i++) {
		// From here on, each piece is a range.
		mp_book_in(books, MP_OF_RANGES, i ? step->count : 0);
		mp_book(books, MP_RANGE_USED, step->count);
		struct mp_piece piece = code->pieces.items[run.first_piece + i];
		struct mp_count range = {piece.first, piece.last, step->count};
		MP_TRY(count_under(delivery, &delivery->local.ranges, range, step->before.callers, piece.leaf));
	}
	return NULL;
}

static void count_fit(struct mp_unwinder *unwinder, const struct mp_step *step)
{
	bool is_usual = step->enters &&
					(step->from == MP_EXTERNAL || unwinder->code.sites.items[step->after.top].flow != MP_FLOW_STRAIGHT);
	mp_count_fit(&unwinder->outcomes.fit,
				 is_usual || mp_branch_fits(&unwinder->unwinding->shared.program->code, step->from, step->to),
				 step->count);
}

// A branch is counted in the context of its source. A tail call from code that has none goes by its target, so that the
// callee's head count stays with its body.
static struct mp_error *find_described_end(struct mp_code_cache *code, const struct mp_step *step, mp_site_id *site)
{
	MP_TRY(mp_describe_site(code, *site));
	const struct mp_code_site *from = &code->sites.items[*site];
	if (mp_stack_of(&code->chains, from->as_leaf).depth || *site == MP_EXTERNAL_SITE || from->flow >= MP_FLOW_CALL ||
		(code->shared->program->habits & MP_LLVM_SPLITS_HEADS))
		return NULL;
	MP_TRY(mp_site_at(code, step->to, site));
	return mp_describe_site(code, *site);
}

static struct mp_error *count_branch(struct delivery *delivery, const struct mp_step *step)
{
	struct mp_unwinder *unwinder = delivery->unwinder;
	struct mp_code_cache *code = &unwinder->code;
	const struct mp_code_site *from = &code->sites.items[step->after.top];
	// Arm SPE samples the branches that were not taken too.
	bool is_used = step->enters && !(from->flow == MP_FLOW_CONDITIONAL && step->to == from->address + from->size);
	mp_book(&unwinder->outcomes.books, is_used ? MP_BRANCH_USED : MP_BRANCH_NO_CALL, step->count);
	if (!is_used)
		return NULL;
	struct mp_count branch = {from->address, step->to, step->count};
	mp_site_id site = step->after.top;
	if (unwinder->unwinding->shared.counters->kind == MP_LINE_CONTEXTS)
		MP_TRY(find_described_end(code, step, &site));
	uint32_t callers = step->after.top == MP_EXTERNAL_SITE ? MP_NO_CALLERS : step->after.callers;
	return count_under(delivery, &delivery->local.branches, branch, callers, code->sites.items[site].as_leaf);
}

static struct mp_error *deliver_locked(struct delivery *delivery, struct mp_counters *counters)
{
	struct mp_counters *local = &delivery->local;
	MP_TRY(MP_RESIZE(&delivery->shared_contexts, mp_stack_count(&local->contexts)));
	for (mp_stack_id context = 0; context < delivery->shared_contexts.count; context++) {
		struct mp_stack stack = mp_stack_of(&local->contexts, context);
		MP_TRY(mp_counters_add_context(counters, stack.frames, stack.depth, local->was_inlined.items[context],
									   &delivery->shared_contexts.items[context]));
	}
	MP_TRY(mp_count_table_add_all(&counters->ranges, &local->ranges, delivery->shared_contexts.items, 1));
	return mp_count_table_add_all(&counters->branches, &local->branches, delivery->shared_contexts.items, 1);
}

static struct mp_error *deliver(struct delivery *delivery)
{
	struct mp_unwinding *unwinding = delivery->unwinder->unwinding;
	mp_lock_briefly(&unwinding->counters_lock);
	struct mp_error *error = deliver_locked(delivery, unwinding->shared.counters);
	pthread_mutex_unlock(&unwinding->counters_lock);
	mp_keys_clear(&delivery->places);
	delivery->context_of_place.count = 0;
	mp_counters_deinit(&delivery->local);
	return error;
}

struct mp_error *mp_look_up_frames(struct mp_unwinder *const *unwinders, size_t count)
{
	struct mp_unwinding *unwinding = unwinders[0]->unwinding;
	if (unwinding->shared.counters->kind != MP_LINE_CONTEXTS)
		return NULL;
	struct mp_error *error = NULL;
	pthread_mutex_lock(&unwinding->shared.lock);
	for (size_t i = 0; i < count && !error; i++)
		error = mp_want_cached_sources(&unwinders[i]->code);
	error = error ? error : mp_describe_wanted(unwinding->shared.program, unwinding->options->threads);
	pthread_mutex_unlock(&unwinding->shared.lock);
	return error;
}

struct mp_error *mp_hand_in_steps(struct mp_unwinder *unwinder)
{
	MP_AUTO(delivery) delivery = {.unwinder = unwinder};
	MP_TRY(mp_cut_runs(&unwinder->code));
	MP_TRY(MP_RESIZE(&delivery.level_of_node, unwinder->call_tree.list.count));
	MP_TRY(MP_PUSH(&delivery.calls, (struct spelt_call){MP_NO_CALLERS}));
	MP_EACH(step, &unwinder->steps) {
		count_fit(unwinder, step);
		MP_TRY(count_range(&delivery, step));
		MP_TRY(count_branch(&delivery, step));
		if (delivery.local.ranges.list.count + delivery.local.branches.list.count >= COUNTS_PER_DELIVERY)
			MP_TRY(deliver(&delivery));
	}
	for (mp_site_id id = 0; id < unwinder->hits.count; id++) {
		const struct mp_code_site *site = &unwinder->code.sites.items[id];
		struct mp_count hit = {site->address, site->address, unwinder->hits.items[id]};
		mp_book(&unwinder->outcomes.books, MP_RANGE_USED, hit.count);
		if (hit.count)
			MP_TRY(count_under(&delivery, &delivery.local.ranges, hit, MP_NO_CALLERS, site->as_leaf));
	}
	return deliver(&delivery);
}
