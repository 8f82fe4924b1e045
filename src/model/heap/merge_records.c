#include "model/heap/merge_records.h"

#include "model/heap/copies.h"
#include "model/stack_batch.h"

enum { LOOK_AHEAD = 8 };

// The adding of one profile.
struct addition {
	struct mp_heap_merger *merger;
	const struct mp_heap *from;
	uint64_t weight;
	bool is_in_place; // its stacks and blocks have been moved into the sum
	struct mp_keys copies;
	mp_u32_vec stacks; // by stack of `from`: the same in the sum
	struct block_use {
		uint32_t sites;
		mp_block_id copy_plus_one;
	} *uses; // by block of `from`
	// Counters are added at the end, one column at a time.
	mp_block_pairs added;    // with parts of `from`
	mp_block_pairs unshared; // with parts of the sum
};

static void addition_deinit(struct addition *addition)
{
	mp_keys_deinit(&addition->copies);
	MP_VEC_FREE(&addition->stacks);
	MP_VEC_FREE(&addition->added);
	MP_VEC_FREE(&addition->unshared);
	free(addition->uses);
}

static uint64_t site_key(uint64_t record, mp_stack_id stack)
{
	return record << 32 | stack;
}

// A site that is new gets `next_place`.
static struct mp_error *find_site(struct mp_site_table *table, uint32_t record, mp_stack_id stack, size_t next_place,
								  uint32_t *number)
{
	MP_TRY(mp_keys_add(&table->keys, site_key(record, stack), number));
	return *number == table->places.count ? MP_PUSH(&table->places, (uint32_t)next_place) : NULL;
}

static struct mp_error *number_block(struct mp_heap_merger *merger, bool is_shared, mp_block_id *id)
{
	MP_TRY(mp_check_block_count(merger->is_shared.count));
	*id = (mp_block_id)merger->is_shared.count;
	return MP_PUSH(&merger->is_shared, is_shared);
}

static const struct mp_heap *blocks_of(const struct addition *addition)
{
	return addition->is_in_place ? &addition->merger->sum.heap : addition->from;
}

static mp_stack_id copy_of_stack(const struct addition *addition, mp_stack_id original)
{
	return addition->is_in_place ? original : addition->stacks.items[original];
}

// The copies of a context in several records share a block until something is added to one of them.
static struct mp_error *copy_block(struct addition *addition, mp_block_id original, mp_block_id *copy)
{
	struct block_use *use = &addition->uses[original];
	if (addition->is_in_place) {
		addition->merger->is_shared.items[original] = use->sites > 1;
		use->copy_plus_one = original + 1;
	} else if (!use->copy_plus_one) {
		MP_TRY(number_block(addition->merger, use->sites > 1, copy));
		MP_TRY(MP_PUSH(&addition->added, (struct mp_block_pair){*copy, original}));
		use->copy_plus_one = *copy + 1;
	}
	*copy = use->copy_plus_one - 1;
	return NULL;
}

static struct mp_error *add_to_site(struct addition *addition, struct mp_alloc_site *site, mp_block_id added)
{
	mp_block_id old = site->block;
	if (addition->merger->is_shared.items[old]) {
		MP_TRY(number_block(addition->merger, false, &site->block));
		MP_TRY(MP_PUSH(&addition->unshared, (struct mp_block_pair){site->block, old}));
	}
	return MP_PUSH(&addition->added, (struct mp_block_pair){site->block, added});
}

// A shared block may be new itself, so it is filled before it is copied.
static struct mp_error *add_counters(struct addition *addition)
{
	struct mp_heap *sum = &addition->merger->sum.heap;
	const struct mp_heap *part = blocks_of(addition);
	MP_TRY(mp_extend_columns(sum->columns, sum->schema, addition->merger->is_shared.count));
	sum->block_count = addition->merger->is_shared.count;
	mp_combine_columns(sum->columns, part->columns, sum->schema & part->schema, &addition->added, addition->weight);
	mp_combine_columns(sum->columns, sum->columns, sum->schema, &addition->unshared, 1);
	return NULL;
}

