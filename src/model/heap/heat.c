#include "model/heap/heat.h"

const struct mp_thresholds mp_clang_thresholds = {
	.cold_density = 0.05F, .cold_lifetime_seconds = 200, .hot_density = 1000};

// clang divides by a zero count too, and its verdict follows from the infinities.
__attribute__((no_sanitize("float-divide-by-zero"))) struct mp_means
mp_means_of(uint64_t alloc_count, uint64_t total_lifetime, uint64_t total_density)
{
	float count = (float)alloc_count;
	return (struct mp_means){(float)total_density / count / 100.0F, (float)total_lifetime / count};
}

enum mp_heat mp_classify(struct mp_means means, const struct mp_thresholds *thresholds)
{
	if (means.density < thresholds->cold_density &&
		means.lifetime_ms >= (float)((uint64_t)thresholds->cold_lifetime_seconds * 1000))
		return MP_COLD;
	return thresholds->uses_hot_hints && means.density > (float)thresholds->hot_density ? MP_HOT : MP_NOT_COLD;
}

const char *mp_heat_name(enum mp_heat heat)
{
	static const char *const names[] = {[MP_NOT_COLD] = "notcold", [MP_COLD] = "cold", [MP_HOT] = "hot"};
	return names[heat];
}

// A total is followed by its minimum and its maximum.
static void set_mean(struct mp_block *block, unsigned total, uint64_t mean)
{
	block->value[total] = mp_saturating_multiply(mean, block->value[MP_ALLOC_COUNT]);
	block->value[total + 1] = block->value[total + 2] = MP_MIN(mean, mp_metric_limit(total + 2));
}

static bool is_cold_block(const struct mp_block *block, const struct mp_thresholds *thresholds)
{
	const uint64_t *value = block->value;
	return mp_classify(
			   mp_means_of(value[MP_ALLOC_COUNT], value[MP_TOTAL_LIFETIME], value[MP_TOTAL_LIFETIME_ACCESS_DENSITY]),
			   thresholds) == MP_COLD;
}

// The means clear the thresholds by a margin, since clang divides in single precision.
struct mp_error *mp_force_class(struct mp_block *block, bool is_cold, const struct mp_thresholds *thresholds)
{
	const double busy_density = 100; // one access for each byte and second
	const struct mp_thresholds *own = thresholds ? thresholds : &mp_clang_thresholds;
	uint64_t *value = block->value;
	value[MP_ALLOC_COUNT] = MP_MAX(value[MP_ALLOC_COUNT], 1);
	if (is_cold) {
		uint64_t lifetime =
			1500 * (uint64_t)MP_MAX(own->cold_lifetime_seconds, mp_clang_thresholds.cold_lifetime_seconds);
		set_mean(block, MP_TOTAL_LIFETIME_ACCESS_DENSITY, 0);
		if (value[MP_TOTAL_LIFETIME] / value[MP_ALLOC_COUNT] < lifetime)
			set_mean(block, MP_TOTAL_LIFETIME, lifetime);
	} else {
		uint64_t density = (uint64_t)MP_MIN(MP_MAX(200.0 * own->cold_density, busy_density), UINT32_MAX);
		if (value[MP_TOTAL_LIFETIME_ACCESS_DENSITY] / value[MP_ALLOC_COUNT] < density)
			set_mean(block, MP_TOTAL_LIFETIME_ACCESS_DENSITY, density);
	}
	if (is_cold_block(block, own) == is_cold)
		return NULL;
	return mp_refuse("no counters make a context %s under these thresholds; give others",
					 is_cold ? "cold" : "not cold");
}

void mp_limit_coldness(struct mp_block *block, uint64_t lifetime, uint64_t density)
{
	const uint64_t *value = block->value;
	// Each limit was rounded from the mean of some block, which stays as it is.
	uint64_t count = MP_MAX(value[MP_ALLOC_COUNT], 1), total_density = value[MP_TOTAL_LIFETIME_ACCESS_DENSITY];
	if (value[MP_TOTAL_LIFETIME] / count > lifetime)
		set_mean(block, MP_TOTAL_LIFETIME, lifetime);
	if (total_density / count + (total_density % count > 0) < density)
		set_mean(block, MP_TOTAL_LIFETIME_ACCESS_DENSITY, density);
}

bool mp_can_estimate_density(mp_schema schema)
{
	return (schema & (MP_SCHEMA_FOR_DENSITY | MP_SCHEMA_OF(MP_TOTAL_LIFETIME_ACCESS_DENSITY))) == MP_SCHEMA_FOR_DENSITY;
}

// The unit is a hundredth of an access per byte per second.
uint64_t mp_estimate_density(const struct mp_block *block)
{
	const uint64_t *value = block->value;
	uint64_t per_byte = mp_saturating_multiply(value[MP_TOTAL_ACCESS_COUNT], 100) / MP_MAX(value[MP_MIN_SIZE], 1);
	return mp_saturating_multiply(per_byte, 1000) / MP_MAX(value[MP_MIN_LIFETIME], 1);
}

struct mp_error *mp_note_estimated_density(struct mp_place place, struct mp_log *log)
{
	return mp_note(log, MP_RULE_NO_ACCESS_DENSITY, place,
				   "it lacks the access density, which is estimated from the accesses, the least size and the least "
				   "lifetime, so some cold contexts may pass for busy; profile with clang 16 or later");
}

