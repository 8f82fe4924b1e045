#include "profgen/code_cache.h"

#include "base/parallel.h"
#include "binary/code/fit.h"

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
	MP_VEC_FREE(&cache->scratch);
}

static struct mp_error *add_site(struct mp_code_cache *cache, uint64_t address, mp_site_id *id)
{
	const struct mp_program *program = cache->shared->program;
	mp_lock_briefly(&cache->shared->lock);
	struct mp_instruction instruction = mp_code_at(&program->code, address);
	bool is_in_prologue = instruction.size && mp_program_in_prologue_or_epilogue(program, address);
	pthread_mutex_unlock(&cache->shared->lock);

	*id = instruction.size ? (mp_site_id)cache->sites.count : MP_EXTERNAL_SITE;
	if (instruction.size)
		MP_TRY(MP_PUSH(&cache->sites, (struct mp_code_site){address, instruction.flow, instruction.size, is_in_prologue,
															MP_NO_ID, MP_NO_ID}));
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
	mp_lock_briefly(&cache->shared->lock);
	uint64_t address = mp_code_call_site(&cache->shared->program->code, cache->sites.items[site].address);
	pthread_mutex_unlock(&cache->shared->lock);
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
	mp_lock_briefly(&cache->shared->lock);
	const struct mp_function_range *range = mp_function_range_at(&program->functions, first);
	uint64_t last = mp_code_block_end(&program->code, first, range ? range->end : UINT64_MAX);
	pthread_mutex_unlock(&cache->shared->lock);
	MP_TRY(mp_site_at(cache, last, end));
	cache->sites.items[site].block_end = *end;
	return NULL;
}

bool mp_cached_code_fits(struct mp_code_cache *cache, uint64_t from, uint64_t to)
{
	mp_lock_briefly(&cache->shared->lock);
	bool fits = mp_branch_fits(&cache->shared->program->code, from, to);
	pthread_mutex_unlock(&cache->shared->lock);
	return fits;
}

// The functions from here to `describe_locked` run under the lock.

static struct mp_error *add_source_chain(struct mp_code_cache *cache, mp_stack_id source, bool is_leaf,
										 mp_stack_id *chain)
{
	const struct mp_program *program = cache->shared->program;
	struct mp_counters *counters = cache->shared->counters;
	struct mp_stack stack = mp_stack_of(&program->stacks, source);
	MP_TRY(MP_RESIZE(&cache->scratch, stack.depth));
	for (size_t level = 0; level < stack.depth; level++) {
		struct mp_frame frame = *mp_frame_of(&program->stacks, stack.frames[level]);
		if (is_leaf && !level)
			frame = (struct mp_frame){.function = frame.function};
		if (!mp_names_find(&counters->names, frame.function))
			MP_TRY(mp_names_add(&counters->names, frame.function, mp_names_find(program->names, frame.function)));
		MP_TRY(mp_add_frame(&counters->contexts, &frame, &cache->scratch.items[stack.depth - 1 - level]));
	}
	return mp_add_stack(&cache->chains, cache->scratch.items, stack.depth, chain);
}

// With lines, a run is cut wherever the inlined callers change.
static struct mp_error *cut_into_pieces(struct mp_code_cache *cache, uint64_t first, uint64_t last)
{
	struct mp_program *program = cache->shared->program;
	if (!mp_code_is_straight(&program->code, first, last))
		return NULL;
	if (cache->shared->counters->kind != MP_LINE_CONTEXTS)
		return MP_PUSH(&cache->pieces, (struct mp_piece){first, last, EMPTY_CHAIN});
	uint32_t callers = MP_NO_ID;
	MP_EACH_INSTRUCTION(address, &program->code, first, last) {
		struct mp_instruction_source source;
		MP_TRY(mp_program_source_cached(program, address, &source));
		if (address == first || source.callers != callers) {
			struct mp_piece piece = {.first = address};
			MP_TRY(add_source_chain(cache, source.base, true, &piece.leaf));
			MP_TRY(MP_PUSH(&cache->pieces, piece));
		}
		cache->pieces.items[cache->pieces.count - 1].last = address;
		callers = source.callers;
	}
	return NULL;
}

static struct mp_error *describe_locked(struct mp_code_cache *cache, struct mp_code_site *site)
{
	struct mp_counters *counters = cache->shared->counters;
	if (counters->kind == MP_PROBE_CONTEXTS) {
		mp_frame_id frame;
		struct mp_frame call = mp_call_frame(site->address);
		MP_TRY(mp_add_frame(&counters->contexts, &call, &frame));
		return mp_add_stack(&cache->chains, &frame, 1, &site->as_caller);
	}
	struct mp_instruction_source source;
	MP_TRY(mp_program_source_cached(cache->shared->program, site->address, &source));
	MP_TRY(add_source_chain(cache, source.base, true, &site->as_leaf));
	return add_source_chain(cache, source.base, false, &site->as_caller);
}

struct mp_error *mp_describe_site(struct mp_code_cache *cache, mp_site_id site)
{
	if (cache->sites.items[site].as_caller != MP_NO_ID)
		return NULL;
	mp_lock_briefly(&cache->shared->lock);
	struct mp_error *error = describe_locked(cache, &cache->sites.items[site]);
	pthread_mutex_unlock(&cache->shared->lock);
	return error;
}

struct mp_error *mp_run_between(struct mp_code_cache *cache, mp_site_id first, mp_site_id last, uint32_t *run)
{
	MP_TRY(mp_keys_add(&cache->run_ends, (uint64_t)first << 32 | last, run));
	if (*run < cache->runs.count)
		return NULL;
	size_t first_piece = cache->pieces.count;
	mp_lock_briefly(&cache->shared->lock);
	struct mp_error *error =
		cut_into_pieces(cache, cache->sites.items[first].address, cache->sites.items[last].address);
	pthread_mutex_unlock(&cache->shared->lock);
	MP_TRY(error);
	return MP_PUSH(&cache->runs,
				   (struct mp_code_run){(uint32_t)first_piece, (uint32_t)(cache->pieces.count - first_piece)});
}
