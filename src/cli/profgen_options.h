// The flags of `mpconv profgen`, which are llvm-profgen's.
#ifndef MP_CLI_PROFGEN_OPTIONS_H
#define MP_CLI_PROFGEN_OPTIONS_H

#include "cli/options.h"
#include "cli/reading.h"
#include "cli/writing.h"
#include "profgen/collect.h"
#include "profgen/finish.h"
#include "profgen/generate.h"

struct mp_profgen_settings {
	struct mp_program_options program;
	struct mp_collect_options collect;
	struct mp_generator_options generator;
	struct mp_finish_options finish;
	struct mp_read_settings read;
	struct mp_write_settings write;

	mp_text_list inputs;
	const char *sample_profile;
	bool wants_all_binaries;
	bool lists_symbols;
	bool skips_symbolization, uses_offsets, counts_from_first_segment;
	bool shows_density, shows_times;
	double enough_density;
	uint64_t density_cutoff;

	// Only that these were given matters.
	bool unused_flag;
	const char *unused_text;
};

extern const struct mp_profgen_settings mp_default_profgen_settings;
extern const struct mp_option_use mp_profgen_options[];

/** Refuses what is out of range, contradictory or not supported, and fills in the fields that follow from others. */
MP_MUST_USE struct mp_error *mp_settle_profgen_settings(struct mp_profgen_settings *settings,
														struct mp_session *session);

/** Fills a struct mp_finish_options. */
extern const struct mp_option_group mp_finishing_options;

/** Checks the values, and sets the defaults that depend on other options. */
MP_MUST_USE struct mp_error *mp_settle_finish_options(struct mp_finish_options *options,
													  const struct mp_arguments *arguments);

#endif
