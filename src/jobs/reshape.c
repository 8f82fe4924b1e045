#include "jobs/reshape.h"

#include "base/units.h"
#include "edit/rename.h"
#include "jobs/size_limit.h"
#include "model/sample/discriminator.h"
#include "model/sample/flatten.h"
#include "model/sample/relabel.h"
#include "profgen/cold_contexts.h"
#include "profgen/context_lists.h"
#include "profgen/nesting.h"

struct mp_error *mp_prepare_reshaping(struct mp_reshaping *reshaping, struct mp_log *log)
{
	MP_TRY(mp_compile_name_pattern(&reshaping->filter.wanted, "--function", reshaping->wanted));
	MP_TRY(mp_compile_name_pattern(&reshaping->filter.unwanted, "--no-function", reshaping->unwanted));
	if (reshaping->renaming_file) {
		MP_AUTO(mp_input) input = {0};
		MP_TRY(mp_input_open_text(&input, reshaping->renaming_file));
		MP_TRY(mp_parse_renaming(&reshaping->renaming, input.path, input.window));
	}
	if (reshaping->symbols_file) {
		MP_AUTO(mp_input) input = {0};
		MP_TRY(mp_input_open_text(&input, reshaping->symbols_file));
		MP_TRY(mp_parse_symbol_list(&reshaping->symbols, input.path, input.window));
		if (!reshaping->symbols.list.count)
			return mp_warn(log, MP_RULE_UNUSED_OPTION, MP_FILE(input.path),
						   "this list names no symbol; check the step that wrote it");
	}
	return NULL;
}

// The top-level nodes of a profile, before or after a step.
struct extent {
	uint64_t count, total;
};

static struct extent extent_of(const struct mp_profile *profile)
{
	struct extent extent = {profile->samples.roots.count};
	MP_EACH(root, &profile->samples.roots)
		extent.total = mp_saturating_add(extent.total, (*root)->total);
	return extent;
}

static struct mp_error *report_drop(const struct mp_profile *profile, struct extent before, const char *step,
									const char *remedy, struct mp_log *log)
{
	struct extent after = extent_of(profile);
	const char *noun = profile->samples.has_contexts ? "call path" : "function";
	if (after.count == before.count)
		return NULL;
	if (!after.count)
		return mp_refuse("%s would drop every %s, so there is nothing to write; %s", step, noun, remedy);
	return mp_note(log, MP_RULE_FUNCTIONS_DROPPED, MP_NOWHERE, "%s took out %s of %s %ss, and %s of the samples", step,
				   mp_amount(MP_UNIT_COUNT, before.count - after.count).text,
				   mp_amount(MP_UNIT_COUNT, before.count).text, noun,
				   mp_share(before.total - after.total, before.total).text);
}

static struct mp_error *warn_of_no_contexts(const char *option, struct mp_log *log)
{
	return mp_warn(log, MP_RULE_UNUSED_OPTION, MP_NOWHERE,
				   "%s has no effect on a profile without call paths; leave it out", option);
}

static struct mp_error *drop_later_passes(struct mp_profile *profile, enum mp_discriminator_pass last)
{
	if (last == MP_EVERY_PASS || last == MP_LAST_PASS)
		return NULL;
	if (!profile->samples.is_flow_sensitive)
		return mp_refuse("--fs-discriminator-pass cannot apply to a profile that is not flow-sensitive; leave it out, "
						 "or add --profile-isfs if text has lost that mark");
	uint32_t dropped_bits = ~(uint32_t)MP_FLOW_SENSITIVE_BASE << (last - MP_BASE_PASS) * MP_BITS_OF_A_PASS;
	return mp_relabel_samples(profile, &(struct mp_sample_labels){.dropped_bits = dropped_bits});
}

// The contexts of a function are about to be added up, and only here are the names at hand for a message.
static struct mp_error *gather_contexts(struct mp_context_tree *tree)
{
	MP_AUTO(mp_checksums) checksums = {0};
	MP_EACH(root, &tree->profile->samples.roots)
		MP_TRY(mp_checksums_add(&checksums, *root, &tree->profile->names));
	return mp_context_tree_gather(tree);
}

