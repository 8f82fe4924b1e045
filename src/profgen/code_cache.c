#include "profgen/code_cache.h"

#include "base/parallel.h"
#include "model/sample/discriminator.h"

enum { EMPTY_CHAIN };

struct mp_error *mp_code_cache_init(struct mp_code_cache *cache, struct mp_shared_program *shared)
{
	mp_stack_id empty;
	cache->shared = shared;
	MP_TRY(mp_add_stack(&cache->chains, NULL, 0, &empty));
	MP_TRY(MP_PUSH(&cache->sites, (struct mp_code_site){.address = MP_EXTERNAL, .call_site = MP_EXTERNAL_SITE}));
	return MP_PUSH(&cache->sites, (struct mp_code_site){.address = MP_EXTERNAL, .call_site = MP_NO_CALL_SITE});
}

void mp_code_cache_deinit(struct mp_code_cache *cache)
{
	MP_VEC_FREE(&cache->sites);
	mp_keys_deinit(&cache->addresses);
	MP_VEC_FREE(&cache->site_of_address);
	mp_keys_deinit(&cache->run_ends);
	MP_VEC_FREE(&cache->runs);
	MP_VEC_FREE(&cache->pieces);
	mp_stacks_deinit(&cache->chains);
	MP_VEC_FREE(&cache->leaf_of_scope);
	MP_VEC_FREE(&cache->scratch);
}

static struct mp_error *add_site(struct mp_code_cache *cache, uint64_t address, mp_site_id *id)
{
	const struct mp_program *program = cache->shared->program;
	struct mp_instruction instruction = mp_code_at(&program->code, address);
	bool is_in_prologue = instruction.size && mp_program_in_prologue_or_epilogue(program, address);
	bool calls_pointer = instruction.flow == MP_FLOW_CALL && !mp_code_target(&program->code, address);

	*id = instruction.size ? (mp_site_id)cache->sites.count : MP_EXTERNAL_SITE;
	if (instruction.size)
		MP_TRY(MP_PUSH(&cache->sites, (struct mp_code_site){address, instruction.flow, instruction.size, is_in_prologue,
															calls_pointer, MP_NO_ID, MP_NO_ID}));
	MP_TRY(MP_PUSH(&cache->site_of_address, *id));
	return mp_keys_add(&cache->addresses, address, NULL);
}

struct mp_error *mp_site_at(struct mp_code_cache *cache, uint64_t address, mp_site_id *site)
{
	uint32_t known = mp_keys_find(&cache->addresses, address);
	if (known == MP_NO_ID)
		return add_site(cache, address, site);
	*site = cache->site_of_address.items[known];
	return NULL;
}

struct mp_error *mp_call_site_of(struct mp_code_cache *cache, mp_site_id site, mp_site_id *call)
{
	*call = cache->sites.items[site].call_site;
	if (*call != MP_NO_ID)
		return NULL;
	uint64_t address = mp_code_call_site(&cache->shared->program->code, cache->sites.items[site].address);
	*call = MP_NO_CALL_SITE;
	if (address)
		MP_TRY(mp_site_at(cache, address, call));
	cache->sites.items[site].call_site = *call;
	return NULL;
}

struct mp_error *mp_block_end_of(struct mp_code_cache *cache, mp_site_id site, mp_site_id *end)
{
	*end = cache->sites.items[site].block_end;
	if (*end != MP_EXTERNAL_SITE || site == MP_EXTERNAL_SITE)
		return NULL;
	const struct mp_program *program = cache->shared->program;
	uint64_t first = cache->sites.items[site].address;
	const struct mp_function_range *range = mp_range_at(&program->regions, first);
	uint64_t last = mp_code_block_end(&program->code, first, range ? range->end : UINT64_MAX);
	MP_TRY(mp_site_at(cache, last, end));
	cache->sites.items[site].block_end = *end;
	return NULL;
}

struct mp_error *mp_run_between(struct mp_code_cache *cache, mp_site_id first, mp_site_id last, uint32_t *run)
{
	MP_TRY(mp_keys_add(&cache->run_ends, (uint64_t)first << 32 | last, run));
	if (*run < cache->runs.count)
		return NULL;
	const struct mp_code_site *sites = cache->sites.items;
	const struct mp_code *code = &cache->shared->program->code;
	return MP_PUSH(&cache->runs,
				   (struct mp_code_run){mp_code_is_straight(code, sites[first].address, sites[last].address)});
}

static struct mp_piece whole_run(const struct mp_code_cache *cache, size_t run)
{
	uint64_t ends = cache->run_ends.list.items[run];
	return (struct mp_piece){cache->sites.items[ends >> 32].address, cache->sites.items[(uint32_t)ends].address,
							 EMPTY_CHAIN};
}

struct mp_error *mp_want_cached_sources(struct mp_code_cache *cache)
{
	struct mp_program *program = cache->shared->program;
	for (; cache->wanted_sites < cache->sites.count; cache->wanted_sites++) {
		uint64_t address = cache->sites.items[cache->wanted_sites].address;
		MP_TRY(mp_want_sources(program, address, address));
	}
	for (; cache->wanted_runs < cache->runs.count; cache->wanted_runs++) {
		struct mp_piece run = whole_run(cache, cache->wanted_runs);
		if (cache->runs.items[cache->wanted_runs].is_possible)
			MP_TRY(mp_want_sources(program, run.first, run.last));
	}
	return NULL;
}

