// A progress bar on standard error, for jobs that outlast half a second.
#ifndef MP_CLI_PROGRESS_H
#define MP_CLI_PROGRESS_H

#include "base/compiler.h"

/** Suits `mp_log.progress`. Any thread may call it. */
void mp_progress_show(void *unused, const char *task, uint64_t done, uint64_t total);
/** Erases the bar and draws no more. */
void mp_progress_stop(void);

#endif
