#include "model/sample/merge.h"

#include "model/sample/counts.h"

static inline struct mp_error *add_weighted(const struct mp_sample_merger *merger, uint64_t *sum, uint64_t count)
{
	MP_TRY(mp_weigh_samples(&count, merger->weight));
	return mp_add_samples(sum, count);
}

static struct mp_error *merge_counts(struct mp_sample_merger *merger, struct mp_sample_table *into,
									 const struct mp_sample_table *from)
{
	MP_TRY(mp_sample_table_reserve(NULL, into, from->count));
	size_t next = 0;
	MP_EACH(entry, from) {
		// Profiles of one program have much the same entries, so the one after the last match needs no search.
		struct mp_sample_entry *sum = into->items + next;
		if (next == into->count || !mp_same_location(sum->at, entry->at) || sum->function != entry->function)
			MP_TRY(mp_sample_touch(into, entry->at, entry->function, &sum));
		MP_TRY(add_weighted(merger, &sum->count, entry->count));
		next = (size_t)(sum - into->items) + 1;
	}
	return NULL;
}

struct mp_error *mp_sample_merge(struct mp_sample_merger *merger, struct mp_sample_node *into,
								 const struct mp_sample_node *from)
{
	if (into->checksum != from->checksum) {
		MP_TRY(mp_agree_on_checksum(&into->checksum, from->checksum, into->function, merger->names));
		if (merger->checksums)
			MP_TRY(mp_checksums_add(merger->checksums, into, merger->names));
	}
	if (merger->unites_attributes)
		into->attributes |= from->attributes;
	MP_TRY(add_weighted(merger, &into->total, from->total));
	MP_TRY(add_weighted(merger, &into->head, from->head));
	MP_TRY(merge_counts(merger, &into->records, &from->records));
	MP_TRY(merge_counts(merger, &into->targets, &from->targets));
	if (from->vtables) {
		MP_TRY(mp_sample_give_vtables(into));
		MP_TRY(merge_counts(merger, into->vtables, from->vtables));
	}
	MP_EACH(site, &from->inlinees) {
		size_t known = into->inlinees.count;
		struct mp_sample_node *inlinee;
		MP_TRY(mp_sample_inlinee(merger->samples, into, site->at, site->function, &inlinee));
		if (into->inlinees.count > known)
			inlinee->attributes = site->inlinee->attributes;
		inlinee->attributes |= merger->inlinee_attributes;
		MP_TRY(mp_sample_merge(merger, inlinee, site->inlinee));
	}
	return NULL;
}

struct mp_error *mp_sample_merge_at(struct mp_sample_merger *merger, mp_stack_id context,
									const struct mp_sample_node *from)
{
	struct mp_sample_node *into = mp_sample_find_context(merger->samples, context);
	if (!into) {
		MP_TRY(mp_sample_loose_node(merger->samples, from->function, &into));
		MP_TRY(mp_sample_attach(merger->samples, into, context));
		into->attributes = from->attributes;
	}
	return mp_sample_merge(merger, into, from);
}
