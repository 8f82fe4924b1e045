// clang's options for what is cold and what is hot, under the names that it takes after -mllvm.
#ifndef MP_CLI_THRESHOLDS_H
#define MP_CLI_THRESHOLDS_H

#include "cli/arguments.h"
#include "model/heap/heat.h"

/** Only the options that were given count, so all zeros is the default. */
struct mp_threshold_settings {
	double cold_density;
	uint64_t cold_lifetime_seconds, hot_density;
	bool uses_hot_hints;

	struct mp_thresholds settled;
	const struct mp_thresholds *given; // the same, or NULL if no option was given
};

extern const struct mp_option_group mp_threshold_options;

MP_MUST_USE struct mp_error *mp_settle_thresholds(struct mp_threshold_settings *settings,
												  const struct mp_arguments *arguments);

#endif
