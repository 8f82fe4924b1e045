#include "profgen/unwinder.h"

// Of steps, and of nodes in the call tree, between two flushes.
enum { TABLE_SIZE = 250000 };
// It matches no branch, and comes before the first step of every sample.
enum { DUMMY_STEP };

static uint64_t translate_afresh(struct mp_translator *translator, uint64_t address)
{
	uint64_t start = 0, end = UINT64_MAX;
	const struct mp_perf_mapping *mapping = mp_mappings_find_extent(translator->space.own, address, &start, &end);
	if (!mapping)
		mapping = mp_mappings_find_extent(translator->space.shared, address, &start, &end);
	if (!mapping || mapping->binary == MP_NO_ID) {
		translator->other_start = start;
		translator->other_size = end - start;
		return MP_EXTERNAL;
	}
	translator->start = start;
	translator->size = end - start;
	translator->bias = mapping->bias;
	return address + mapping->bias;
}

static inline uint64_t translate(struct mp_translator *translator, uint64_t address)
{
	if (address - translator->start < translator->size)
		return address + translator->bias;
	if (address - translator->other_start < translator->other_size)
		return MP_EXTERNAL;
	return translate_afresh(translator, address);
}

static struct mp_error *start_afresh(struct mp_unwinder *unwinder)
{
	unwinder->steps.count = unwinder->hits.count = unwinder->stack.count = 0;
	mp_index_clear(&unwinder->step_index);
	mp_keys_clear(&unwinder->call_tree);
	MP_TRY(MP_PUSH(&unwinder->steps, (struct mp_step){.from = MP_EXTERNAL, .to = MP_EXTERNAL, .run = MP_NO_RUN}));
	return mp_keys_add(&unwinder->call_tree, UINT64_MAX, NULL);
}

struct mp_error *mp_unwinder_init(struct mp_unwinder *unwinder, struct mp_unwinding *unwinding)
{
	unwinder->unwinding = unwinding;
	MP_TRY(mp_code_cache_init(&unwinder->code, &unwinding->shared));
	return start_afresh(unwinder);
}

struct mp_error *mp_unwinder_flush(struct mp_unwinder *unwinder)
{
	MP_TRY(mp_hand_in_steps(unwinder));
	unwinder->translator = (struct mp_translator){0}; // its address space ends with the recording
	return start_afresh(unwinder);
}

void mp_unwinder_deinit(struct mp_unwinder *unwinder)
{
	mp_code_cache_deinit(&unwinder->code);
	mp_keys_deinit(&unwinder->call_tree);
	MP_VEC_FREE(&unwinder->steps);
	mp_index_deinit(&unwinder->step_index);
	MP_VEC_FREE(&unwinder->stack);
	MP_VEC_FREE(&unwinder->hits);
	MP_VEC_FREE(&unwinder->outside);
}

static bool keeps_callers(const struct mp_unwinder *unwinder)
{
	return mp_kind_has_contexts(unwinder->unwinding->shared.counters->kind);
}

static struct mp_error *push_call(struct mp_unwinder *unwinder, uint32_t *node, mp_site_id call)
{
	return mp_keys_add(&unwinder->call_tree, (uint64_t)*node << 32 | call, node);
}

// What comes from outside is a return if it lands behind a call, and otherwise a call. For a return, `call` is the one
// that it ends.
static struct mp_error *classify(struct mp_unwinder *unwinder, mp_site_id from, mp_site_id to, enum mp_flow *flow,
								 mp_site_id *call)
{
	*flow = unwinder->code.sites.items[from].flow;
	if (*flow != MP_FLOW_RETURN && from != MP_EXTERNAL_SITE)
		return NULL;
	MP_TRY(mp_call_site_of(&unwinder->code, to, call));
	if (from == MP_EXTERNAL_SITE)
		*flow = *call == MP_NO_CALL_SITE ? MP_FLOW_CALL : MP_FLOW_RETURN;
	return NULL;
}

static struct mp_error *undo_on_stack(struct mp_unwinder *unwinder, mp_site_id from, mp_site_id to, uint32_t *callers)
{
	enum mp_flow flow;
	mp_site_id call = MP_NO_CALL_SITE;
	MP_TRY(classify(unwinder, from, to, &flow, &call));
	if (flow == MP_FLOW_RETURN)
		return push_call(unwinder, callers, call);
	if (flow == MP_FLOW_CALL && mp_call_site_in(unwinder, *callers) == from)
		*callers = mp_call_parent(unwinder, *callers);
	return NULL;
}

