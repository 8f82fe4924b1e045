// What a rebase made of each context, added up for its report.
#ifndef MP_REBASE_FATES_H
#define MP_REBASE_FATES_H

#include "model/view/share.h"

/** A context has the last of these that any of its frames has. */
enum mp_fate { MP_FATE_UNCHANGED, MP_FATE_MOVED, MP_FATE_RENAMED, MP_FATE_REROUTED, MP_FATE_LOST, MP_FATES };

/** As in JSON: "unchanged", "moved", "renamed", "rerouted" or "lost". */
const char *mp_fate_name(enum mp_fate fate);

/** What was lost in one function for one cause. */
struct mp_lost_part {
	uint32_t function; // its number in the `functions` of the fates
	const char *cause; // a stable name in kebab-case, such as "function-gone"
	struct mp_share share;
};

/** Set the first field. It owns all that it refers to, but for the causes. */
struct mp_fates {
	const struct mp_view_kind *kind;
	struct mp_share shares[MP_FATES];
	struct mp_share unjudged;           // of all those, what has frames that the build cannot tell of
	struct mp_share demoted;            // what was cold, and now shares its stack with something that is not
	MP_VEC(struct mp_lost_part) losses; // the heaviest first, once they are ranked
	struct mp_labels functions;

	struct mp_names names;
	struct mp_keys loss_keys;
};

/** Adds to the share that is lost, and charges it to a function, which goes by its name in `names`. `cause` is a
 * literal. */
MP_MUST_USE struct mp_error *mp_enter_loss(struct mp_fates *fates, const struct mp_names *names, uint64_t guid,
										   const char *cause, struct mp_share share);
/** Call when all are entered. */
MP_MUST_USE struct mp_error *mp_rank_losses(struct mp_fates *fates);
struct mp_share mp_all_fates(const struct mp_fates *fates);
void mp_fates_deinit(struct mp_fates *fates);

#endif
