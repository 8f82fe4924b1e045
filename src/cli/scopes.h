// The one policy for an option that does not apply to the inputs or the output at hand.
#ifndef MP_CLI_SCOPES_H
#define MP_CLI_SCOPES_H

#include "cli/session.h"

/** Refuses each binding option that was given outside its scope. The sets may be parts of what the job will meet. */
MP_MUST_USE struct mp_error *mp_refuse_misfits(const struct mp_session *session, mp_format_set inputs,
											   mp_format_set outputs);
/** The same once all is known, and warns of the other options. */
MP_MUST_USE struct mp_error *mp_check_scopes(struct mp_session *session, mp_format_set inputs, enum mp_format output);

#endif
