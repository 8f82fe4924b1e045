// llvm-profdata's flags that make `merge` change a sample profile.
#ifndef MP_CLI_RESHAPING_H
#define MP_CLI_RESHAPING_H

#include "cli/session.h"
#include "jobs/reshape.h"

/** Fills a struct mp_reshaping. */
extern const struct mp_option_group mp_reshaping_options;

/** Checks the values, warns of an option that lacks the one it serves, and prepares the reshaping. */
MP_MUST_USE struct mp_error *mp_settle_reshaping(struct mp_reshaping *reshaping, struct mp_session *session);
/** Refuses what does not suit the session's destination, which is planned, and the format that it gets. */
MP_MUST_USE struct mp_error *mp_check_reshaped_output(const struct mp_reshaping *reshaping,
													  const struct mp_session *session, enum mp_format format);

#endif
