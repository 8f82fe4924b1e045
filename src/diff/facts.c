#include "diff/facts.h"

#include "base/hash.h"
#include "formats/indexed/indexed.h"
#include "model/limits.h"

static uint64_t hash_text(struct mp_str text)
{
	return text.size ? mp_hash_bytes(text.data, text.size) : 0;
}

// Catches up with the stacks that the pool has by now.
static struct mp_error *hash_stacks(struct mp_facts *facts)
{
	while (facts->stack_hashes.count < mp_stack_count(facts->stacks)) {
		struct mp_stack stack = mp_stack_of(facts->stacks, (mp_stack_id)facts->stack_hashes.count);
		uint64_t hash = 1;
		for (size_t level = 0; level < stack.depth; level++) {
			const struct mp_frame *frame = mp_frame_of(facts->stacks, stack.frames[level]);
			hash = mp_hash_pair(hash ^ frame->function, (uint64_t)frame->line_offset << 32 | frame->column);
			hash += frame->is_inline;
		}
		MP_TRY(MP_PUSH(&facts->stack_hashes, hash));
	}
	return NULL;
}

static struct mp_error *add_fact(struct mp_facts *facts, struct mp_fact fact)
{
	MP_TRY(hash_stacks(facts));
	fact.subject = mp_hash_pair(mp_hash_pair(hash_text(mp_str(fact.what)), fact.function), hash_text(fact.name));
	if (fact.stack != MP_NO_ID)
		fact.subject = mp_hash_pair(fact.subject, facts->stack_hashes.items[fact.stack]);
	return MP_PUSH(&facts->list, fact);
}

static struct mp_error *add_number(struct mp_facts *facts, const char *what, uint64_t function, mp_stack_id stack,
								   uint64_t value)
{
	return add_fact(
		facts, (struct mp_fact){.what = what, .function = function, .stack = stack, .block = MP_NO_ID, .value = value});
}

static struct mp_error *add_named(struct mp_facts *facts, const char *what, struct mp_str name, uint64_t value)
{
	return add_fact(facts,
					(struct mp_fact){.what = what, .name = name, .stack = MP_NO_ID, .block = MP_NO_ID, .value = value});
}

static struct mp_error *add_heap_record(struct mp_facts *facts, const struct mp_heap_record *record, mp_schema schema)
{
	const struct mp_heap *heap = &facts->profile->heap;
	MP_TRY(add_number(facts, "record", record->function, MP_NO_ID, 1));
	MP_EACH(site, &record->alloc_sites) {
		struct mp_fact fact = {
			.what = "allocation site", .function = record->function, .stack = site->stack, .block = site->block};
		MP_EACH_METRIC(metric, schema)
			fact.value = mp_hash_u64(fact.value + 1) + mp_heap_metric(heap, site->block, metric);
		MP_TRY(add_fact(facts, fact));
	}
	MP_EACH(site, &record->call_sites) {
		MP_TRY(add_number(facts, "call site", record->function, site->stack, 1));
		for (size_t i = 0; i < site->callee_count; i++)
			MP_TRY(add_number(facts, "callee", mp_callees_of(heap, site)[i], site->stack, 1));
	}
	return NULL;
}

static struct mp_error *add_heap(struct mp_facts *facts, mp_schema schema)
{
	const struct mp_heap *heap = &facts->profile->heap;
	MP_EACH(record, &heap->records)
		MP_TRY(add_heap_record(facts, record, schema));
	MP_EACH_METRIC(metric, heap->schema & ~schema) {
		bool is_used = false;
		MP_EACH(value, &heap->columns[metric])
			is_used |= *value != 0;
		if (is_used)
			MP_TRY(add_named(facts, "field", mp_str(mp_metrics[metric].name), 1));
	}
	return NULL;
}

static struct mp_error *add_data_record(struct mp_facts *facts, const struct mp_data_record *record)
{
	const struct mp_strings *strings = &facts->profile->data_access.strings;
	struct mp_fact fact = {
		.what = "data accesses", .stack = MP_NO_ID, .block = MP_NO_ID, .value = record->access_count};
	if (record->is_literal)
		fact.function = record->key;
	else
		fact.name = mp_strings_get(strings, (mp_string_id)record->key);
	MP_TRY(add_fact(facts, fact));
	if (!record->locations.count)
		return NULL;
	fact.what = "checksum of data locations";
	fact.value = 0;
	MP_EACH(location, &record->locations)
		fact.value += mp_hash_pair(hash_text(mp_strings_get(strings, location->file)), location->line);
	return add_fact(facts, fact);
}

static struct mp_error *add_data_access(struct mp_facts *facts)
{
	const struct mp_data_access *data = &facts->profile->data_access;
	MP_EACH(record, &data->records)
		MP_TRY(add_data_record(facts, record));
	MP_EACH(symbol, &data->cold_symbols.list)
		MP_TRY(add_named(facts, "cold symbol", mp_strings_get(&data->strings, (mp_string_id)*symbol), 1));
	MP_EACH(literal, &data->cold_literals.list)
		MP_TRY(add_number(facts, "cold literal", *literal, MP_NO_ID, 1));
	return NULL;
}

