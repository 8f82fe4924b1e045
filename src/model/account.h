// What went into a profile besides its contents: the number and length of its runs, and the bytes or samples that were
// left out or are not all that they seem. Everything in it adds up, in any order.
#ifndef MP_MODEL_ACCOUNT_H
#define MP_MODEL_ACCOUNT_H

#include "base/json.h"
#include "base/log.h"
#include "base/units.h"
#include "model/tallies.h"

enum mp_topic {
	// Bytes that are in the profile.
	MP_CHARGED_TO_CALLER, // the module that allocated them has no frames
	MP_OUTER_CALLERS_CUT,
	// Counts, and not amounts.
	MP_REPEATED_DUMP,  // one that followed the first of its process
	MP_UNCOUNTED_FILE, // one that does not give its runs, and so counts as one
	// The reasons for leaving bytes out.
	MP_MODULE_NOT_GIVEN,
	MP_CODE_WITHOUT_FRAMES,
	MP_MODULE_UNLOADED,
	MP_EDITED_OUT,
	// The reasons for leaving samples out.
	MP_OTHER_EVENT,
	MP_OTHER_PROCESS,
	MP_IN_GUEST,
	MP_LOST_BY_KERNEL,
	MP_TOPICS
};

struct mp_account {
	uint64_t runs;                     // 0 where the input does not say
	uint64_t timed_runs, milliseconds; // those of them whose length is known, and their lengths together
	/** A topic's name, a module or nothing, and an amount. A name that is unknown is a reason for leaving out. */
	struct mp_tallies entries;
};

/** `module` is a file name, a build id in hex, or empty. An amount of 0 makes no entry. */
MP_MUST_USE struct mp_error *mp_account_enter(struct mp_account *account, enum mp_topic topic, struct mp_str module,
											  uint64_t amount);
MP_MUST_USE struct mp_error *mp_account_add(struct mp_account *sum, const struct mp_account *part, uint64_t weight);
void mp_account_deinit(struct mp_account *account);

bool mp_entry_is(const struct mp_tally *entry, enum mp_topic topic);
/** Whether it tells of the contents: neither left out, nor the mere fact that a lone file did not give its runs. */
bool mp_is_remark(const struct mp_account *account, const struct mp_tally *entry);
bool mp_is_left_out(const struct mp_tally *entry);
uint64_t mp_account_total(const struct mp_account *account, enum mp_topic topic);
uint64_t mp_left_out(const struct mp_account *account);
/** What a heap profile's runs allocated with no frame. It leaves aside what an edit dropped. */
uint64_t mp_bytes_without_frames(const struct mp_account *account);

/** Whether every heap profile that went into it had one. */
bool mp_account_is_whole(const struct mp_account *account);
/** Whether it says anything that a file without an annex would not. */
bool mp_account_says_more(const struct mp_account *account);
/** Whether it has an entry besides that for files which kept no account. */
bool mp_account_has_amounts(const struct mp_account *account);

/** "19.1 MiB (95.0%)": what was left out, and its share of all that came in. `kept` is the rest. */
void mp_put_left_out(struct mp_buffer *out, const struct mp_account *account, enum mp_measure unit, uint64_t kept);
/** "19.1 MiB in a module that was not given: 289ee39f". Not escaped. */
void mp_put_entry(struct mp_buffer *out, const struct mp_tally *entry, enum mp_measure unit);
/** The members of docs/json.md that follow "runs", into an open object. Amounts are divided by `per`. */
void mp_json_account(struct mp_json *json, const struct mp_account *account, enum mp_measure unit, uint64_t per);

/** For the two sides of a job's books. A difference is a fault of mpconv, and nothing may be written. */
MP_MUST_USE struct mp_error *mp_check_balance(uint64_t came_in, uint64_t accounted_for, const char *step);

#endif
