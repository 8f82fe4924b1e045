// profgen's options for the steps after a generator: thresholds, the pre-inliner, cold contexts and nesting.
#ifndef MP_CLI_FINISHING_H
#define MP_CLI_FINISHING_H

#include "cli/options.h"
#include "profgen/finish.h"

/** Fills a struct mp_finish_options. */
extern const struct mp_option_group mp_finishing_options;

/** Checks the values, and sets the defaults that depend on other options. */
MP_MUST_USE struct mp_error *mp_settle_finish_options(struct mp_finish_options *options,
													  const struct mp_arguments *arguments);

#endif
