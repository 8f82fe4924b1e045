// clang's options for what is cold and what is hot, under the names that it takes after -mllvm.
#ifndef MP_CLI_THRESHOLDS_H
#define MP_CLI_THRESHOLDS_H

#include "cli/options.h"
#include "model/heap/heat.h"

/** Only the options that were given count, so all zeros is the default. */
struct mp_threshold_settings {
	double cold_density;
	uint64_t cold_lifetime_seconds, hot_density;
	bool uses_hot_hints;
};

extern const struct mp_option_group mp_threshold_options;

MP_MUST_USE struct mp_error *mp_thresholds_of(const struct mp_arguments *arguments,
											  const struct mp_threshold_settings *settings,
											  struct mp_thresholds *thresholds);

#endif