// Puts a frame into `scratch` for the scope, at `at`, and for as many of its callers as make `count`.
static struct mp_error *add_frames_locked(struct mp_code_cache *cache, const struct mp_source_scope *scope,
										  struct mp_sample_location at, size_t count)
{
	const struct mp_program *program = cache->shared->program;
	struct mp_counters *counters = cache->shared->counters;
	for (; count--; at = scope->at, scope = scope->caller) {
		struct mp_frame frame = mp_sample_frame(scope->function, mp_base_location(at, program->is_flow_sensitive));
		size_t known = counters->contexts.frames.count;
		MP_TRY(mp_add_frame(&counters->contexts, &frame, &cache->scratch.items[scope->depth]));
		if (counters->contexts.frames.count > known && !mp_names_find(&counters->names, frame.function))
			MP_TRY(mp_names_add(&counters->names, frame.function, mp_names_find(program->names, frame.function)));
	}
	return NULL;
}

// The callers' frames are those of `sibling`, unless that is empty.
static struct mp_error *add_chain(struct mp_code_cache *cache, const struct mp_source_scope *scope,
								  struct mp_sample_location at, mp_stack_id sibling, mp_stack_id *chain)
{
	struct mp_stack known = mp_stack_of(&cache->chains, sibling);
	cache->scratch.count = 0;
	MP_TRY(MP_APPEND(&cache->scratch, known.frames, known.depth));
	MP_TRY(MP_RESIZE(&cache->scratch, scope->depth + 1));
	mp_lock_briefly(&cache->shared->lock);
	struct mp_error *error = add_frames_locked(cache, scope, at, known.depth ? 1 : scope->depth + 1);
	pthread_mutex_unlock(&cache->shared->lock);
	return error ? error : mp_add_stack(&cache->chains, cache->scratch.items, cache->scratch.count, chain);
}

static struct mp_error *find_leaf_chain(struct mp_code_cache *cache, const struct mp_source_scope *scope,
										mp_stack_id *chain)
{
	*chain = EMPTY_CHAIN;
	if (!scope)
		return NULL;
	if (scope->number >= cache->leaf_of_scope.count)
		MP_TRY(MP_RESIZE(&cache->leaf_of_scope, (size_t)scope->number + 1));
	mp_stack_id *known = &cache->leaf_of_scope.items[scope->number];
	if (*known == EMPTY_CHAIN)
		MP_TRY(add_chain(cache, scope, (struct mp_sample_location){0}, EMPTY_CHAIN, known));
	*chain = *known;
	return NULL;
}

// With lines, a run is cut wherever the inlined callers change.
static struct mp_error *cut_into_pieces(struct mp_code_cache *cache, struct mp_piece run)
{
	const struct mp_program *program = cache->shared->program;
	if (cache->shared->counters->kind != MP_LINE_CONTEXTS)
		return MP_PUSH(&cache->pieces, run);
	const struct mp_source_row *row = NULL;
	for (uint64_t address = run.first; address <= run.last; address = mp_code_from(&program->code, row->end)) {
		const struct mp_source_row *before = row;
		row = mp_source_at(&program->regions, address, before);
		if (before && mp_have_same_callers(before->scope, row->scope))
			continue;
		if (before)
			cache->pieces.items[cache->pieces.count - 1].last = mp_code_before(&program->code, address);
		struct mp_piece piece = {address, run.last};
		MP_TRY(find_leaf_chain(cache, row->scope, &piece.leaf));
		MP_TRY(MP_PUSH(&cache->pieces, piece));
	}
	return NULL;
}

struct mp_error *mp_cut_runs(struct mp_code_cache *cache)
{
	for (; cache->cut_runs < cache->runs.count; cache->cut_runs++) {
		struct mp_code_run *run = &cache->runs.items[cache->cut_runs];
		run->first_piece = (uint32_t)cache->pieces.count;
		if (run->is_possible)
			MP_TRY(cut_into_pieces(cache, whole_run(cache, cache->cut_runs)));
		run->piece_count = (uint32_t)cache->pieces.count - run->first_piece;
	}
	return NULL;
}

static struct mp_error *describe_by_address(struct mp_code_cache *cache, struct mp_code_site *site)
{
	mp_frame_id frame;
	struct mp_frame call = mp_call_frame(site->address);
	mp_lock_briefly(&cache->shared->lock);
	struct mp_error *error = mp_add_frame(&cache->shared->counters->contexts, &call, &frame);
	pthread_mutex_unlock(&cache->shared->lock);
	return error ? error : mp_add_stack(&cache->chains, &frame, 1, &site->as_caller);
}

struct mp_error *mp_describe_site(struct mp_code_cache *cache, mp_site_id id)
{
	struct mp_code_site *site = &cache->sites.items[id];
	if (site->as_caller != MP_NO_ID)
		return NULL;
	if (cache->shared->counters->kind == MP_PROBE_CONTEXTS)
		return describe_by_address(cache, site);
	const struct mp_source_row *row = mp_source_at(&cache->shared->program->regions, site->address, NULL);
	MP_TRY(find_leaf_chain(cache, row->scope, &site->as_leaf));
	site->as_caller = EMPTY_CHAIN;
	// No other instruction is ever on the call stack.
	bool has_callees = row->scope && site->flow == MP_FLOW_CALL;
	return has_callees ? add_chain(cache, row->scope, row->at, site->as_leaf, &site->as_caller) : NULL;
}
