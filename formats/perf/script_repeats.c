#include "formats/perf/script_repeats.h"

#include "base/hash.h"
#include "formats/perf/script.h"

enum {
	SLOTS = 1 << 16,
	WORDS = (5 << 20) / sizeof(uint64_t),
	MOST_KEPT = 16 << 10,
	LARGEST_SAMPLE_WORDS = MP_MOST_FRAMES + 2 * MP_MOST_BRANCHES,
	TRIAL_SAMPLES = 4 << 10,
};

struct mp_error *mp_repeats_init(struct mp_repeats *repeats)
{
	MP_TRY(MP_ALLOCATE(&repeats->slots, SLOTS));
	return MP_RESERVE(&repeats->words, WORDS);
}

void mp_repeats_deinit(struct mp_repeats *repeats)
{
	free(repeats->slots);
	MP_VEC_FREE(&repeats->kept);
	MP_VEC_FREE(&repeats->counts);
	MP_VEC_FREE(&repeats->words);
}

// Hashing and keeping cost about as much as half of the samples save.
bool mp_repeats_pay_off(const struct mp_repeats *repeats)
{
	return repeats->slots && (repeats->asked < TRIAL_SAMPLES || 3 * repeats->known > 2 * repeats->asked);
}

bool mp_repeats_count(struct mp_repeats *repeats, struct mp_str text, struct mp_address_space space,
					  struct mp_repeat_slot **slot)
{
	struct mp_wide_hash hash = mp_hash_bytes_wide(text.data, text.size);
	hash.low ^= mp_hash_pair((uintptr_t)space.own, (uintptr_t)space.shared);
	struct mp_repeat_slot *place = &repeats->slots[(hash.high >> 32) % SLOTS];
	bool is_known = place->hash == hash.low && place->more_hash == (uint32_t)hash.high;
	repeats->asked++;
	repeats->known += is_known;
	*slot = is_known ? place : NULL;
	if (!is_known)
		*place = (struct mp_repeat_slot){hash.low, (uint32_t)hash.high};
	if (!place->kept_plus_one)
		return false;
	repeats->counts.items[place->kept_plus_one - 1]++;
	return true;
}

bool mp_repeats_are_full(const struct mp_repeats *repeats)
{
	return repeats->kept.count == MOST_KEPT || repeats->words.count + LARGEST_SAMPLE_WORDS > WORDS;
}

struct mp_error *mp_repeats_keep(struct mp_repeats *repeats, struct mp_repeat_slot *slot,
								 const struct mp_perf_sample *sample)
{
	struct mp_perf_sample kept = *sample;
	kept.frames = repeats->words.items + repeats->words.count;
	kept.branches = (const struct mp_branch *)(kept.frames + sample->depth);
	MP_TRY(MP_APPEND(&repeats->words, sample->frames, sample->depth));
	MP_TRY(MP_APPEND(&repeats->words, sample->branches, 2 * sample->branch_count));
	slot->kept_plus_one = (uint32_t)repeats->kept.count + 1;
	MP_TRY(MP_PUSH(&repeats->counts, 0));
	return MP_PUSH(&repeats->kept, kept);
}

void mp_repeats_clear(struct mp_repeats *repeats)
{
	if (!repeats->kept.count)
		return;
	for (size_t i = 0; i < SLOTS; i++)
		repeats->slots[i].kept_plus_one = 0;
	repeats->kept.count = repeats->counts.count = repeats->words.count = 0;
}
