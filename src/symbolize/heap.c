#include "symbolize/heap.h"

#include "model/limits.h"
#include "model/stack_batch.h"
#include "symbolize/losses.h"

// Copying this many frames, however few a chain has, spares a branch that could not be predicted.
enum { SHORT_CHAIN = 8 };

// How much of a spot's inline chain has been noted as a call site.
enum noted { NOTED_NONE, NOTED_CALLERS, NOTED_ALL };

struct chain {
	uint32_t start; // in the builder's `chain_frames`
	uint32_t depth;
	enum noted noted;
};

// What a site of the addresses becomes.
struct context {
	mp_stack_id stack;
	uint32_t innermost; // the first of its spots that has frames, or MP_NO_ID if the site is not kept
};

struct builder {
	struct mp_profile *profile;
	struct mp_addresses *addresses;
	bool adds_up;
	struct mp_spot_frames found;
	struct chain *chains; // by spot
	mp_u32_vec chain_frames;
	struct context *contexts; // by site
	struct mp_keys callers;   // the functions with call sites, in order of the first
	struct mp_keys calls;     // a caller's number and a spot's, or if equal ones are added up, a chain's
};

static void builder_deinit(struct builder *builder)
{
	mp_spot_frames_deinit(&builder->found);
	free(builder->chains);
	MP_VEC_FREE(&builder->chain_frames);
	free(builder->contexts);
	mp_keys_deinit(&builder->callers);
	mp_keys_deinit(&builder->calls);
}

static struct mp_error *gather_chains(struct builder *builder)
{
	mp_u32_vec *frames = &builder->chain_frames;
	MP_TRY(MP_ALLOCATE(&builder->chains, builder->found.chains.count));
	MP_TRY(MP_APPEND(frames, builder->profile->stacks.members.items, builder->profile->stacks.members.count));
	for (size_t spot = 0; spot < builder->found.chains.count; spot++) {
		if (builder->found.chains.items[spot] == MP_NO_ID)
			continue;
		struct mp_stack chain = mp_stack_of(&builder->profile->stacks, builder->found.chains.items[spot]);
		builder->chains[spot] =
			(struct chain){(uint32_t)(chain.frames - builder->profile->stacks.members.items), (uint32_t)chain.depth};
	}
	return MP_RESIZE(frames, frames->count + SHORT_CHAIN);
}

static uint64_t function_at(const struct builder *builder, struct chain chain, size_t level)
{
	return mp_frame_of(&builder->profile->stacks, builder->chain_frames.items[chain.start + level])->function;
}

// A spot is a call site of each function in its chain, but for the very frame that allocates.
static struct mp_error *note_calls(struct builder *builder, uint32_t spot, enum noted wanted)
{
	struct chain *chain = &builder->chains[spot];
	uint32_t call = builder->adds_up ? builder->found.chains.items[spot] : spot;
	chain->noted = wanted;
	for (size_t level = wanted == NOTED_CALLERS; level < chain->depth; level++) {
		uint32_t caller;
		MP_TRY(mp_keys_add(&builder->callers, function_at(builder, *chain, level), &caller));
		MP_TRY(mp_keys_add(&builder->calls, (uint64_t)caller << 32 | call, NULL));
	}
	return NULL;
}

static struct mp_error *join_chains(struct builder *builder, struct mp_stack spots, struct mp_stack_batch *batch,
									struct context *context)
{
	mp_u32_vec *frames = &batch->members;
	const mp_frame_id *known = builder->chain_frames.items;
	size_t level = 0, start = frames->count, end = start;
	while (level < spots.depth && !builder->chains[spots.frames[level]].depth)
		level++;
	context->innermost = level < spots.depth ? spots.frames[level] : MP_NO_ID;
	for (enum noted wanted = NOTED_CALLERS; level < spots.depth; level++, wanted = NOTED_ALL) {
		struct chain chain = builder->chains[spots.frames[level]];
		if (MP_UNLIKELY(chain.noted < wanted))
			MP_TRY(note_calls(builder, spots.frames[level], wanted));
		if (MP_UNLIKELY(end + chain.depth + SHORT_CHAIN > frames->capacity)) {
			MP_TRY(mp_check_stack_limits(end - start + chain.depth, 0));
			MP_TRY(MP_RESERVE(frames, end + chain.depth + SHORT_CHAIN));
		}
		memcpy(frames->items + end, known + chain.start, SHORT_CHAIN * sizeof(*known));
		if (MP_UNLIKELY(chain.depth > SHORT_CHAIN))
			memcpy(frames->items + end, known + chain.start, chain.depth * sizeof(*known));
		end += chain.depth;
	}
	frames->count = end;
	return end > start ? mp_batch_end_stack(batch, &context->stack) : NULL;
}