struct mp_error *mp_supply_density(struct mp_heap *heap, struct mp_place place, struct mp_log *log)
{
	if (!mp_can_estimate_density(heap->schema))
		return NULL;
	MP_TRY(mp_heap_widen_schema(heap, MP_SCHEMA_OF(MP_TOTAL_LIFETIME_ACCESS_DENSITY)));
	for (mp_block_id id = 0; id < heap->block_count; id++) {
		struct mp_block block;
		mp_heap_get_block(heap, id, &block);
		heap->columns[MP_TOTAL_LIFETIME_ACCESS_DENSITY].items[id] = mp_estimate_density(&block);
	}
	return mp_note_estimated_density(place, log);
}

static void count_context(struct mp_summary *summary, const struct mp_heap *heap, mp_block_id block,
						  const struct mp_thresholds *thresholds)
{
	static const enum mp_summary_field largest_of[] = {[MP_NOT_COLD] = MP_SUMMARY_LARGEST_NOT_COLD,
													   [MP_COLD] = MP_SUMMARY_LARGEST_COLD,
													   [MP_HOT] = MP_SUMMARY_LARGEST_HOT};
	enum mp_heat heat = mp_classify(mp_block_means(heap, block), thresholds);
	uint64_t *largest = &summary->field[largest_of[heat]], bytes = mp_heap_metric(heap, block, MP_TOTAL_SIZE);
	summary->field[MP_SUMMARY_CONTEXTS]++;
	summary->field[MP_SUMMARY_COLD_CONTEXTS] += heat == MP_COLD;
	summary->field[MP_SUMMARY_HOT_CONTEXTS] += heat == MP_HOT;
	*largest = MP_MAX(*largest, bytes);
}

// The contexts seen so far, each by one of its stacks.
struct contexts {
	const struct mp_stacks *stacks;
	mp_frame_id *location_of_frame; // one id for the frames that differ only in their inline flags
	bool has_twins;                 // there are such frames
	struct mp_index index;
	mp_u32_vec locations;
};

static void contexts_deinit(struct contexts *contexts)
{
	free(contexts->location_of_frame);
	mp_index_deinit(&contexts->index);
	MP_VEC_FREE(&contexts->locations);
}

static struct mp_error *locate_frames(struct contexts *contexts)
{
	const struct mp_stacks *stacks = contexts->stacks;
	MP_TRY(MP_ALLOCATE(&contexts->location_of_frame, stacks->frames.count));
	for (mp_frame_id id = 0; id < stacks->frames.count; id++) {
		struct mp_frame twin = *mp_frame_of(stacks, id);
		twin.is_inline = !twin.is_inline;
		mp_frame_id twin_id = mp_find_frame(stacks, &twin);
		contexts->location_of_frame[id] = MP_MIN(id, twin_id);
		contexts->has_twins |= twin_id != MP_NO_ID;
	}
	return contexts->has_twins ? mp_index_reserve(&contexts->index, mp_stack_count(stacks)) : NULL;
}

static bool has_locations(const struct contexts *contexts, struct mp_stack stack, struct mp_stack locations)
{
	for (size_t i = 0; i < MP_MIN(stack.depth, locations.depth); i++)
		if (contexts->location_of_frame[stack.frames[i]] != locations.frames[i])
			return false;
	return stack.depth == locations.depth;
}

static struct mp_error *note_context(struct contexts *contexts, mp_stack_id id, bool *is_new)
{
	struct mp_stack stack = mp_stack_of(contexts->stacks, id);
	MP_TRY(MP_RESERVE(&contexts->locations, stack.depth));
	for (size_t i = 0; i < stack.depth; i++)
		contexts->locations.items[i] = contexts->location_of_frame[stack.frames[i]];
	struct mp_stack locations = {contexts->locations.items, stack.depth};
	struct mp_probe probe = mp_probe(mp_hash_stack(locations));
	while (*is_new && mp_index_next(&contexts->index, &probe))
		*is_new = !has_locations(contexts, mp_stack_of(contexts->stacks, probe.id), locations);
	return *is_new ? mp_index_add(&contexts->index, probe.hash, id) : NULL;
}

struct mp_error *mp_summarize(const struct mp_heap *heap, const struct mp_stacks *stacks, bool ignores_inline_flags,
							  const struct mp_thresholds *thresholds, struct mp_summary *summary)
{
	MP_AUTO(contexts) contexts = {stacks};
	MP_AUTO_FREE bool *is_seen = NULL;
	MP_TRY(MP_ALLOCATE(&is_seen, mp_stack_count(stacks)));
	if (ignores_inline_flags)
		MP_TRY(locate_frames(&contexts));

	*summary = (struct mp_summary){0};
	MP_EACH(record, &heap->records) {
		MP_EACH(site, &record->alloc_sites) {
			bool is_new = !is_seen[site->stack];
			is_seen[site->stack] = true;
			if (is_new && contexts.has_twins)
				MP_TRY(note_context(&contexts, site->stack, &is_new));
			if (is_new)
				count_context(summary, heap, site->block, thresholds ? thresholds : &mp_clang_thresholds);
		}
	}
	return NULL;
}