static struct mp_error *reduce_cold_contexts(struct mp_profile *profile, const struct mp_reshaping *reshaping,
											 struct mp_log *log)
{
	const char *option = reshaping->trims_cold ? "--sample-trim-cold-context" : "--sample-merge-cold-context";
	// There each function is a context of one frame, which can be dropped but not shortened.
	bool has_contexts = profile->samples.has_contexts;
	if (!has_contexts && reshaping->merges_cold)
		MP_TRY(warn_of_no_contexts("--sample-merge-cold-context", log));
	struct mp_cold_context_options cold = {.least_total = reshaping->cold_count,
										   .merges = reshaping->merges_cold && has_contexts,
										   .depth = reshaping->cold_depth,
										   .trims = reshaping->trims_cold,
										   .threads = 1};
	if (!cold.merges && !cold.trims)
		return NULL;
	if (cold.least_total == MP_COUNT_FROM_PROFILE) {
		struct mp_sample_summary summary;
		MP_TRY(mp_sample_summarize(&profile->samples.roots, has_contexts, &summary));
		cold.least_total = mp_sample_threshold(&summary, reshaping->cold_cutoff);
	}
	struct extent before = extent_of(profile);
	MP_AUTO(mp_context_tree) tree = {.profile = profile};
	MP_AUTO(mp_books) books = {0};
	MP_TRY(gather_contexts(&tree));
	MP_TRY(mp_reduce_cold_contexts(&tree, &cold, &books));
	MP_TRY(mp_context_tree_flatten(&tree));
	return report_drop(profile, before, option, "give a lower --profile-summary-cold-count", log);
}

static struct mp_error *nest(struct mp_profile *profile, bool copies_into_base, struct mp_log *log)
{
	if (!profile->samples.has_contexts)
		return warn_of_no_contexts("--convert-sample-profile-layout=nest", log);
	MP_AUTO(mp_context_tree) tree = {.profile = profile};
	MP_AUTO(mp_books) books = {0};
	MP_TRY(gather_contexts(&tree));
	return mp_nest_contexts(&tree, copies_into_base, &books);
}

static struct mp_error *filter(struct mp_profile *profile, const struct mp_name_filter *filter, struct mp_log *log)
{
	struct extent before = extent_of(profile);
	const char *step = filter->wanted.text ? filter->wanted.option : filter->unwanted.option;
	MP_TRY(mp_filter_by_name(profile, filter, log));
	return report_drop(profile, before, filter->wanted.text && filter->unwanted.text ? "the two filters" : step,
					   "an expression sees mangled names, and no inlinees", log);
}

static struct mp_error *change_functions(struct mp_profile *profile, const struct mp_reshaping *reshaping,
										 struct mp_log *log)
{
	MP_TRY(drop_later_passes(profile, (enum mp_discriminator_pass)reshaping->last_pass));
	if (reshaping->renaming_file)
		MP_TRY(mp_rename_functions(profile, &reshaping->renaming, log));
	if (reshaping->merges_cold || reshaping->trims_cold)
		MP_TRY(reduce_cold_contexts(profile, reshaping, log));
	if (reshaping->layout == MP_NESTED_LAYOUT)
		MP_TRY(nest(profile, reshaping->copies_into_base, log));
	if (reshaping->layout == MP_FLAT_LAYOUT)
		MP_TRY(mp_flatten_samples(profile));
	return filter(profile, &reshaping->filter, log);
}

struct mp_error *mp_reshape_samples(struct mp_profile *profile, const struct mp_reshaping *reshaping,
									enum mp_format format, const struct mp_save_options *options, struct mp_log *log)
{
	struct mp_samples *samples = &profile->samples;
	samples->is_partial |= reshaping->marks_partial;
	samples->is_flow_sensitive |= reshaping->marks_flow_sensitive;

	MP_AUTO(mp_strings) set_aside = {0};
	if (reshaping->drops_symbols || reshaping->is_like_llvm)
		MP_SWAP(set_aside, samples->symbols);
	MP_TRY(change_functions(profile, reshaping, log));
	if (!reshaping->drops_symbols && reshaping->is_like_llvm)
		MP_SWAP(set_aside, samples->symbols);
	MP_EACH(symbol, &reshaping->symbols.list) {
		mp_string_id id;
		MP_TRY(mp_strings_add(&samples->symbols, *symbol, &id));
	}

	// What the limit drops stays in the list of symbols, which rightly tells the compiler that it is cold.
	struct extent before = extent_of(profile);
	if (reshaping->size_limit)
		MP_TRY(mp_fit_size_limit(profile, reshaping->size_limit, format, options));
	return report_drop(profile, before, "--output-size-limit", "raise it", log);
}

void mp_reshaping_deinit(struct mp_reshaping *reshaping)
{
	mp_name_filter_deinit(&reshaping->filter);
	mp_renaming_deinit(&reshaping->renaming);
	mp_strings_deinit(&reshaping->symbols);
}
