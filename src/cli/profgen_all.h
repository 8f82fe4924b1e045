// profgen --all-binaries: a directory with a profile for each program and library in the recordings.
#ifndef MP_CLI_PROFGEN_ALL_H
#define MP_CLI_PROFGEN_ALL_H

#include "cli/profgen_job.h"

MP_MUST_USE struct mp_error *mp_profile_all_binaries(struct mp_profgen_job *job);

#endif
