#include "formats/sample_binary/encode.h"

#include "model/sample/summary.h"

static struct mp_error *gather_callees(struct mp_keys *guids, const struct mp_sample_table *table)
{
	MP_EACH(entry, table)
		MP_TRY(mp_keys_add(guids, entry->function, NULL));
	return NULL;
}

static struct mp_error *survey_node(struct mp_sample_encoder *encoder, const struct mp_sample_node *node)
{
	encoder->has_vtables |= node->vtables && node->vtables->count;
	encoder->has_attributes |= node->attributes != 0;
	MP_TRY(gather_callees(&encoder->name_indexes, &node->targets));
	if (node->vtables)
		MP_TRY(gather_callees(&encoder->name_indexes, node->vtables));
	MP_TRY(gather_callees(&encoder->name_indexes, &node->inlinees));
	MP_EACH(site, &node->inlinees)
		MP_TRY(survey_node(encoder, site->inlinee));
	return NULL;
}

static int compare_names(const void *left, const void *right)
{
	const struct mp_listed_name *a = left, *b = right;
	int order = mp_str_compare(a->text, b->text);
	return order ? order : MP_ORDER(a->guid, b->guid);
}

static struct mp_error *list_names(struct mp_sample_encoder *encoder)
{
	const struct mp_profile *profile = encoder->profile;
	MP_EACH(root, &encoder->roots) {
		struct mp_stack context = mp_stack_of(&profile->stacks, (*root)->context);
		for (size_t i = 0; i < context.depth; i++)
			MP_TRY(
				mp_keys_add(&encoder->name_indexes, mp_frame_of(&profile->stacks, context.frames[i])->function, NULL));
		MP_TRY(survey_node(encoder, *root));
	}
	MP_EACH(guid, &encoder->name_indexes.list) {
		struct mp_str text = mp_sample_name(&profile->names, *guid);
		encoder->has_named |= text.size != 0;
		encoder->has_unnamed |= !text.size;
		encoder->has_unique_suffix |= mp_str_find(text, ".__uniq.") != NULL;
		MP_TRY(MP_PUSH(&encoder->names, (struct mp_listed_name){text, *guid}));
	}
	// A hash does not show the suffix. Probes turn it on, and llvm-profdata leaves its flag out of a table of hashes.
	encoder->has_unique_suffix |=
		encoder->has_unnamed && (profile->samples.has_unique_names || profile->samples.has_probes);
	MP_SORT(&encoder->names, compare_names);
	mp_keys_clear(&encoder->name_indexes);
	MP_EACH(name, &encoder->names)
		MP_TRY(mp_keys_add(&encoder->name_indexes, name->guid, NULL));
	return NULL;
}

static int compare_contexts(const void *left, const void *right, void *untyped)
{
	const struct mp_sample_encoder *encoder = untyped;
	return mp_compare_sample_contexts(encoder->profile, encoder->roots.items[*(const uint32_t *)left]->context,
									  encoder->roots.items[*(const uint32_t *)right]->context);
}

static struct mp_error *assign_keys(struct mp_sample_encoder *encoder)
{
	MP_TRY(MP_RESIZE(&encoder->keys, encoder->roots.count));
	for (uint32_t i = 0; i < encoder->roots.count; i++) {
		if (encoder->profile->samples.has_contexts)
			MP_TRY(MP_PUSH(&encoder->by_context, i));
		else
			encoder->keys.items[i] = mp_keys_find(&encoder->name_indexes, encoder->roots.items[i]->function);
	}
	MP_SORT_WITH(&encoder->by_context, compare_contexts, encoder);
	for (uint32_t i = 0; i < encoder->by_context.count; i++)
		encoder->keys.items[encoder->by_context.items[i]] = i;
	return NULL;
}

struct mp_error *mp_sample_encoder_init(struct mp_sample_encoder *encoder, const struct mp_profile *profile)
{
	*encoder = (struct mp_sample_encoder){.profile = profile};
	MP_TRY(mp_check_samples_are_whole(profile));
	MP_TRY(mp_list_sample_roots(profile, &encoder->roots));
	MP_TRY(list_names(encoder));
	return assign_keys(encoder);
}

void mp_sample_encoder_deinit(struct mp_sample_encoder *encoder)
{
	MP_VEC_FREE(&encoder->roots);
	MP_VEC_FREE(&encoder->names);
	mp_keys_deinit(&encoder->name_indexes);
	MP_VEC_FREE(&encoder->by_context);
	MP_VEC_FREE(&encoder->keys);
	MP_VEC_FREE(&encoder->offsets);
	MP_VEC_FREE(&encoder->records);
	MP_VEC_FREE(&encoder->callees);
	MP_VEC_FREE(&encoder->inlinees);
}

