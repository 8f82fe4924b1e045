#include "cli/reshaping.h"

#define FIELD(name) offsetof(struct mp_reshaping, name)
#define SAMPLES MP_ALL_WITH(MP_HOLDS_SAMPLES)

static const char *layout_word(size_t number)
{
	static const char *const words[] = {"", "nest", "flat"};
	return number < MP_COUNT(words) ? words[number] : NULL;
}

static const char *pass_word(size_t number)
{
	static const char *const words[] = {"", "Base", "Pass1", "Pass2", "Pass3", "PassLast"};
	return number < MP_COUNT(words) ? words[number] : NULL;
}

static const struct mp_option_scope of_extbinary = {SAMPLES, MP_ONLY(MP_FORMAT_SAMPLE_EXTBINARY), true};

const struct mp_option_group mp_reshaping_options = {
	"Changing a sample profile, in this order",
	(const struct mp_option[]){
		{"profile-isfs", MP_OPTION_FLAG, FIELD(marks_flow_sensitive), NULL,
		 "Mark the discriminators as flow-sensitive, which text cannot say."},
		{"fs-discriminator-pass", MP_OPTION_CHOICE, FIELD(last_pass), "PASS",
		 "Of flow-sensitive discriminators, keep only the bits up to this pass of the compiler.", pass_word},
		{"remapping-file r", MP_OPTION_TEXT, FIELD(renaming_file), "FILE",
		 "Rename functions. Each line has an old symbol and a new one."},
		{"sample-merge-cold-context", MP_OPTION_FLAG, FIELD(merges_cold), NULL,
		 "Shorten the cold call paths, and add them up."},
		{"sample-frame-depth-for-cold-context", MP_OPTION_COUNT, FIELD(cold_depth), "N",
		 "The frames that they keep, with the leaf (default: 1)."},
		{"sample-trim-cold-context", MP_OPTION_FLAG, FIELD(trims_cold), NULL,
		 "Drop the call paths, or else the functions, that are cold."},
		{"profile-summary-cutoff-cold", MP_OPTION_COUNT, FIELD(cold_cutoff), "N",
		 "The millionths of all samples that lie above the cold counts (default: 999999)."},
		{"profile-summary-cold-count", MP_OPTION_COUNT, FIELD(cold_count), "N",
		 "A call path with fewer samples is cold; in place of the cutoff."},
		{"convert-sample-profile-layout", MP_OPTION_CHOICE, FIELD(layout), "LAYOUT",
		 "Write call paths as inlinees of their callers, or one profile for each function.", layout_word},
		{"generate-merged-base-profiles", MP_OPTION_FLAG, FIELD(copies_into_base), NULL,
		 "Count a nested call path in its function's own profile too."},
		{"function", MP_OPTION_TEXT, FIELD(wanted), "REGEX",
		 "Keep only the functions or call paths that match, with their inlinees. Names are mangled."},
		{"no-function", MP_OPTION_TEXT, FIELD(unwanted), "REGEX", "Drop those that match, even if --function does."},
		{"drop-profile-symbol-list", MP_OPTION_FLAG, FIELD(drops_symbols), NULL,
		 "Leave out the inputs' lists of symbols.", .scope = &(const struct mp_option_scope){SAMPLES, SAMPLES}},
		{"prof-sym-list", MP_OPTION_TEXT, FIELD(symbols_file), "FILE",
		 "Add these symbols, one a line, to the list by which clang tells a function that never ran from a new one.",
		 .scope = &of_extbinary},
		{"gen-partial-profile", MP_OPTION_FLAG, FIELD(marks_partial), NULL,
		 "Mark the profile as partial, so that clang does not take a function without samples for cold.",
		 .scope = &of_extbinary},
		{"output-size-limit", MP_OPTION_COUNT, FIELD(size_limit), "BYTES",
		 "Drop the coldest functions or call paths until the profile fits (default: 0, no limit)."},
		{0},
	},
	&(const struct mp_option_scope){SAMPLES, SAMPLES, true},
};

static struct mp_error *warn_if_alone(struct mp_session *session, const char *name, bool is_served, const char *needed)
{
	if (is_served || !mp_option_given(&session->arguments, name))
		return NULL;
	return mp_warn(&session->log, MP_RULE_UNUSED_OPTION, MP_NOWHERE,
				   "--%s has no effect without %s; add that, or leave it out", name, needed);
}

struct mp_error *mp_settle_reshaping(struct mp_reshaping *reshaping, struct mp_session *session)
{
	if (reshaping->cold_cutoff > MP_COLD_CUTOFF)
		return mp_refuse("--profile-summary-cutoff-cold counts millionths; give at most %d", MP_COLD_CUTOFF);
	if (!reshaping->cold_depth)
		return mp_refuse("--sample-frame-depth-for-cold-context counts the leaf too; give 1 or more");
	const char *either = "--sample-merge-cold-context or --sample-trim-cold-context";
	bool reduces_cold = reshaping->merges_cold || reshaping->trims_cold;
	MP_TRY(warn_if_alone(session, "profile-summary-cutoff-cold", reduces_cold, either));
	MP_TRY(warn_if_alone(session, "profile-summary-cold-count", reduces_cold, either));
	MP_TRY(warn_if_alone(session, "sample-frame-depth-for-cold-context", reshaping->merges_cold,
						 "--sample-merge-cold-context"));
	MP_TRY(warn_if_alone(session, "generate-merged-base-profiles",
						 reshaping->layout == MP_NESTED_LAYOUT || !reshaping->copies_into_base,
						 "--convert-sample-profile-layout=nest"));
	return mp_prepare_reshaping(reshaping, &session->log);
}

struct mp_error *mp_check_reshaped_output(const struct mp_reshaping *reshaping, const struct mp_session *session,
										  enum mp_format format)
{
	// No scope can say this, since beside a pass the mark tells how to read the inputs.
	if (reshaping->marks_flow_sensitive && !reshaping->last_pass && format != MP_FORMAT_SAMPLE_EXTBINARY)
		return mp_refuse("--profile-isfs cannot apply to %s output; leave it out, or choose another format",
						 mp_formats[format].name);
	if (reshaping->renaming_file)
		MP_TRY(mp_spare_file(session, reshaping->renaming_file, "the file of --remapping-file"));
	return reshaping->symbols_file ? mp_spare_file(session, reshaping->symbols_file, "the file of --prof-sym-list")
								   : NULL;
}
