// Which inputs can be added up or compared.
#ifndef MP_MODEL_KIND_H
#define MP_MODEL_KIND_H

#include "base/error.h"

/** What an input or a format holds. A view is made of any profile or recording, and like a report is not read back. */
enum mp_content {
	MP_HOLDS_NOTHING,
	MP_HOLDS_HEAP,
	MP_HOLDS_SAMPLES,
	MP_HOLDS_RECORDING,
	MP_HOLDS_COUNTERS,
	MP_HOLDS_EDGES, // of a binary's control flow, for BOLT
	MP_HOLDS_VIEW,
	MP_HOLDS_REPORT
};

enum mp_trait { MP_BRANCHES, MP_CONTEXTS, MP_PROBES, MP_TRAITS };
/** MP_EITHER goes with both others: the input cannot tell, or the job does not mind. */
enum mp_presence { MP_EITHER, MP_WITHOUT, MP_WITH };

/** What the samples of a recording count. */
struct mp_sampled_event {
	uint64_t kind; // 0 if it is unknown, which goes with any
	bool measures_time;
	char name[64];
};

struct mp_kind {
	enum mp_content content;
	enum mp_presence has[MP_TRAITS];
	struct mp_sampled_event event;
};

/** What the inputs so far have in common. All zeros before the first. */
struct mp_common_kind {
	struct mp_kind kind;
	const char *path, *path_with[MP_TRAITS], *path_with_event; // of the inputs that told
};

static inline enum mp_presence mp_presence(bool is_present)
{
	return is_present ? MP_WITH : MP_WITHOUT;
}

/** "a heap profile". */
const char *mp_content_noun(enum mp_content content);
/** Refuses an input of another kind than those before it. `path` may be NULL, and must outlive `common`. */
MP_MUST_USE struct mp_error *mp_agree_on_kind(struct mp_common_kind *common, struct mp_kind kind, const char *path);
/** Whether an input of this kind agrees with those so far and tells nothing new, so that its place among them does not
 * matter. */
bool mp_is_known_kind(const struct mp_common_kind *common, struct mp_kind kind);
/** Refuses a comparison whose sides are of different kinds. */
MP_MUST_USE struct mp_error *mp_check_comparable(struct mp_kind before, struct mp_kind after);

#endif
