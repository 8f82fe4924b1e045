// How many cores' worth of time Linux's control groups allow this process.
#ifndef MP_BASE_CPU_QUOTA_H
#define MP_BASE_CPU_QUOTA_H

#include "base/compiler.h"

#define MP_NO_QUOTA UINT64_MAX

/** The tightest quota, rounded up, of the process's group and those above it, in cgroup v1 and v2. What cannot be read
 * sets no quota. `root` is put before every path, and is "" outside tests. */
uint64_t mp_cpu_quota(const char *root);

#endif
