// What profgen does differently for each reader of its output: clang, GCC or BOLT.
#ifndef MP_CLI_OPTIMISERS_H
#define MP_CLI_OPTIMISERS_H

#include "cli/profgen_options.h"
#include "profgen/roster.h"

static inline bool mp_is_for_bolt(const struct mp_session *session)
{
	return session->destination.formats == MP_ONLY(MP_FORMAT_BOLT);
}

/** Opens the program once the output is planned, and suits it and the profile to the output's reader. Refuses to make
 * a profile for GCC of another compiler's code. It changes the session only if that has two formats to choose from. */
MP_MUST_USE struct mp_error *mp_open_for_optimiser(struct mp_subject *subject, struct mp_program_options options,
												   struct mp_session *session, struct mp_log *log);
/** Once the format is chosen. */
void mp_suit_collecting_to_optimiser(struct mp_collect_options *options, const struct mp_session *session);

#endif