// A guess at the frames of all stacks from a sample, so that their room is made at once and gets huge pages.
static size_t guess_frames(const struct builder *builder)
{
	enum { STRIDE = 61 };
	const mp_u32_vec *spots = &builder->addresses->stacks.members;
	size_t frames = 0;
	for (size_t i = STRIDE - 1; i < spots->count; i += STRIDE)
		frames += (size_t)STRIDE * builder->chains[spots->items[i]].depth;
	return MP_MIN(frames + frames / 8, MP_MAX_TOTAL_FRAMES);
}

static struct mp_error *add_stacks(struct builder *builder)
{
	const struct mp_addresses *addresses = builder->addresses;
	MP_AUTO(mp_stack_batch) batch = {&builder->profile->stacks};
	MP_TRY(gather_chains(builder));
	MP_TRY(mp_keys_reserve(&builder->calls, builder->chain_frames.count));
	MP_TRY(MP_ALLOCATE(&builder->contexts, addresses->sites.count));
	MP_TRY(mp_reserve_stacks(batch.stacks, addresses->sites.count, guess_frames(builder)));
	for (size_t i = 0; i < addresses->sites.count; i++)
		MP_TRY(join_chains(builder, mp_stack_of(&addresses->stacks, addresses->sites.items[i].stack), &batch,
						   &builder->contexts[i]));
	return mp_batch_flush(&batch);
}

// The metrics that every kept site has, and those of clang's that any has.
static mp_schema common_schema(const struct builder *builder)
{
	const struct mp_addresses *addresses = builder->addresses;
	mp_schema common = addresses->schema;
	for (size_t i = 0; i < addresses->sites.count; i++)
		if (builder->contexts[i].innermost != MP_NO_ID)
			common &= addresses->sites.items[i].schema;
	return common | (addresses->schema & MP_SCHEMA_CLANG);
}

// Pairs each site that is to be added to an earlier one with that, and lists the others that have frames.
static struct mp_error *choose_sites(struct builder *builder, mp_u32_vec *kept, mp_block_pairs *repeats)
{
	MP_AUTO_FREE uint32_t *first_plus_one = NULL; // by stack
	MP_TRY(MP_ALLOCATE(&first_plus_one, builder->adds_up ? mp_stack_count(&builder->profile->stacks) : 0));
	for (uint32_t site = 0; site < builder->addresses->sites.count; site++) {
		struct context *context = &builder->contexts[site];
		if (context->innermost == MP_NO_ID)
			continue;
		if (builder->adds_up && first_plus_one[context->stack]) {
			MP_TRY(MP_PUSH(repeats, (struct mp_block_pair){first_plus_one[context->stack] - 1, site}));
			context->innermost = MP_NO_ID;
			continue;
		}
		if (builder->adds_up)
			first_plus_one[context->stack] = site + 1;
		MP_TRY(MP_PUSH(kept, site));
	}
	return NULL;
}

