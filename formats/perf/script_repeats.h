// Hot loops print the same sample again and again. Its text is known by a 128-bit hash; once that has been met twice
// the parsed sample is kept, and from then on its repeats are only counted.
#ifndef MP_FORMATS_PERF_SCRIPT_REPEATS_H
#define MP_FORMATS_PERF_SCRIPT_REPEATS_H

#include "formats/perf/recording.h"

struct mp_repeat_slot {
	uint64_t hash;
	uint32_t more_hash;
	uint32_t kept_plus_one;
};

struct mp_repeats {
	struct mp_repeat_slot *slots;       // each hash has one place, which a newer one may take
	MP_VEC(struct mp_perf_sample) kept; // their arrays lie in `words`, which never grows
	mp_u64_vec counts;                  // beside `kept`: its repeats since
	mp_u64_vec words;
	uint64_t asked, known;
};

MP_MUST_USE struct mp_error *mp_repeats_init(struct mp_repeats *repeats);
void mp_repeats_deinit(struct mp_repeats *repeats);

/** False once it is plain that samples do not repeat, as when each carries cycle counts of its own. */
bool mp_repeats_pay_off(const struct mp_repeats *repeats);
/** True if the text has been counted as a repeat. Otherwise `*slot` is where to keep its sample, or NULL. */
bool mp_repeats_count(struct mp_repeats *repeats, struct mp_str text, struct mp_address_space space,
					  struct mp_repeat_slot **slot);
bool mp_repeats_are_full(const struct mp_repeats *repeats);
/** There must be room. */
MP_MUST_USE struct mp_error *mp_repeats_keep(struct mp_repeats *repeats, struct mp_repeat_slot *slot,
											 const struct mp_perf_sample *sample);
void mp_repeats_clear(struct mp_repeats *repeats);

#endif