static struct mp_error *work_out(struct mp_unwinder *unwinder, struct mp_step *step)
{
	mp_site_id from, to, top = step->before.top;
	MP_TRY(mp_site_at(&unwinder->code, step->from, &from));
	MP_TRY(mp_site_at(&unwinder->code, step->to, &to));
	if (from == MP_EXTERNAL_SITE && to == MP_EXTERNAL_SITE)
		return NULL;
	step->enters = to != MP_EXTERNAL_SITE;
	step->after.top = from & INT32_MAX;

	bool has_gap = top != MP_NO_CALL_SITE && step->enters != (top != MP_EXTERNAL_SITE);
	if (step->enters && top != MP_NO_CALL_SITE && !has_gap) {
		uint32_t run;
		MP_TRY(mp_run_between(&unwinder->code, to, top, &run));
		step->run = run & INT32_MAX;
		has_gap = !unwinder->code.runs.items[run].piece_count;
	}
	if (!keeps_callers(unwinder))
		return NULL;
	if (!has_gap && !step->before.is_broken)
		return undo_on_stack(unwinder, from, to, &step->after.callers);
	step->after.is_broken = true;
	step->after.callers = MP_NO_CALLERS;
	return NULL;
}

static inline uint64_t state_key(struct mp_unwind_state state)
{
	return (uint64_t)state.is_broken << 63 | (uint64_t)state.top << 32 | state.callers;
}

static struct mp_error *find_step(struct mp_unwinder *unwinder, struct mp_unwind_state state, uint64_t from,
								  uint64_t to, uint32_t *id)
{
	uint64_t key = state_key(state), hash = mp_hash_pair(key, from << 32 ^ to);
	for (struct mp_probe probe = mp_probe(hash); mp_index_next(&unwinder->step_index, &probe);) {
		const struct mp_step *known = &unwinder->steps.items[probe.id];
		*id = probe.id;
		if (known->from == from && known->to == to && state_key(known->before) == key)
			return NULL;
	}
	struct mp_step step = {from, to, state, state, .run = MP_NO_RUN};
	*id = (uint32_t)unwinder->steps.count;
	MP_TRY(work_out(unwinder, &step));
	MP_TRY(MP_PUSH(&unwinder->steps, step));
	return mp_index_add(&unwinder->step_index, hash, *id);
}

static uint64_t weight_of(const struct mp_unwinder *unwinder, const struct mp_perf_sample *sample)
{
	return unwinder->unwinding->ignores_periods ? sample->count : mp_saturating_multiply(sample->count, sample->period);
}

static struct mp_error *book_sample(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample, bool is_used)
{
	struct mp_outcomes *outcomes = &unwinder->outcomes;
	mp_book(&outcomes->books, is_used ? MP_SAMPLE_USED : MP_SAMPLE_OUTSIDE, sample->count);
	if (is_used) {
		outcomes->periods = mp_saturating_add(outcomes->periods, weight_of(unwinder, sample));
		return NULL;
	}
	const struct mp_perf_mapping *mapping = mp_space_find(sample->space, sample->address);
	if (!mapping || mapping->binary != MP_NO_ID)
		return NULL;
	MP_TRY(MP_RESIZE(&unwinder->outside, MP_MAX(unwinder->outside.count, mapping->file + 1)));
	unwinder->outside.items[mapping->file] = mp_saturating_add(unwinder->outside.items[mapping->file], sample->count);
	return NULL;
}

// Each entry of a branch stack stands for its branch and for the range that follows it.
static void book_entries(struct mp_books *books, size_t entries, size_t skipped, uint64_t weight)
{
	mp_book_in(books, MP_OF_RANGES, mp_saturating_multiply(entries, weight));
	mp_book_in(books, MP_OF_BRANCHES, mp_saturating_multiply(entries, weight));
	mp_book(books, MP_RANGE_ELSEWHERE, mp_saturating_multiply(skipped, weight));
	mp_book(books, MP_BRANCH_NO_CALL, mp_saturating_multiply(skipped, weight));
}

// Arm SPE samples single branches. Some processors add an entry with no source, for the target of an earlier one.
static bool has_lone_branch(const struct mp_perf_sample *sample)
{
	return sample->branch_count == 1 || (sample->branch_count == 2 && !sample->branches[1].from);
}