static struct mp_error *add_alloc_site(struct addition *addition, uint32_t record_id, const struct mp_alloc_site *site)
{
	struct mp_site_table *table = &addition->merger->alloc_sites;
	struct mp_heap_record *record = &addition->merger->sum.heap.records.items[record_id];
	struct mp_alloc_site copy = {copy_of_stack(addition, site->stack)};
	uint32_t number;
	if (mp_is_copy(&addition->copies, site))
		return mp_keys_add(&addition->merger->copied_sites, site_key(record_id, copy.stack), NULL);
	MP_TRY(find_site(table, record_id, copy.stack, record->alloc_sites.count, &number));
	addition->merger->bytes_in += addition->weight * mp_heap_metric(blocks_of(addition), site->block, MP_TOTAL_SIZE);
	if (table->places.items[number] < record->alloc_sites.count)
		return add_to_site(addition, &record->alloc_sites.items[table->places.items[number]], site->block);
	MP_TRY(copy_block(addition, site->block, &copy.block));
	return MP_PUSH(&record->alloc_sites, copy);
}

static struct mp_error *add_alloc_sites(struct addition *addition, uint32_t record_id,
										const struct mp_heap_record *from)
{
	const struct mp_alloc_site *sites = from->alloc_sites.items;
	size_t count = from->alloc_sites.count;
	MP_TRY(MP_RESERVE(&addition->merger->sum.heap.records.items[record_id].alloc_sites, count));
	for (size_t i = 0; i < count; i++) {
		if (i + LOOK_AHEAD < count)
			mp_keys_prefetch(&addition->merger->alloc_sites.keys,
							 site_key(record_id, copy_of_stack(addition, sites[i + LOOK_AHEAD].stack)));
		MP_TRY(add_alloc_site(addition, record_id, &sites[i]));
	}
	return NULL;
}

static struct mp_error *add_call_site(struct addition *addition, uint32_t record_id, const struct mp_call_site *site)
{
	struct mp_heap_merger *merger = addition->merger;
	struct mp_heap_record *record = &merger->sum.heap.records.items[record_id];
	struct mp_call_site copy = {copy_of_stack(addition, site->stack)};
	uint32_t number;
	MP_TRY(find_site(&merger->call_sites, record_id, copy.stack, record->call_sites.count, &number));
	if (merger->call_sites.places.items[number] == record->call_sites.count)
		MP_TRY(MP_PUSH(&record->call_sites, copy));
	for (size_t i = 0; i < site->callee_count; i++) {
		uint32_t callee;
		MP_TRY(mp_keys_add(&merger->callees, mp_callees_of(addition->from, site)[i], &callee));
		MP_TRY(mp_keys_add(&merger->calls, (uint64_t)number << 32 | callee, NULL));
	}
	return NULL;
}

static struct mp_error *add_records(struct addition *addition, const struct mp_profile *profile)
{
	struct mp_heap_merger *merger = addition->merger;
	struct mp_heap *heap = &merger->sum.heap;
	MP_TRY(mp_index_reserve(&merger->alloc_sites.keys.index, mp_heap_alloc_site_count(&profile->heap)));
	MP_TRY(MP_ALLOCATE(&addition->uses, profile->heap.block_count));
	MP_EACH(record, &profile->heap.records)
		MP_EACH(site, &record->alloc_sites)
			addition->uses[site->block].sites++;

	MP_EACH(record, &profile->heap.records) {
		struct mp_heap_record *copy;
		MP_TRY(mp_heap_record(heap, record->function, &copy));
		uint32_t id = (uint32_t)(copy - heap->records.items);
		MP_TRY(add_alloc_sites(addition, id, record));
		MP_EACH(site, &record->call_sites)
			MP_TRY(add_call_site(addition, id, site));
	}
	return add_counters(addition);
}

struct mp_error *mp_meet_schema(struct mp_heap_merger *merger, const struct mp_heap *added)
{
	struct mp_heap *heap = &merger->sum.heap;
	if (!mp_heap_alloc_site_count(added))
		return NULL;
	mp_schema had = added->schema | added->skipped_metrics;
	merger->seen_metrics |= had;
	merger->absent_metrics |= MP_SCHEMA_FULL & ~had;
	heap->skipped_metrics = (heap->skipped_metrics | added->skipped_metrics) & ~merger->absent_metrics;
	mp_schema kept = (MP_SCHEMA_FULL & ~merger->absent_metrics & ~heap->skipped_metrics) | MP_SCHEMA_CLANG;
	mp_free_columns(heap->columns, heap->schema & ~kept);
	heap->schema &= kept;
	return mp_heap_widen_schema(heap, kept);
}

