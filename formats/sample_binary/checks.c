#include "formats/sample_binary/checks.h"

#include <inttypes.h>

static int by_offset(const void *left, const void *right)
{
	const struct mp_node_offset *a = left, *b = right;
	return MP_ORDER(a->offset, b->offset);
}

static int by_context(const void *left, const void *right)
{
	const struct mp_node_offset *a = left, *b = right;
	return MP_ORDER(a->context, b->context);
}

static bool are_equal(const mp_node_offsets *a, const mp_node_offsets *b, bool ignores_offsets)
{
	for (size_t i = 0; i < MP_MIN(a->count, b->count); i++)
		if (a->items[i].context != b->items[i].context ||
			(!ignores_offsets && a->items[i].offset != b->items[i].offset))
			return false;
	return a->count == b->count;
}

// The compiler loads functions through the table, so a wrong one harms a file that reads well from end to end.
static struct mp_error *compare_offsets(mp_node_offsets *declared, mp_node_offsets *real, struct mp_place place,
										struct mp_log *log)
{
	MP_SORT(declared, by_offset);
	if (are_equal(declared, real, false))
		return NULL;
	MP_SORT(declared, by_context);
	MP_SORT(real, by_context);
	if (declared->count && !are_equal(declared, real, true))
		return mp_tolerate(log, MP_RULE_SAMPLE_OFFSET_TABLE,
						   mp_fail(place, "the table of function offsets lists other functions than this section "
										  "has; " MP_SAMPLE_REMEDY));
	return mp_report(log, log->audit ? MP_ERROR : MP_WARNING, MP_RULE_SAMPLE_OFFSET_TABLE, place,
					 "the table of function offsets does not match this section, so the compiler would miss or "
					 "misread functions; 'mpconv convert' writes a right one");
}

struct mp_error *mp_check_node_offsets(struct mp_sample_decoder *decoder, struct mp_place place, struct mp_log *log)
{
	MP_TRY(compare_offsets(&decoder->declared_offsets, &decoder->real_offsets, place, log));
	decoder->declared_offsets.count = decoder->real_offsets.count = 0;
	return NULL;
}

// The totals of all that was read. Contexts are not added up by function.
static struct mp_sample_summary all_totals(const struct mp_sample_decoder *decoder)
{
	struct mp_sample_summary all = decoder->top_level;
	all.sum = mp_saturating_add(all.sum, decoder->inlined.sum);
	all.greatest_count = MP_MAX(all.greatest_count, decoder->inlined.greatest_count);
	all.counts += decoder->inlined.counts;
	return all;
}

// Whether some function has two checksums, or one in only some of its contexts.
static struct mp_error *find_uneven_checksums(const struct mp_samples *samples, bool *is_uneven)
{
	MP_AUTO(mp_keys) functions = {0}, pairs = {0};
	MP_EACH(root, &samples->roots) {
		MP_TRY(mp_keys_add(&functions, (*root)->function, NULL));
		MP_TRY(mp_keys_add(&pairs, mp_hash_pair((*root)->function, (*root)->checksum), NULL));
	}
	*is_uneven = pairs.list.count > functions.list.count;
	return NULL;
}

// What a sound file may state. `real` is for the message.
struct bounds {
	struct mp_sample_summary real, least, most;
};

static struct mp_error *find_bounds(const struct mp_sample_decoder *decoder, struct bounds *bounds)
{
	const struct mp_samples *samples = &decoder->profile->samples;
	bounds->least = bounds->most = bounds->real = all_totals(decoder);
	// LLVM 14 counts inlinees with MP_ALSO_IN_BASE. Later writers do not, even where they do not store that mark.
	if (decoder->summary.counts < bounds->real.counts && (samples->has_base_copies || !decoder->has_attributes)) {
		bounds->least = decoder->top_level;
		if (decoder->summary.counts == decoder->top_level.counts && !samples->has_contexts)
			bounds->most = bounds->real = decoder->top_level;
	}
	if (!samples->has_contexts)
		return NULL;

	// The contexts of a function are added up first, and there LLVM leaves out those with another checksum.
	bounds->least.counts = bounds->least.functions = 0;
	bounds->most.greatest_count = bounds->real.sum;
	bounds->most.greatest_head = UINT64_MAX;
	bool is_uneven = false;
	if (decoder->summary.sum < bounds->real.sum || decoder->summary.greatest_head < bounds->real.greatest_head)
		MP_TRY(find_uneven_checksums(samples, &is_uneven));
	if (is_uneven)
		bounds->least = (struct mp_sample_summary){0};
	return NULL;
}

static struct mp_error *compare_totals(const struct mp_sample_summary *stored, const struct bounds *bounds,
									   struct mp_place place)
{
#define FIGURE(what, field) \
	{ \
		what, stored->field, bounds->real.field, bounds->least.field, bounds->most.field \
	}
	const struct {
		const char *what;
		uint64_t stored, real, least, most;
	} figures[] = {FIGURE("sum of the counts", sum), FIGURE("greatest count", greatest_count),
				   FIGURE("greatest head count", greatest_head), FIGURE("number of counts", counts),
				   FIGURE("number of functions", functions)};
#undef FIGURE
	for (size_t i = 0; i < MP_COUNT(figures); i++)
		if (figures[i].stored < figures[i].least || figures[i].stored > figures[i].most)
			return mp_fail(place, "the %s is %" PRIu64 ", but the stored summary says %" PRIu64 "; " MP_SAMPLE_REMEDY,
						   figures[i].what, figures[i].real, figures[i].stored);
	return NULL;
}

// They are the compiler's thresholds. They can be compared only if the writer took the same counts as we do.
static struct mp_error *compare_percentiles(const struct mp_sample_summary *stored, const struct mp_samples *samples,
											struct mp_place place)
{
	struct mp_sample_summary real;
	MP_TRY(mp_sample_summarize(&samples->roots, samples->has_contexts, &real));
	if (stored->sum != real.sum || stored->counts != real.counts)
		return NULL;
	for (size_t i = 0; i < MP_CUTOFF_COUNT; i++) {
		const struct mp_sample_percentile *a = &stored->percentiles[i], *b = &real.percentiles[i];
		if (a->cutoff == b->cutoff && (a->least_count != b->least_count || a->counts != b->counts))
			return mp_fail(place, "the stored summary has other thresholds than the counts give; " MP_SAMPLE_REMEDY);
	}
	return NULL;
}

struct mp_error *mp_check_sample_summary(const struct mp_sample_decoder *decoder, struct mp_place place,
										 struct mp_log *log)
{
	const struct mp_samples *samples = &decoder->profile->samples;
	// A section that was not read may hold counts.
	if (!decoder->has_summary || samples->has_unknown_section)
		return NULL;
	struct bounds bounds;
	MP_TRY(find_bounds(decoder, &bounds));
	// Past the limit, LLVM's sum wraps around.
	if (bounds.real.sum == UINT64_MAX)
		return NULL;
	struct mp_error *error = compare_totals(&decoder->summary, &bounds, place);
	if (!error && log->audit)
		error = compare_percentiles(&decoder->summary, samples, place);
	return mp_tolerate(log, MP_RULE_SUMMARY_COUNT, error);
}
