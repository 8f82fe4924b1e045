#include "profgen/unwinder.h"

// It matches no branch, and comes before the first step of every sample.
enum { DUMMY_STEP };

static struct mp_error *start_afresh(struct mp_unwinder *unwinder)
{
	unwinder->steps.count = unwinder->hits.count = unwinder->stack.count = 0;
	mp_index_clear(&unwinder->step_index);
	mp_count_table_deinit(&unwinder->mispredictions);
	mp_count_table_deinit(&unwinder->pointer_calls);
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
	MP_VEC_FREE(&unwinder->unmarked);
	mp_count_table_deinit(&unwinder->mispredictions);
	mp_count_table_deinit(&unwinder->pointer_calls);
	MP_VEC_FREE(&unwinder->outside);
}

static bool keeps_callers(const struct mp_unwinder *unwinder)
{
	return mp_kind_has_contexts(unwinder->unwinding->shared.counters->kind);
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
		has_gap = !unwinder->code.runs.items[run].is_possible;
	}
	if (!keeps_callers(unwinder))
		return NULL;
	if (!has_gap && !step->before.is_broken)
		return mp_undo_on_stack(unwinder, from, to, &step->after.callers);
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
	if (!mapping || mapping->binary == unwinder->unwinding->binary)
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

// No later branch ends the range after a lone one, but the block at its target is certain to have run.
static struct mp_error *find_lone_range_end(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample,
											mp_site_id *end)
{
	mp_site_id target;
	MP_TRY(mp_site_at(&unwinder->code, mp_translate(&unwinder->translator, sample->branches[0].to), &target));
	if (target == MP_EXTERNAL_SITE)
		return NULL;
	unwinder->outcomes.lone_branches = mp_saturating_add(unwinder->outcomes.lone_branches, sample->count);
	return mp_block_end_of(&unwinder->code, target, end);
}

static struct mp_error *replay(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample, uint32_t callers)
{
	size_t entries = mp_has_lone_branch(sample) ? 1 : sample->branch_count, skipped = sample->branch_count - entries;
	mp_site_id top = MP_NO_CALL_SITE;
	if (entries == 1)
		MP_TRY(find_lone_range_end(unwinder, sample, &top));

	uint64_t weight = weight_of(unwinder, sample);
	struct mp_translator *translator = &unwinder->translator;
	struct mp_step *last = &unwinder->steps.items[DUMMY_STEP];
	last->after = (struct mp_unwind_state){callers, top & INT32_MAX};
	last->next = DUMMY_STEP;
	for (const struct mp_branch *branch = sample->branches, *end = branch + entries; branch < end; branch++) {
		uint64_t from = mp_translate(translator, branch->from), to = mp_translate(translator, branch->to);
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

static struct mp_error *replay_with_stack(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample)
{
	mp_site_id leaf;
	MP_TRY(mp_site_at(&unwinder->code, mp_translate(&unwinder->translator, sample->frames[0]), &leaf));
	bool is_in_prologue = unwinder->code.sites.items[leaf].is_in_prologue;
	if (is_in_prologue && unwinder->unwinding->drops_prologues) {
		mp_book(&unwinder->outcomes.books, MP_SAMPLE_IN_PROLOGUE, sample->count);
		return NULL;
	}
	uint32_t callers = MP_NO_CALLERS;
	if (keeps_callers(unwinder))
		MP_TRY((is_in_prologue ? mp_find_callers_in_prologue : mp_find_callers)(unwinder, sample, leaf, &callers));
	return replay(unwinder, sample, callers);
}

static struct mp_error *replay_with_mispredictions(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample)
{
	MP_TRY(MP_RESIZE(&unwinder->unmarked, sample->branch_count));
	for (size_t i = 0; i < sample->branch_count; i++) {
		struct mp_branch branch = unwinder->unmarked.items[i] = mp_without_mark(sample->branches[i]);
		if (!mp_is_mispredicted(sample->branches[i]))
			continue;
		uint64_t from = mp_translate(&unwinder->translator, branch.from);
		uint64_t to = mp_translate(&unwinder->translator, branch.to);
		if (from != MP_EXTERNAL || to != MP_EXTERNAL)
			MP_TRY(mp_count_table_add(&unwinder->mispredictions,
									  (struct mp_count){from, to, weight_of(unwinder, sample)}));
	}
	struct mp_perf_sample unmarked = *sample;
	unmarked.branches = unwinder->unmarked.items;
	return replay(unwinder, &unmarked, MP_NO_CALLERS);
}

static struct mp_error *count_address(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample)
{
	uint64_t address = mp_translate(&unwinder->translator, sample->address), weight = weight_of(unwinder, sample);
	mp_site_id site;
	MP_TRY(mp_site_at(&unwinder->code, address, &site));
	bool is_used = site != MP_EXTERNAL_SITE;
	if (address != MP_EXTERNAL)
		mp_count_fit(&unwinder->outcomes.fit,
					 is_used || mp_branch_fits(&unwinder->unwinding->shared.program->code, MP_EXTERNAL, address),
					 weight);
	if (is_used) {
		mp_book_in(&unwinder->outcomes.books, MP_OF_RANGES, weight);
		MP_TRY(MP_RESIZE(&unwinder->hits, unwinder->code.sites.count));
		unwinder->hits.items[site] = mp_saturating_add(unwinder->hits.items[site], weight);
	}
	if (is_used && !unwinder->unwinding->options->ignores_pointer_calls)
		MP_TRY(mp_count_pointer_calls(unwinder, sample, weight));
	return book_sample(unwinder, sample, is_used);
}

struct mp_error *mp_unwind(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample)
{
	const struct mp_unwinding *unwinding = unwinder->unwinding;
	if (MP_MAX(unwinder->steps.count, unwinder->call_tree.list.count) > unwinding->table_size)
		MP_TRY(mp_try_look_up_frames(unwinder) ? mp_unwinder_flush(unwinder) : start_afresh(unwinder));
	struct mp_translator *translator = &unwinder->translator;
	if (translator->space.own != sample->space.own || translator->space.shared != sample->space.shared) {
		*translator = (struct mp_translator){sample->space, unwinding->binary};
		unwinder->stack.count = 0;
	}
	if (unwinding->shared.counters->kind == MP_ADDRESS_SAMPLES)
		return count_address(unwinder, sample);
	if (!sample->branch_count) {
		mp_book(&unwinder->outcomes.books, MP_SAMPLE_WITHOUT_BRANCHES, sample->count);
		return NULL;
	}
	if (unwinding->options->is_for_bolt)
		return replay_with_mispredictions(unwinder, sample);
	if (sample->depth && (keeps_callers(unwinder) || unwinding->drops_prologues))
		return replay_with_stack(unwinder, sample);
	return replay(unwinder, sample, MP_NO_CALLERS);
}