// The columns move to the heap and lose the sites that are not kept. The account needs the sizes of those too.
static struct mp_error *move_blocks(struct builder *builder)
{
	struct mp_addresses *addresses = builder->addresses;
	struct mp_heap *heap = &builder->profile->heap;
	mp_schema schema = common_schema(builder);
	MP_AUTO_FREE mp_u32_vec kept = {0};
	MP_AUTO_FREE mp_block_pairs repeats = {0};
	MP_TRY(choose_sites(builder, &kept, &repeats));
	MP_EACH_METRIC(metric, schema & addresses->stored) {
		mp_u64_vec *column = &heap->columns[metric];
		if (metric == MP_TOTAL_SIZE)
			MP_TRY(MP_APPEND(column, addresses->columns[metric].items, addresses->sites.count));
		else
			MP_SWAP(*column, addresses->columns[metric]);
		mp_combine_columns(heap->columns, heap->columns, MP_SCHEMA_OF(metric), &repeats, 1);
		for (size_t i = 0; i < kept.count; i++)
			column->items[i] = column->items[kept.items[i]];
		column->count = kept.count;
	}
	heap->schema = schema & addresses->stored;
	heap->skipped_metrics = schema & ~addresses->stored;
	heap->block_count = kept.count;
	for (size_t i = 0; addresses->buckets.count && i < kept.count; i++)
		MP_TRY(MP_PUSH(&heap->first_buckets, addresses->sites.items[kept.items[i]].first_bucket));
	MP_SWAP(heap->buckets, addresses->buckets);
	return NULL;
}

// A context goes to each function of its innermost inline chain, so twice to one that occurs there twice.
static struct mp_error *add_alloc_sites(struct builder *builder)
{
	struct mp_heap *heap = &builder->profile->heap;
	MP_AUTO_FREE uint32_t *records_plus_one = NULL; // beside `chain_frames`
	MP_TRY(MP_ALLOCATE(&records_plus_one, builder->chain_frames.count));
	for (uint32_t i = 0, block = 0; i < builder->addresses->sites.count; i++) {
		struct context context = builder->contexts[i];
		if (context.innermost == MP_NO_ID)
			continue;
		struct chain chain = builder->chains[context.innermost];
		struct mp_alloc_site site = {context.stack, block++, builder->addresses->sites.items[i].read_at};
		for (size_t level = 0; level < chain.depth; level++) {
			uint32_t *known = &records_plus_one[chain.start + level];
			if (!*known) {
				struct mp_heap_record *record;
				MP_TRY(mp_heap_record(heap, function_at(builder, chain, level), &record));
				*known = (uint32_t)(record - heap->records.items) + 1;
			}
			MP_TRY(MP_PUSH(&heap->records.items[*known - 1].alloc_sites, site));
		}
	}
	return NULL;
}

// The calls were noted in the order that LLVM gives both to new records and to the sites within one.
static struct mp_error *add_call_sites(struct builder *builder)
{
	MP_EACH(call, &builder->calls.list) {
		struct mp_heap_record *record;
		MP_TRY(mp_heap_record(&builder->profile->heap, builder->callers.list.items[*call >> 32], &record));
		mp_stack_id chain = builder->adds_up ? (uint32_t)*call : builder->found.chains.items[(uint32_t)*call];
		MP_TRY(MP_PUSH(&record->call_sites, (struct mp_call_site){chain}));
	}
	return NULL;
}

// An audit reads past blocks that it cannot place, and has said so. A sum at the limit has stopped there.
static struct mp_error *check_balance(const struct mp_profile *profile, const struct mp_addresses *addresses,
									  const struct mp_log *log)
{
	uint64_t bytes = mp_left_out(&profile->account);
	MP_EACH(size, &profile->heap.columns[MP_TOTAL_SIZE])
		MP_TRY(mp_add_exactly(&bytes, *size, 1));
	if (bytes == UINT64_MAX)
		return mp_add_exactly(&bytes, 1, 1);
	return log->audit ? NULL : mp_check_balance(addresses->bytes_read, bytes, "symbolizing");
}

struct mp_error *mp_symbolize_heap(struct mp_profile *profile, struct mp_addresses *addresses,
								   struct mp_symbolize_options options, struct mp_log *log)
{
	MP_AUTO(builder) builder = {profile, addresses, options.adds_up};
	MP_TRY(mp_look_up_spots(&builder.found, profile, addresses, options.binaries, options.threads, log));
	MP_TRY(add_stacks(&builder));
	MP_TRY(move_blocks(&builder));
	MP_TRY(add_alloc_sites(&builder));
	MP_TRY(add_call_sites(&builder));
	MP_TRY(mp_account_for_sites(profile, addresses, &builder.found));
	return check_balance(profile, addresses, log);
}
