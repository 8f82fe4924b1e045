// The work of `convert`, for the commands that are shorthands of it.
#ifndef MP_CLI_CONVERT_H
#define MP_CLI_CONVERT_H

#include "cli/reading.h"
#include "cli/writing.h"

MP_MUST_USE struct mp_error *mp_convert(struct mp_session *session, const struct mp_read_settings *read,
										const struct mp_write_settings *write);

#endif
