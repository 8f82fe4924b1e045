// From the unwinder's steps to counters. Only here are call stacks spelt out as frames, and each is compressed and cut
// before it is stored.
#include "base/parallel.h"
#include "model/stack_batch.h"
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

struct spelt_context {
	uint32_t end; // in `members`
	bool was_inlined;
};

struct delivery {
	struct mp_unwinder *unwinder;

	// What waits to be delivered. A place is a node of the call tree and a leaf chain, and stands in for its context.
	struct mp_keys places;
	MP_VEC(struct spelt_context) contexts;  // by place
	mp_u32_vec members;                     // their frames, leaf first, with the counters' ids
	struct mp_count_table ranges, branches; // only their lists
	mp_u32_vec context_of_place;

	mp_u32_vec path, frames;
	MP_VEC(struct spelt_call) calls; // outermost first
	mp_u32_vec level_of_node;        // in `calls`, if it is there
	mp_u32_vec spelt;
};

static void delivery_deinit(struct delivery *delivery)
{
	mp_keys_deinit(&delivery->places);
	MP_VEC_FREE(&delivery->context_of_place);
	MP_VEC_FREE(&delivery->contexts);
	MP_VEC_FREE(&delivery->members);
	MP_VEC_FREE(&delivery->ranges.list);
	MP_VEC_FREE(&delivery->branches.list);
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

static struct mp_error *add_context(struct delivery *delivery, const uint32_t *outermost_first, size_t depth,
									bool was_inlined)
{
	mp_u32_vec *members = &delivery->members;
	MP_TRY(MP_RESERVE(members, members->count + depth + 1));
	uint32_t *leaf_first = members->items + members->count;
	for (size_t i = 0; i < depth; i++)
		leaf_first[i] = outermost_first[depth - 1 - i];
	members->count += depth;
	return MP_PUSH(&delivery->contexts, (struct spelt_context){(uint32_t)members->count, was_inlined});
}

static struct mp_error *build_context(struct delivery *delivery, uint32_t node, mp_stack_id leaf)
{
	struct mp_unwinder *unwinder = delivery->unwinder;
	const struct mp_collect_options *options = unwinder->unwinding->options;
	mp_u32_vec *frames = &delivery->frames;
	bool has_lines = unwinder->unwinding->shared.counters->kind == MP_LINE_CONTEXTS;
	struct mp_stack chain = mp_stack_of(&unwinder->code.chains, leaf);
	bool is_cut = false;
	frames->count = 0;
	if (has_lines && !chain.depth)
		return add_context(delivery, NULL, 0, false);
	MP_TRY(spell_callers(delivery, node, &is_cut));
	if (is_cut && (unwinder->unwinding->shared.program->habits & MP_LLVM_DROPS_UNKNOWN_CALLERS))
		return add_context(delivery, NULL, 0, false);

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
	return add_context(delivery, frames->items, frames->count, chain.depth > 1);
}

static struct mp_error *count_under(struct delivery *delivery, struct mp_count_table *table, struct mp_count count,
									uint32_t node, mp_stack_id leaf)
{
	MP_TRY(mp_keys_add(&delivery->places, (uint64_t)node << 32 | leaf, &count.context));
	if (count.context == delivery->contexts.count)
		MP_TRY(build_context(delivery, node, leaf));
	return MP_PUSH(&table->list, count);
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
		MP_TRY(count_under(delivery, &delivery->ranges, range, step->before.callers, piece.leaf));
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
	// BOLT also wants a call or a jump to the PLT or to another binary.
	is_used |= !step->enters && unwinder->unwinding->options->is_for_bolt && from->flow >= MP_FLOW_CONDITIONAL &&
			   from->flow != MP_FLOW_RETURN && step->from != MP_EXTERNAL;
	mp_book(&unwinder->outcomes.books, is_used ? MP_BRANCH_USED : MP_BRANCH_NO_CALL, step->count);
	if (!is_used)
		return NULL;
	struct mp_count branch = {from->address, step->to, step->count};
	mp_site_id site = step->after.top;
	if (unwinder->unwinding->shared.counters->kind == MP_LINE_CONTEXTS)
		MP_TRY(find_described_end(code, step, &site));
	uint32_t callers = step->after.top == MP_EXTERNAL_SITE ? MP_NO_CALLERS : step->after.callers;
	return count_under(delivery, &delivery->branches, branch, callers, code->sites.items[site].as_leaf);
}

static struct mp_error *deliver_contexts(struct delivery *delivery, struct mp_counters *counters)
{
	MP_AUTO(mp_stack_batch) batch = {&counters->contexts};
	mp_stack_id *ids = delivery->context_of_place.items;
	for (size_t place = 0, start = 0; place < delivery->contexts.count; start = delivery->contexts.items[place++].end) {
		MP_TRY(MP_APPEND(&batch.members, delivery->members.items + start, delivery->contexts.items[place].end - start));
		MP_TRY(mp_batch_end_stack(&batch, &ids[place]));
	}
	MP_TRY(mp_batch_flush(&batch));
	MP_TRY(MP_RESIZE(&counters->was_inlined, mp_stack_count(&counters->contexts)));
	for (size_t place = 0; place < delivery->contexts.count; place++)
		counters->was_inlined.items[ids[place]] |= delivery->contexts.items[place].was_inlined;
	return NULL;
}

static struct mp_error *deliver_counts(struct delivery *delivery, struct mp_count_table *waiting,
									   struct mp_count_table *table, pthread_mutex_t *lock)
{
	mp_lock_briefly(lock);
	struct mp_error *error = mp_count_table_add_all(table, waiting, delivery->context_of_place.items, 1);
	pthread_mutex_unlock(lock);
	waiting->list.count = 0;
	return error;
}

static struct mp_error *deliver(struct delivery *delivery)
{
	struct mp_unwinding *unwinding = delivery->unwinder->unwinding;
	struct mp_counters *counters = unwinding->shared.counters;
	MP_TRY(MP_RESIZE(&delivery->context_of_place, delivery->contexts.count));
	mp_lock_briefly(&unwinding->contexts_lock);
	struct mp_error *error = deliver_contexts(delivery, counters);
	pthread_mutex_unlock(&unwinding->contexts_lock);
	MP_TRY(error);
	mp_keys_clear(&delivery->places);
	delivery->contexts.count = delivery->members.count = 0;
	MP_TRY(deliver_counts(delivery, &delivery->ranges, &counters->ranges, &unwinding->ranges_lock));
	return deliver_counts(delivery, &delivery->branches, &counters->branches, &unwinding->branches_lock);
}

struct mp_error *mp_look_up_frames(struct mp_unwinder *const *unwinders, size_t count)
{
	struct mp_unwinding *unwinding = unwinders[0]->unwinding;
	if (unwinding->shared.counters->kind != MP_LINE_CONTEXTS)
		return NULL;
	for (size_t i = 0; i < count; i++)
		MP_TRY(mp_want_cached_sources(&unwinders[i]->code));
	MP_TRY(mp_describe_wanted(unwinding->shared.program, unwinding->options->threads));
	// A lack of memory may not come back, but counts were dropped for it.
	struct mp_error *error = unwinding->put_off;
	unwinding->put_off = NULL;
	return error;
}

bool mp_try_look_up_frames(struct mp_unwinder *unwinder)
{
	struct mp_unwinding *unwinding = unwinder->unwinding;
	pthread_mutex_lock(&unwinding->shared.lock);
	if (!unwinding->put_off)
		unwinding->put_off = mp_look_up_frames(&unwinder, 1);
	bool has_frames = !unwinding->put_off;
	pthread_mutex_unlock(&unwinding->shared.lock);
	return has_frames;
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
		if (delivery.ranges.list.count + delivery.branches.list.count >= COUNTS_PER_DELIVERY)
			MP_TRY(deliver(&delivery));
	}
	for (mp_site_id id = 0; id < unwinder->hits.count; id++) {
		const struct mp_code_site *site = &unwinder->code.sites.items[id];
		struct mp_count hit = {site->address, site->address, unwinder->hits.items[id]};
		mp_book(&unwinder->outcomes.books, MP_RANGE_USED, hit.count);
		if (hit.count)
			MP_TRY(count_under(&delivery, &delivery.ranges, hit, MP_NO_CALLERS, site->as_leaf));
	}
	MP_EACH(call, &unwinder->pointer_calls.list)
		MP_TRY(count_under(&delivery, &delivery.branches, *call, MP_NO_CALLERS, 0));
	MP_TRY(deliver(&delivery));
	struct mp_unwinding *unwinding = unwinder->unwinding;
	mp_lock_briefly(&unwinding->branches_lock);
	struct mp_error *error = mp_count_table_add_all(&unwinding->shared.counters->mispredictions,
													&unwinder->mispredictions, &(mp_stack_id){0}, 1);
	pthread_mutex_unlock(&unwinding->branches_lock);
	return error;
}
