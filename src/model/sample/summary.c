#include "model/sample/summary.h"

static const uint32_t cutoffs[MP_CUTOFF_COUNT] = {10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
												  800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999};

struct histogram {
	struct mp_keys counts;
	mp_u64_vec frequencies; // beside `counts`
};

static void histogram_deinit(struct histogram *histogram)
{
	mp_keys_deinit(&histogram->counts);
	MP_VEC_FREE(&histogram->frequencies);
}

static struct mp_error *tally(struct histogram *histogram, const struct mp_sample_node *node,
							  struct mp_sample_summary *summary)
{
	MP_EACH(record, &node->records) {
		uint32_t id;
		MP_TRY(mp_keys_add(&histogram->counts, record->count, &id));
		if (id == histogram->frequencies.count)
			MP_TRY(MP_PUSH(&histogram->frequencies, 0));
		histogram->frequencies.items[id]++;
		summary->sum = mp_saturating_add(summary->sum, record->count);
		summary->greatest_count = MP_MAX(summary->greatest_count, record->count);
	}
	summary->counts += node->records.count;
	MP_EACH(site, &node->inlinees)
		if (!(site->inlinee->attributes & MP_ALSO_IN_BASE))
			MP_TRY(tally(histogram, site->inlinee, summary));
	return NULL;
}

static struct mp_error *find_percentiles(const struct histogram *histogram, struct mp_sample_summary *summary)
{
	MP_AUTO_FREE mp_u64_vec rising = {0};
	MP_TRY(MP_APPEND(&rising, histogram->counts.list.items, histogram->counts.list.count));
	MP_SORT(&rising, mp_compare_u64);

	struct mp_sample_percentile taken = {0};
	uint64_t sum = 0;
	for (size_t i = 0; i < MP_CUTOFF_COUNT; i++) {
		taken.cutoff = cutoffs[i];
		uint64_t goal = summary->sum / MP_CUTOFF_SCALE * taken.cutoff +
						summary->sum % MP_CUTOFF_SCALE * taken.cutoff / MP_CUTOFF_SCALE;
		while (sum < goal && rising.count) {
			taken.least_count = rising.items[--rising.count];
			uint64_t frequency = histogram->frequencies.items[mp_keys_find(&histogram->counts, taken.least_count)];
			sum = mp_saturating_add(sum, mp_saturating_multiply(taken.least_count, frequency));
			taken.counts += frequency;
		}
		summary->percentiles[i] = taken;
	}
	return NULL;
}

// Only what a summary counts. Checksums play no part, and a sum stops at the limit, since it merely ranks.
static struct mp_error *add_records_of(struct mp_samples *functions, struct mp_sample_node *sum,
									   const struct mp_sample_node *node)
{
	sum->head = mp_saturating_add(sum->head, node->head);
	MP_TRY(mp_sample_table_reserve(&functions->pool, &sum->records, node->records.count));
	// The contexts of a function mostly list the same locations, so the entry after the last is tried first.
	size_t next = 0;
	MP_EACH(record, &node->records) {
		struct mp_sample_entry *entry = sum->records.items + next;
		if (next == sum->records.count || !mp_same_location(entry->at, record->at))
			MP_TRY(mp_sample_touch(&sum->records, record->at, 0, &entry));
		entry->count = mp_saturating_add(entry->count, record->count);
		next = (size_t)(entry - sum->records.items) + 1;
	}
	MP_EACH(site, &node->inlinees) {
		struct mp_sample_node *inlinee;
		if (site->inlinee->attributes & MP_ALSO_IN_BASE)
			continue;
		MP_TRY(mp_sample_inlinee(functions, sum, site->at, site->function, &inlinee));
		MP_TRY(add_records_of(functions, inlinee, site->inlinee));
	}
	return NULL;
}

struct mp_error *mp_function_sums_add(struct mp_function_sums *sums, const struct mp_sample_node *context)
{
	struct mp_samples *functions = &sums->functions;
	uint32_t id;
	MP_TRY(mp_keys_add(&sums->guids, context->function, &id));
	if (id == functions->roots.count) {
		MP_TRY(MP_PUSH(&functions->roots, NULL));
		MP_TRY(mp_sample_loose_node(functions, context->function, &functions->roots.items[id]));
	}
	return add_records_of(functions, functions->roots.items[id], context);
}

void mp_function_sums_deinit(struct mp_function_sums *sums)
{
	mp_keys_deinit(&sums->guids);
	mp_samples_deinit(&sums->functions);
}

struct mp_error *mp_sample_summarize(const mp_sample_nodes *nodes, bool are_contexts, struct mp_sample_summary *summary)
{
	MP_AUTO(mp_function_sums) sums = {0};
	if (are_contexts) {
		MP_EACH(node, nodes)
			MP_TRY(mp_function_sums_add(&sums, *node));
		nodes = &sums.functions.roots;
	}
	MP_AUTO(histogram) histogram = {0};
	*summary = (struct mp_sample_summary){.functions = nodes->count};
	MP_EACH(node, nodes) {
		summary->greatest_head = MP_MAX(summary->greatest_head, (*node)->head);
		MP_TRY(tally(&histogram, *node, summary));
	}
	return find_percentiles(&histogram, summary);
}

uint64_t mp_sample_threshold(const struct mp_sample_summary *summary, uint64_t cutoff)
{
	size_t i = 0;
	while (i + 1 < MP_CUTOFF_COUNT && summary->percentiles[i].cutoff < cutoff)
		i++;
	return summary->percentiles[i].least_count;
}

struct spread {
	uint64_t sum, records;
	double density;
};

static void add_records(struct spread *spread, const struct mp_sample_node *node)
{
	spread->records += node->records.count;
	MP_EACH(record, &node->records)
		spread->sum = mp_saturating_add(spread->sum, record->count);
	MP_EACH(site, &node->inlinees)
		add_records(spread, site->inlinee);
}

static int compare_densest_first(const void *left, const void *right)
{
	const struct spread *a = left, *b = right;
	int order = MP_ORDER(b->density, a->density);
	return order ? order : MP_ORDER(a->sum, b->sum);
}

struct mp_error *mp_sample_density(const struct mp_samples *samples, uint64_t cutoff, double *density)
{
	MP_AUTO_FREE MP_VEC(struct spread) spreads = {0};
	uint64_t sum = 0;
	MP_EACH(root, &samples->roots) {
		struct spread spread = {0};
		add_records(&spread, *root);
		if (!spread.records)
			continue;
		spread.density = (double)spread.sum / (double)spread.records;
		sum = mp_saturating_add(sum, spread.sum);
		MP_TRY(MP_PUSH(&spreads, spread));
	}
	MP_SORT(&spreads, compare_densest_first);

	// In single precision, as llvm-profgen does, so that both print the same figure.
	float goal = (float)sum * (float)cutoff / (float)MP_CUTOFF_SCALE;
	uint64_t taken = 0;
	*density = 0;
	for (size_t i = 0; i < spreads.count && (float)taken < goal; i++) {
		taken = mp_saturating_add(taken, spreads.items[i].sum);
		*density = spreads.items[i].density;
	}
	return NULL;
}