static struct mp_error *add_pgo(struct mp_facts *facts)
{
	const struct mp_pgo *pgo = &facts->profile->pgo;
	if (!pgo->container_version)
		return NULL;
	struct mp_str counters = mp_pgo_counter_contents(pgo);
	const char *what = "checksum of PGO data";
	MP_TRY(add_named(facts, what, mp_str("counters"), hash_text(counters)));
	const struct {
		const char *name;
		const struct mp_buffer *bytes;
	} parts[] = {{"binary ids", &pgo->binary_ids},
				 {"vtable names", &pgo->vtable_names},
				 {"temporal traces", &pgo->temporal_traces}};
	for (size_t i = 0; i < MP_COUNT(parts); i++)
		if (parts[i].bytes->size > sizeof(uint64_t)) // more than its own size
			MP_TRY(add_named(facts, what, mp_str(parts[i].name), hash_text(mp_buffer_str(parts[i].bytes))));
	return NULL;
}

// Callers are in `frames`, which is filled from its end; the leaf goes before the last `depth - 1`.
struct sample_walk {
	struct mp_facts *facts;
	mp_u32_vec frames;
};

static void sample_walk_deinit(struct sample_walk *walk)
{
	MP_VEC_FREE(&walk->frames);
}

static struct mp_error *place_leaf(struct sample_walk *walk, const struct mp_sample_node *node,
								   struct mp_sample_location at, size_t depth, mp_stack_id *stack)
{
	mp_frame_id *leaf = walk->frames.items + walk->frames.count - depth;
	struct mp_frame frame = {node->function, at.offset, at.discriminator, node->depth > 0};
	MP_TRY(mp_add_frame(&walk->facts->own_stacks, &frame, leaf));
	return mp_add_stack(&walk->facts->own_stacks, leaf, depth, stack);
}

static struct mp_error *add_counts(struct sample_walk *walk, const struct mp_sample_node *node, size_t depth,
								   const char *what, const struct mp_sample_table *table)
{
	MP_EACH(entry, table) {
		mp_stack_id stack;
		MP_TRY(place_leaf(walk, node, entry->at, depth, &stack));
		MP_TRY(add_number(walk->facts, what, entry->function, stack, entry->count));
	}
	return NULL;
}

static struct mp_error *add_node(struct sample_walk *walk, const struct mp_sample_node *node, size_t depth)
{
	mp_stack_id stack;
	MP_TRY(place_leaf(walk, node, (struct mp_sample_location){0}, depth, &stack));
	MP_TRY(add_number(walk->facts, "total samples", 0, stack, node->total));
	if (node->head && !node->depth)
		MP_TRY(add_number(walk->facts, "head samples", 0, stack, node->head));
	if (node->checksum)
		MP_TRY(add_number(walk->facts, "probe checksum", 0, stack, node->checksum));
	if (node->attributes)
		MP_TRY(add_number(walk->facts, "attributes", 0, stack, node->attributes));
	MP_TRY(add_counts(walk, node, depth, "samples", &node->records));
	MP_TRY(add_counts(walk, node, depth, "call target", &node->targets));
	if (node->vtables)
		MP_TRY(add_counts(walk, node, depth, "vtable", node->vtables));
	MP_EACH(call, &node->inlinees) {
		MP_TRY(place_leaf(walk, node, call->at, depth, &stack));
		MP_TRY(add_node(walk, call->inlinee, depth + 1));
	}
	return NULL;
}

static struct mp_error *add_samples(struct mp_facts *facts)
{
	const struct mp_profile *profile = facts->profile;
	MP_AUTO(sample_walk) walk = {facts};
	MP_EACH(root, &profile->samples.roots) {
		struct mp_stack context = mp_stack_of(&profile->stacks, (*root)->context);
		MP_TRY(MP_RESIZE(&walk.frames, MP_MAX(walk.frames.count, context.depth + MP_MAX_INLINE_DEPTH + 1)));
		mp_frame_id *leaf = walk.frames.items + walk.frames.count - context.depth;
		for (size_t level = 1; level < context.depth; level++)
			MP_TRY(
				mp_add_frame(&facts->own_stacks, mp_frame_of(&profile->stacks, context.frames[level]), &leaf[level]));
		MP_TRY(add_node(&walk, *root, context.depth));
	}

	const struct {
		const char *name;
		bool is_set;
	} flags[] = {{"probes", profile->samples.has_probes},
				 {"contexts", profile->samples.has_contexts},
				 {"pre-inlined", profile->samples.is_preinlined},
				 {"flow-sensitive", profile->samples.is_flow_sensitive},
				 {"partial", profile->samples.is_partial}};
	for (size_t i = 0; i < MP_COUNT(flags); i++)
		if (flags[i].is_set)
			MP_TRY(add_named(facts, "flag", mp_str(flags[i].name), 1));
	MP_EACH(symbol, &profile->samples.symbols.list)
		MP_TRY(add_named(facts, "listed symbol", *symbol, 1));
	return NULL;
}

static int by_subject_and_value(const void *untyped_a, const void *untyped_b)
{
	const struct mp_fact *a = untyped_a, *b = untyped_b;
	return a->subject != b->subject ? MP_ORDER(a->subject, b->subject) : MP_ORDER(a->value, b->value);
}

struct mp_error *mp_list_facts(struct mp_facts *facts, const struct mp_profile *profile, mp_schema schema)
{
	facts->profile = profile;
	facts->stacks = profile->kind == MP_HEAP_PROFILE ? &profile->stacks : &facts->own_stacks;
	MP_TRY(add_heap(facts, schema));
	MP_TRY(add_data_access(facts));
	MP_TRY(add_pgo(facts));
	MP_TRY(add_samples(facts));
	MP_SORT(&facts->list, by_subject_and_value);
	return NULL;
}

void mp_facts_deinit(struct mp_facts *facts)
{
	MP_VEC_FREE(&facts->list);
	mp_stacks_deinit(&facts->own_stacks);
	MP_VEC_FREE(&facts->stack_hashes);
}