static struct mp_error *take_parts(struct mp_heap_merger *merger, struct mp_profile *profile)
{
	struct mp_profile *sum = &merger->sum;
	MP_TRY(MP_RESIZE(&merger->is_shared, profile->heap.block_count));
	MP_SWAP(sum->stacks, profile->stacks);
	MP_EACH_METRIC(metric, profile->heap.schema)
		MP_SWAP(sum->heap.columns[metric], profile->heap.columns[metric]);
	sum->heap.schema = profile->heap.schema;
	sum->heap.block_count = profile->heap.block_count;
	return NULL;
}

struct mp_error *mp_merge_records(struct mp_heap_merger *merger, const struct mp_profile *profile, uint64_t weight,
								  struct mp_profile *spent)
{
	MP_AUTO(addition) addition = {merger, &profile->heap, weight, spent != NULL};
	MP_TRY(mp_find_copies(&profile->heap, &profile->stacks, &addition.copies));
	MP_TRY(spent ? take_parts(merger, spent)
				 : mp_copy_all_stacks(&merger->sum.stacks, &profile->stacks, &addition.stacks));
	MP_TRY(mp_meet_schema(merger, &profile->heap));
	return add_records(&addition, profile);
}

static int by_site_and_guid(const void *left, const void *right, void *context)
{
	const uint64_t *guids = context;
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
	return a >> 32 != b >> 32 ? MP_ORDER(a, b) : MP_ORDER(guids[(uint32_t)a], guids[(uint32_t)b]);
}

// Hands the callees to their sites, in rising order.
static struct mp_error *settle_callees(struct mp_heap_merger *merger)
{
	struct mp_heap *heap = &merger->sum.heap;
	const struct mp_site_table *table = &merger->call_sites;
	MP_SORT_WITH(&merger->calls.list, by_site_and_guid, merger->callees.list.items);
	MP_EACH(call, &merger->calls.list) {
		uint32_t number = (uint32_t)(*call >> 32);
		struct mp_heap_record *record = &heap->records.items[table->keys.list.items[number] >> 32];
		struct mp_call_site *site = &record->call_sites.items[table->places.items[number]];
		if (!site->callee_count++)
			site->first_callee = heap->callees.count;
		MP_TRY(MP_PUSH(&heap->callees, merger->callees.list.items[(uint32_t)*call]));
	}
	return NULL;
}

static struct mp_error *restore_copies(struct mp_heap_merger *merger)
{
	const struct mp_site_table *table = &merger->alloc_sites;
	MP_EACH(key, &merger->copied_sites.list) {
		struct mp_heap_record *record = &merger->sum.heap.records.items[*key >> 32];
		struct mp_alloc_site site = record->alloc_sites.items[table->places.items[mp_keys_find(&table->keys, *key)]];
		for (size_t more = mp_copies_stored(&merger->sum.stacks, site.stack, record->function); more > 1; more--)
			MP_TRY(MP_PUSH(&record->alloc_sites, site));
	}
	return NULL;
}

// A site whose count passes 32 bits is split into shares. Equal shares would pass for LLVM's copies of one, unless each
// has all its copies.
static struct mp_error *copy_sites_to_be_split(struct mp_heap_merger *merger)
{
	const struct mp_heap *heap = &merger->sum.heap;
	for (uint64_t record = 0; record < heap->records.count; record++)
		MP_EACH(site, &heap->records.items[record].alloc_sites)
			if (mp_heap_metric(heap, site->block, MP_ALLOC_COUNT) > UINT32_MAX)
				MP_TRY(mp_keys_add(&merger->copied_sites, site_key(record, site->stack), NULL));
	return NULL;
}

struct mp_error *mp_settle_records(struct mp_heap_merger *merger)
{
	const struct mp_heap *heap = &merger->sum.heap;
	uint64_t bytes = 0;
	MP_EACH(record, &heap->records)
		MP_EACH(site, &record->alloc_sites)
			bytes += mp_heap_metric(heap, site->block, MP_TOTAL_SIZE);
	MP_TRY(mp_check_balance(merger->bytes_in, bytes, "merging"));
	MP_TRY(copy_sites_to_be_split(merger));
	MP_TRY(restore_copies(merger));
	return settle_callees(merger);
}