// No later branch ends the range after a lone one, but the block at its target is certain to have run.
static struct mp_error *find_lone_range_end(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample,
											mp_site_id *end)
{
	mp_site_id target;
	MP_TRY(mp_site_at(&unwinder->code, translate(&unwinder->translator, sample->branches[0].to), &target));
	if (target == MP_EXTERNAL_SITE)
		return NULL;
	unwinder->outcomes.lone_branches = mp_saturating_add(unwinder->outcomes.lone_branches, sample->count);
	return mp_block_end_of(&unwinder->code, target, end);
}

static struct mp_error *replay(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample, uint32_t callers)
{
	size_t entries = has_lone_branch(sample) ? 1 : sample->branch_count, skipped = sample->branch_count - entries;
	mp_site_id top = MP_NO_CALL_SITE;
	if (entries == 1)
		MP_TRY(find_lone_range_end(unwinder, sample, &top));

	uint64_t weight = weight_of(unwinder, sample);
	struct mp_translator *translator = &unwinder->translator;
	struct mp_step *last = &unwinder->steps.items[DUMMY_STEP];
	last->after = (struct mp_unwind_state){callers, top & INT32_MAX};
	last->next = DUMMY_STEP;
	for (const struct mp_branch *branch = sample->branches, *end = branch + entries; branch < end; branch++) {
		uint64_t from = translate(translator, branch->from), to = translate(translator, branch->to);
		if (from == MP_EXTERNAL && to == MP_EXTERNAL) {
			skipped++;
			continue;
		}
		struct mp_step *step = &unwinder->steps.items[last->next];
		if (step->from != from || step->to != to) {
			uint32_t next, last_id = (uint32_t)(last - unwinder->steps.items);
			MP_TRY(find_step(unwinder, last->after, from, to, &next));
			unwinder->steps.items[last_id].next = next;
			step = &unwinder->steps.items[next];
		}
		step->count = mp_saturating_add(step->count, weight);
		last = step;
	}
	book_entries(&unwinder->outcomes.books, sample->branch_count, skipped, weight);
	return book_sample(unwinder, sample, last->after.top != MP_NO_CALL_SITE);
}

// A frame becomes the call that it returns from. If there is none, nothing outside it can be trusted.
static struct mp_error *descend(struct mp_unwinder *unwinder, struct mp_stack_level *level)
{
	mp_site_id site, call;
	MP_TRY(mp_site_at(&unwinder->code, translate(&unwinder->translator, level->frame), &site));
	MP_TRY(mp_call_site_of(&unwinder->code, site, &call));
	if (call == MP_NO_CALL_SITE) {
		level->callers = MP_NO_CALLERS;
		level->is_cut = true;
		return NULL;
	}
	// A run of external frames is one frame, and none at the outer end.
	bool follows_code =
		level->callers != MP_NO_CALLERS && mp_call_site_in(unwinder, level->callers) != MP_EXTERNAL_SITE;
	return call != MP_EXTERNAL_SITE || follows_code ? push_call(unwinder, &level->callers, call) : NULL;
}

static struct mp_error *find_callers(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample, mp_site_id leaf,
									 uint32_t *callers)
{
	struct mp_stack_level level = {.callers = MP_NO_CALLERS};
	size_t known = 0, left = sample->depth - 1;
	while (left && known < unwinder->stack.count && unwinder->stack.items[known].frame == sample->frames[left]) {
		level = unwinder->stack.items[known++];
		left--;
	}
	for (unwinder->stack.count = known; left; left--) {
		level.frame = sample->frames[left];
		MP_TRY(descend(unwinder, &level));
		MP_TRY(MP_PUSH(&unwinder->stack, level));
	}
	if (level.is_cut)
		unwinder->outcomes.stacks_cut_short = mp_saturating_add(unwinder->outcomes.stacks_cut_short, sample->count);
	bool ends_with_leaf = leaf == MP_EXTERNAL_SITE && mp_call_site_in(unwinder, level.callers) == MP_EXTERNAL_SITE;
	*callers = ends_with_leaf ? mp_call_parent(unwinder, level.callers) : level.callers;
	return NULL;
}