static void put_name(const struct mp_sample_encoder *encoder, struct mp_buffer *out, uint64_t guid)
{
	mp_put_uleb128(out, mp_keys_find(&encoder->name_indexes, guid));
}

static void put_location(struct mp_buffer *out, struct mp_sample_location at)
{
	mp_put_uleb128(out, at.offset);
	mp_put_uleb128(out, at.discriminator);
}

static void put_c_string(struct mp_buffer *out, struct mp_str text)
{
	mp_put_str(out, text);
	mp_put_char(out, '\0');
}

struct mp_error *mp_encode_summary(struct mp_sample_encoder *encoder, struct mp_buffer *out)
{
	struct mp_sample_summary summary;
	MP_TRY(mp_sample_summarize(&encoder->roots, encoder->profile->samples.has_contexts, &summary));
	mp_put_uleb128(out, summary.sum);
	mp_put_uleb128(out, summary.greatest_count);
	mp_put_uleb128(out, summary.greatest_head);
	mp_put_uleb128(out, summary.counts);
	mp_put_uleb128(out, summary.functions);
	mp_put_uleb128(out, MP_CUTOFF_COUNT);
	for (size_t i = 0; i < MP_CUTOFF_COUNT; i++) {
		mp_put_uleb128(out, summary.percentiles[i].cutoff);
		mp_put_uleb128(out, summary.percentiles[i].least_count);
		mp_put_uleb128(out, summary.percentiles[i].counts);
	}
	return NULL;
}

struct mp_error *mp_encode_names(struct mp_sample_encoder *encoder, struct mp_buffer *out)
{
	mp_put_uleb128(out, encoder->names.count);
	MP_EACH(name, &encoder->names) {
		if (encoder->writes_guids)
			mp_put_u64(out, name->guid);
		else
			put_c_string(out, name->text);
	}
	return NULL;
}

struct mp_error *mp_encode_contexts(struct mp_sample_encoder *encoder, struct mp_buffer *out)
{
	const struct mp_stacks *stacks = &encoder->profile->stacks;
	mp_put_uleb128(out, encoder->by_context.count);
	MP_EACH(position, &encoder->by_context) {
		struct mp_stack context = mp_stack_of(stacks, encoder->roots.items[*position]->context);
		mp_put_uleb128(out, context.depth);
		for (size_t i = context.depth; i-- > 0;) {
			const struct mp_frame *frame = mp_frame_of(stacks, context.frames[i]);
			put_name(encoder, out, frame->function);
			put_location(out, mp_frame_location(frame));
		}
	}
	return NULL;
}

// Writes the callees at one location, and steps `next` past them.
static void put_callees(const struct mp_sample_encoder *encoder, struct mp_buffer *out, struct mp_sample_location at,
						size_t *next)
{
	size_t count = mp_count_at_location(&encoder->callees, *next, at);
	mp_put_uleb128(out, count);
	for (size_t i = *next; i < *next + count; i++) {
		put_name(encoder, out, encoder->callees.items[i].function);
		mp_put_uleb128(out, encoder->callees.items[i].count);
	}
	*next += count;
}

static struct mp_error *put_records(struct mp_sample_encoder *encoder, struct mp_buffer *out,
									const struct mp_sample_node *node)
{
	encoder->records.count = encoder->callees.count = 0;
	MP_TRY(mp_list_by_name(&encoder->profile->names, &node->records, &encoder->records));
	MP_TRY(mp_list_by_count(&encoder->profile->names, &node->targets, &encoder->callees));
	size_t next = 0;
	mp_put_uleb128(out, encoder->records.count);
	MP_EACH(record, &encoder->records) {
		put_location(out, record->at);
		mp_put_uleb128(out, record->count);
		put_callees(encoder, out, record->at, &next);
	}
	return NULL;
}

static struct mp_error *put_vtables(struct mp_sample_encoder *encoder, struct mp_buffer *out,
									const struct mp_sample_node *node)
{
	mp_sample_entries *vtables = &encoder->callees;
	vtables->count = 0;
	if (node->vtables)
		MP_TRY(mp_list_by_name(&encoder->profile->names, node->vtables, vtables));
	size_t sites = 0;
	for (size_t next = 0; next < vtables->count; sites++)
		next += mp_count_at_location(vtables, next, vtables->items[next].at);
	mp_put_uleb128(out, sites);
	for (size_t next = 0; next < vtables->count;) {
		put_location(out, vtables->items[next].at);
		put_callees(encoder, out, vtables->items[next].at, &next);
	}
	return NULL;
}

