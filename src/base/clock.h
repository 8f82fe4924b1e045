// Time for measuring how long something takes. It never runs backwards, and has no fixed start.
#ifndef MP_BASE_CLOCK_H
#define MP_BASE_CLOCK_H

#include <time.h>

static inline double mp_clock_seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
