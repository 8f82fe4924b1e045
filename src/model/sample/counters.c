#include "model/sample/counters.h"

#include "model/sample/counts.h"

struct mp_kind mp_kind_of_counters(const struct mp_counters *counters)
{
	struct mp_kind kind = {MP_HOLDS_COUNTERS};
	if (!counters->ranges.list.count && !counters->branches.list.count)
		return kind;
	kind.has[MP_BRANCHES] = mp_presence(counters->kind != MP_ADDRESS_SAMPLES);
	kind.has[MP_CONTEXTS] = mp_presence(mp_kind_has_contexts(counters->kind));
	// The empty context belongs to both kinds that have contexts.
	if (counters->contexts.frames.count)
		kind.has[MP_PROBES] = mp_presence(counters->kind == MP_PROBE_CONTEXTS);
	return kind;
}

struct mp_error *mp_counters_add_context(struct mp_counters *counters, const mp_frame_id *frames, size_t depth,
										 bool was_inlined, mp_stack_id *context)
{
	MP_TRY(mp_add_stack(&counters->contexts, frames, depth, context));
	MP_TRY(MP_RESIZE(&counters->was_inlined, mp_stack_count(&counters->contexts)));
	counters->was_inlined.items[*context] |= was_inlined;
	return NULL;
}

static uint64_t hash_count(const struct mp_count *count, mp_stack_id context)
{
	return mp_hash_pair(count->from ^ (uint64_t)context << 32, count->to);
}

struct mp_error *mp_count_table_add(struct mp_count_table *table, struct mp_count count)
{
	uint64_t hash = hash_count(&count, count.context);
	for (struct mp_probe probe = mp_probe(hash); mp_index_next(&table->index, &probe);) {
		struct mp_count *known = &table->list.items[probe.id];
		if (known->from == count.from && known->to == count.to && known->context == count.context)
			return mp_add_samples(&known->count, count.count);
	}
	MP_TRY(MP_RESERVE(&table->list, table->list.count + 1));
	MP_TRY(mp_index_add(&table->index, hash, table->list.count));
	table->list.items[table->list.count++] = count;
	return NULL;
}

struct mp_error *mp_count_table_add_all(struct mp_count_table *table, const struct mp_count_table *other,
										const mp_stack_id *contexts, uint64_t weight)
{
	enum { LOOK_AHEAD = 8 };
	MP_EACH(item, &other->list) {
		if (other->list.items + other->list.count - item > LOOK_AHEAD)
			mp_index_prefetch(&table->index, hash_count(&item[LOOK_AHEAD], contexts[item[LOOK_AHEAD].context]));
		struct mp_count count = {item->from, item->to, item->count, contexts[item->context]};
		MP_TRY(mp_weigh_samples(&count.count, weight));
		MP_TRY(mp_count_table_add(table, count));
	}
	return NULL;
}

struct mp_error *mp_counters_add_all(struct mp_counters *counters, const struct mp_counters *other, uint64_t weight)
{
	MP_AUTO(mp_stack_copier) copier = {.from = &other->contexts, .to = &counters->contexts};
	MP_AUTO_FREE mp_stack_id *contexts = NULL;
	MP_TRY(MP_ALLOCATE(&contexts, mp_stack_count(&other->contexts)));
	for (mp_stack_id context = 0; context < mp_stack_count(&other->contexts); context++) {
		MP_TRY(mp_copy_stack(&copier, context, &contexts[context]));
		MP_TRY(MP_RESIZE(&counters->was_inlined, mp_stack_count(&counters->contexts)));
		counters->was_inlined.items[contexts[context]] |= other->was_inlined.items[context];
	}
	MP_TRY(mp_names_add_all(&counters->names, &other->names));
	MP_TRY(mp_count_table_add_all(&counters->ranges, &other->ranges, contexts, weight));
	return mp_count_table_add_all(&counters->branches, &other->branches, contexts, weight);
}

static int compare_counts(const void *first, const void *second)
{
	const struct mp_count *a = first, *b = second;
	return a->from != b->from ? MP_ORDER(a->from, b->from) : MP_ORDER(a->to, b->to);
}

// A counting sort. Each context's entry in `ends` starts out as its start, and moves on as it is filled.
static struct mp_error *group_by_context(struct mp_count_table *table, size_t contexts)
{
	MP_AUTO_FREE struct mp_count *unsorted = table->list.items;
	size_t count = table->list.capacity = table->list.count;
	MP_TRY(MP_ALLOCATE(&table->list.items, count));
	MP_TRY(MP_RESIZE(&table->ends, contexts + 1));
	uint32_t *ends = table->ends.items;
	for (size_t i = 0; i < count; i++)
		ends[unsorted[i].context + 1]++;
	for (size_t context = 1; context < contexts; context++)
		ends[context] += ends[context - 1];
	for (size_t i = 0; i < count; i++)
		table->list.items[ends[unsorted[i].context]++] = unsorted[i];
	table->ends.count = contexts;
	return NULL;
}

static struct mp_error *finish_table(struct mp_count_table *table, size_t contexts)
{
	mp_index_deinit(&table->index);
	MP_TRY(group_by_context(table, contexts));
	for (mp_stack_id context = 0; context < contexts; context++) {
		struct mp_counts counts = mp_counts_of(table, context);
		mp_sort((void *)counts.items, counts.count, sizeof(*counts.items), compare_counts);
	}
	return NULL;
}

struct mp_error *mp_counters_finish(struct mp_counters *counters)
{
	MP_TRY(finish_table(&counters->ranges, mp_stack_count(&counters->contexts)));
	MP_TRY(finish_table(&counters->mispredictions, 1));
	return finish_table(&counters->branches, mp_stack_count(&counters->contexts));
}

void mp_count_table_deinit(struct mp_count_table *table)
{
	MP_VEC_FREE(&table->list);
	mp_index_deinit(&table->index);
	MP_VEC_FREE(&table->ends);
}

void mp_counters_deinit(struct mp_counters *counters)
{
	mp_stacks_deinit(&counters->contexts);
	mp_names_deinit(&counters->names);
	MP_VEC_FREE(&counters->was_inlined);
	mp_count_table_deinit(&counters->ranges);
	mp_count_table_deinit(&counters->branches);
	mp_count_table_deinit(&counters->mispredictions);
}
