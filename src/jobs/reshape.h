// What `merge` does to the sum of sample profiles before it is written. The steps and their order are llvm-profdata's.
#ifndef MP_JOBS_RESHAPE_H
#define MP_JOBS_RESHAPE_H

#include "edit/name_filter.h"
#include "edit/name_lists.h"
#include "jobs/save.h"
#include "profgen/finish.h"

enum mp_sample_layout { MP_SAME_LAYOUT, MP_NESTED_LAYOUT, MP_FLAT_LAYOUT };
/** The last of the compiler's passes whose bits a flow-sensitive discriminator keeps. */
enum mp_discriminator_pass { MP_EVERY_PASS, MP_BASE_PASS, MP_PASS_1, MP_PASS_2, MP_PASS_3, MP_LAST_PASS };

/** The comments name llvm-profdata's flags. MP_NO_RESHAPING changes nothing. */
struct mp_reshaping {
	bool marks_flow_sensitive; // --profile-isfs
	int last_pass;             // --fs-discriminator-pass
	const char *renaming_file; // --remapping-file

	bool merges_cold;     // --sample-merge-cold-context
	bool trims_cold;      // --sample-trim-cold-context
	uint64_t cold_depth;  // --sample-frame-depth-for-cold-context
	uint64_t cold_cutoff; // --profile-summary-cutoff-cold
	uint64_t cold_count;  // --profile-summary-cold-count

	int layout;            // --convert-sample-profile-layout
	bool copies_into_base; // --generate-merged-base-profiles

	const char *wanted, *unwanted; // --function, --no-function
	bool drops_symbols;            // --drop-profile-symbol-list
	const char *symbols_file;      // --prof-sym-list
	bool marks_partial;            // --gen-partial-profile
	uint64_t size_limit;           // --output-size-limit; 0 for none
	bool is_like_llvm;             // the inputs' list of symbols is neither renamed nor filtered

	// From mp_prepare_reshaping.
	struct mp_name_filter filter;
	struct mp_renaming renaming;
	struct mp_strings symbols;
};

#define MP_NO_RESHAPING {.cold_depth = 1, .cold_cutoff = MP_COLD_CUTOFF, .cold_count = MP_COUNT_FROM_PROFILE}

/** Reads the files and compiles the expressions, so that a slip in them is told before the inputs are read. */
MP_MUST_USE struct mp_error *mp_prepare_reshaping(struct mp_reshaping *reshaping, struct mp_log *log);
/** `log` gets a note for each step that drops samples. A step that would drop them all is an error. */
MP_MUST_USE struct mp_error *mp_reshape_samples(struct mp_profile *profile, const struct mp_reshaping *reshaping,
												enum mp_format format, const struct mp_save_options *options,
												struct mp_log *log);
void mp_reshaping_deinit(struct mp_reshaping *reshaping);

#endif
