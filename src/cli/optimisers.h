// What profgen does differently for each reader of its output: clang, GCC or BOLT.
#ifndef MP_CLI_OPTIMISERS_H
#define MP_CLI_OPTIMISERS_H

#include "cli/profgen_options.h"

static inline bool mp_is_for_bolt(const struct mp_session *session)
{
	return session->destination.formats == MP_ONLY(MP_FORMAT_BOLT);
}

/** Opens the program once the output is planned, and suits the settings and the profile to the output's reader.
 * Refuses to make a profile for GCC of another compiler's code. */
MP_MUST_USE struct mp_error *mp_open_for_optimiser(struct mp_program *program, struct mp_profile *profile,
												   struct mp_profgen_settings *settings, struct mp_session *session);

#endif