typedef struct mp_error *node_writer(struct mp_sample_encoder *encoder, struct mp_buffer *out,
									 const struct mp_sample_node *node);

static struct mp_error *put_inlinees(struct mp_sample_encoder *encoder, struct mp_buffer *out,
									 const struct mp_sample_node *node, node_writer *put_inlinee)
{
	size_t first = encoder->inlinees.count;
	MP_TRY(mp_list_by_name(&encoder->profile->names, &node->inlinees, &encoder->inlinees));
	mp_put_uleb128(out, node->inlinees.count);
	for (size_t i = first; i < encoder->inlinees.count; i++) {
		struct mp_sample_entry site = encoder->inlinees.items[i];
		put_location(out, site.at);
		put_name(encoder, out, site.function);
		MP_TRY(put_inlinee(encoder, out, site.inlinee));
	}
	encoder->inlinees.count = first;
	return NULL;
}

static struct mp_error *put_body(struct mp_sample_encoder *encoder, struct mp_buffer *out,
								 const struct mp_sample_node *node)
{
	mp_put_uleb128(out, node->total);
	MP_TRY(put_records(encoder, out, node));
	MP_TRY(put_inlinees(encoder, out, node, put_body));
	return encoder->writes_vtables ? put_vtables(encoder, out, node) : NULL;
}

static bool is_chosen(const struct mp_sample_encoder *encoder, const struct mp_sample_node *root)
{
	return encoder->choice != (root->inlinees.count ? MP_ROOTS_WITHOUT_INLINEES : MP_ROOTS_WITH_INLINEES);
}

struct mp_error *mp_encode_nodes(struct mp_sample_encoder *encoder, struct mp_buffer *out)
{
	uint64_t start = out->drained + out->size;
	MP_TRY(MP_RESIZE(&encoder->offsets, encoder->roots.count));
	for (size_t i = 0; i < encoder->roots.count; i++) {
		if (!is_chosen(encoder, encoder->roots.items[i]))
			continue;
		encoder->offsets.items[i] = out->drained + out->size - start;
		mp_put_uleb128(out, encoder->roots.items[i]->head);
		mp_put_uleb128(out, encoder->keys.items[i]);
		MP_TRY(put_body(encoder, out, encoder->roots.items[i]));
	}
	return NULL;
}

struct mp_error *mp_encode_offsets(struct mp_sample_encoder *encoder, struct mp_buffer *out)
{
	size_t count = 0;
	MP_EACH(root, &encoder->roots)
		count += is_chosen(encoder, *root);
	mp_put_uleb128(out, count);
	for (size_t i = 0; i < encoder->roots.count; i++) {
		size_t position = encoder->by_context.count ? encoder->by_context.items[i] : i;
		if (!is_chosen(encoder, encoder->roots.items[position]))
			continue;
		mp_put_uleb128(out, encoder->keys.items[position]);
		mp_put_uleb128(out, encoder->offsets.items[position]);
	}
	return NULL;
}

static int compare_symbols(const void *left, const void *right)
{
	return mp_str_compare(*(const struct mp_str *)left, *(const struct mp_str *)right);
}

struct mp_error *mp_encode_symbols(struct mp_sample_encoder *encoder, struct mp_buffer *out)
{
	const struct mp_strings *symbols = &encoder->profile->samples.symbols;
	MP_AUTO_FREE MP_VEC(struct mp_str) sorted = {0};
	MP_TRY(MP_APPEND(&sorted, symbols->list.items, symbols->list.count));
	MP_SORT(&sorted, compare_symbols);
	MP_EACH(symbol, &sorted)
		put_c_string(out, *symbol);
	return NULL;
}

static struct mp_error *put_metadata(struct mp_sample_encoder *encoder, struct mp_buffer *out,
									 const struct mp_sample_node *node)
{
	const struct mp_samples *samples = &encoder->profile->samples;
	if (samples->has_probes)
		mp_put_uleb128(out, node->checksum);
	if (mp_stores_attributes(encoder))
		mp_put_uleb128(out, node->attributes);
	return samples->has_contexts ? NULL : put_inlinees(encoder, out, node, put_metadata);
}

struct mp_error *mp_encode_metadata(struct mp_sample_encoder *encoder, struct mp_buffer *out)
{
	const struct mp_samples *samples = &encoder->profile->samples;
	if (!samples->has_probes && !mp_stores_attributes(encoder))
		return NULL;
	for (size_t i = 0; i < encoder->roots.count; i++) {
		mp_put_uleb128(out, encoder->keys.items[i]);
		MP_TRY(put_metadata(encoder, out, encoder->roots.items[i]));
	}
	return NULL;
}