// The newest call among the sample's branches that has not returned, or MP_NO_CALL_SITE.
static struct mp_error *find_open_call(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample,
									   mp_site_id *open)
{
	size_t returns = 0;
	*open = MP_NO_CALL_SITE;
	for (size_t i = 0; i < sample->branch_count && !has_lone_branch(sample); i++) {
		mp_site_id from, to, call;
		enum mp_flow flow;
		MP_TRY(mp_site_at(&unwinder->code, translate(&unwinder->translator, sample->branches[i].from), &from));
		MP_TRY(mp_site_at(&unwinder->code, translate(&unwinder->translator, sample->branches[i].to), &to));
		if (from == MP_EXTERNAL_SITE && to == MP_EXTERNAL_SITE)
			continue;
		MP_TRY(classify(unwinder, from, to, &flow, &call));
		returns += flow == MP_FLOW_RETURN;
		if (flow == MP_FLOW_CALL && !returns--) {
			*open = from;
			break;
		}
	}
	return NULL;
}

// In a prologue or an epilogue the call stack may lack the nearest caller. The branches mostly have it; if they do not,
// the callers are unknown.
static struct mp_error *find_callers_in_prologue(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample,
												 mp_site_id leaf, uint32_t *callers)
{
	mp_site_id open;
	MP_TRY(find_open_call(unwinder, sample, &open));
	if (open == MP_NO_CALL_SITE || open == MP_EXTERNAL_SITE)
		return NULL;
	MP_TRY(find_callers(unwinder, sample, leaf, callers));
	return mp_call_site_in(unwinder, *callers) == open ? NULL : push_call(unwinder, callers, open);
}

static struct mp_error *replay_with_stack(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample)
{
	mp_site_id leaf;
	MP_TRY(mp_site_at(&unwinder->code, translate(&unwinder->translator, sample->frames[0]), &leaf));
	bool is_in_prologue = unwinder->code.sites.items[leaf].is_in_prologue;
	if (is_in_prologue && unwinder->unwinding->drops_prologues) {
		mp_book(&unwinder->outcomes.books, MP_SAMPLE_IN_PROLOGUE, sample->count);
		return NULL;
	}
	uint32_t callers = MP_NO_CALLERS;
	if (keeps_callers(unwinder))
		MP_TRY((is_in_prologue ? find_callers_in_prologue : find_callers)(unwinder, sample, leaf, &callers));
	return replay(unwinder, sample, callers);
}

static struct mp_error *count_address(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample)
{
	uint64_t address = translate(&unwinder->translator, sample->address), weight = weight_of(unwinder, sample);
	mp_site_id site;
	MP_TRY(mp_site_at(&unwinder->code, address, &site));
	bool is_used = site != MP_EXTERNAL_SITE;
	if (address != MP_EXTERNAL)
		mp_count_fit(&unwinder->outcomes.fit, is_used || mp_cached_code_fits(&unwinder->code, MP_EXTERNAL, address),
					 weight);
	if (is_used) {
		mp_book_in(&unwinder->outcomes.books, MP_OF_RANGES, weight);
		MP_TRY(MP_RESIZE(&unwinder->hits, unwinder->code.sites.count));
		unwinder->hits.items[site] = mp_saturating_add(unwinder->hits.items[site], weight);
	}
	return book_sample(unwinder, sample, is_used);
}

struct mp_error *mp_unwind(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample)
{
	if (unwinder->steps.count > TABLE_SIZE || unwinder->call_tree.list.count > TABLE_SIZE)
		MP_TRY(mp_unwinder_flush(unwinder));
	const struct mp_unwinding *unwinding = unwinder->unwinding;
	struct mp_translator *translator = &unwinder->translator;
	if (translator->space.own != sample->space.own || translator->space.shared != sample->space.shared) {
		*translator = (struct mp_translator){sample->space};
		unwinder->stack.count = 0;
	}
	if (unwinding->shared.counters->kind == MP_ADDRESS_SAMPLES)
		return count_address(unwinder, sample);
	if (!sample->branch_count) {
		mp_book(&unwinder->outcomes.books, MP_SAMPLE_WITHOUT_BRANCHES, sample->count);
		return NULL;
	}
	if (sample->depth && (keeps_callers(unwinder) || unwinding->drops_prologues))
		return replay_with_stack(unwinder, sample);
	return replay(unwinder, sample, MP_NO_CALLERS);
}
