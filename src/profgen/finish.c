#include "profgen/finish.h"

#include "profgen/cold_contexts.h"
#include "profgen/context_lists.h"
#include "profgen/nesting.h"
#include "profgen/preinliner.h"
#include "profgen/program.h"

enum { TOP_CUTOFF = 100000 };

static struct mp_error *find_thresholds(const mp_sample_nodes *nodes, bool are_contexts,
										const struct mp_finish_options *options,
										struct mp_sample_thresholds *thresholds)
{
	struct mp_sample_summary summary;
	MP_TRY(mp_sample_summarize(nodes, are_contexts, &summary));
	*thresholds = (struct mp_sample_thresholds){options->cold_count, options->hot_count};
	if (options->cold_count == MP_COUNT_FROM_PROFILE)
		thresholds->cold = mp_sample_threshold(&summary, options->cold_cutoff);
	if (options->hot_count == MP_COUNT_FROM_PROFILE)
		thresholds->hot = mp_sample_threshold(&summary, options->hot_cutoff);
	thresholds->top = mp_sample_threshold(&summary, TOP_CUTOFF);
	return NULL;
}

// What each thread has seen of a tree.
struct survey {
	bool adds_up;
	MP_VEC(struct share {
		uint64_t total;
		struct mp_function_sums sums;
	}) shares;
};

static void survey_deinit(struct survey *survey)
{
	MP_EACH(share, &survey->shares)
		mp_function_sums_deinit(&share->sums);
	MP_VEC_FREE(&survey->shares);
}

static struct mp_error *survey_context(void *argument, struct mp_context *context, unsigned worker)
{
	struct survey *survey = argument;
	struct share *share = &survey->shares.items[worker];
	share->total = mp_saturating_add(share->total, context->samples->total);
	return survey->adds_up ? mp_function_sums_add(&share->sums, context->samples) : NULL;
}

// Yields the sum of the contexts' totals, and their thresholds unless that is NULL.
static struct mp_error *survey_tree(const struct mp_context_tree *tree, const struct mp_finish_options *options,
									uint64_t *total, struct mp_sample_thresholds *thresholds)
{
	MP_AUTO(survey) survey = {thresholds != NULL};
	unsigned threads = mp_visiting_threads(tree, options->threads);
	MP_TRY(MP_RESIZE(&survey.shares, threads));
	MP_TRY(mp_visit_samples(tree, threads, survey_context, &survey));
	MP_AUTO_FREE mp_sample_nodes nodes = {0};
	*total = 0;
	MP_EACH(share, &survey.shares) {
		*total = mp_saturating_add(*total, share->total);
		MP_TRY(MP_APPEND(&nodes, share->sums.functions.roots.items, share->sums.functions.roots.count));
	}
	return thresholds ? find_thresholds(&nodes, threads > 1, options, thresholds) : NULL;
}

static bool is_listed_node(const struct mp_sample_node *node, const void *functions)
{
	return mp_keys_find(functions, node->function) != MP_NO_ID;
}

static bool is_listed_site(const struct mp_sample_entry *site, const void *functions)
{
	return is_listed_node(site->inlinee, functions);
}

static uint64_t total_of_roots(const struct mp_profile *profile)
{
	uint64_t total = 0;
	MP_EACH(root, &profile->samples.roots)
		total = mp_saturating_add(total, (*root)->total);
	return total;
}

// Returns the total of those removed.
static uint64_t remove_inlinees(struct mp_sample_node *node, const struct mp_keys *functions)
{
	uint64_t removed = 0;
	MP_EACH(site, &node->inlinees)
		removed =
			mp_saturating_add(removed, is_listed_site(site, functions) ? site->inlinee->total
																	   : remove_inlinees(site->inlinee, functions));
	mp_sample_table_remove_if(&node->inlinees, is_listed_site, functions);
	return MP_MIN(removed, node->total);
}

// Every source file has its own functions of these names, so the counts would be applied to the wrong code.
static struct mp_error *remove_initializers(struct mp_profile *profile, struct mp_books *books)
{
	MP_AUTO(mp_keys) functions = {0};
	for (size_t i = 0; i < profile->names.functions.count; i++) {
		struct mp_str name = profile->names.functions.items[i].name;
		if (mp_str_starts(name, "__cxx_global_var_init") || mp_str_starts(name, "__tls_init"))
			MP_TRY(mp_keys_add(&functions, profile->names.guids.list.items[i], NULL));
	}
	MP_EACH(root, &profile->samples.roots) {
		uint64_t removed = 0;
		if (functions.list.count)
			removed = is_listed_node(*root, &functions) ? (*root)->total : remove_inlinees(*root, &functions);
		mp_book(books, MP_COUNT_OF_INITIALIZER, removed);
		mp_book(books, MP_COUNT_KEPT, (*root)->total - removed);
	}
	if (functions.list.count)
		mp_sample_detach_if(&profile->samples, is_listed_node, &functions);
	return NULL;
}

static void mark_preinlined(struct mp_sample_node *node)
{
	node->attributes |= MP_SHOULD_BE_INLINED;
	MP_EACH(site, &node->inlinees)
		mark_preinlined(site->inlinee);
}

static struct mp_error *take_last_steps(struct mp_profile *profile, struct mp_books *books,
										const struct mp_finish_options *options, struct mp_log *log)
{
	MP_TRY(remove_initializers(profile, books));
	if (options->marks_all_preinlined) {
		profile->samples.is_preinlined = true;
		MP_EACH(root, &profile->samples.roots)
			mark_preinlined(*root);
	}
	return mp_books_close(books, MP_COUNT_KEPT, log);
}

static struct mp_error *preinline(struct mp_context_tree *tree, struct mp_program *program,
								  const struct mp_sample_thresholds *thresholds,
								  const struct mp_finish_options *options)
{
	MP_TRY(mp_preinline(tree, program, thresholds, options));
	if (program->habits & MP_LLVM_LOSES_RECURSION) {
		uint64_t left;
		MP_TRY(survey_tree(tree, options, &left, NULL));
		mp_book(&program->books, MP_COUNT_LOST_IN_RECURSION, program->books.came_in[MP_OF_COUNTS] - left);
	}
	return NULL;
}

struct mp_error *mp_finish_contexts(struct mp_context_tree *tree, struct mp_program *program,
									const struct mp_finish_options *options, struct mp_log *log)
{
	bool reduces_cold = options->merges_cold || options->trims_cold;
	struct mp_sample_thresholds thresholds = {0};
	tree->profile->samples.has_contexts = true;
	MP_TRY(survey_tree(tree, options, &program->books.came_in[MP_OF_COUNTS],
					   options->preinlines || reduces_cold ? &thresholds : NULL));
	if (options->preinlines)
		MP_TRY(preinline(tree, program, &thresholds, options));
	if (reduces_cold) {
		// For contexts, llvm-profgen calls cold whatever is not hot.
		struct mp_cold_context_options cold = {
			.least_total = thresholds.hot,
			.merges = options->merges_cold,
			.depth = options->cold_context_depth,
			.trims = options->trims_cold,
			.spares_inlinees = options->preinlines && !options->merges_cold,
			.threads = options->threads,
		};
		MP_TRY(mp_reduce_cold_contexts(tree, &cold, &program->books));
	}
	MP_TRY(options->nests ? mp_nest_contexts(tree, options->copies_into_base, &program->books)
						  : mp_context_tree_flatten(tree));
	return take_last_steps(tree->profile, &program->books, options, log);
}

static bool is_cold(const struct mp_sample_node *node, const void *thresholds)
{
	return node->total < ((const struct mp_sample_thresholds *)thresholds)->cold;
}

struct mp_error *mp_finish_plain(struct mp_profile *profile, struct mp_program *program,
								 const struct mp_finish_options *options, struct mp_log *log)
{
	mp_book_in(&program->books, MP_OF_COUNTS, total_of_roots(profile));
	if (options->trims_cold) {
		struct mp_sample_thresholds thresholds;
		MP_TRY(find_thresholds(&profile->samples.roots, false, options, &thresholds));
		MP_EACH(root, &profile->samples.roots)
			mp_book(&program->books, MP_COUNT_COLD, is_cold(*root, &thresholds) ? (*root)->total : 0);
		mp_sample_detach_if(&profile->samples, is_cold, &thresholds);
	}
	return take_last_steps(profile, &program->books, options, log);
}

// By GUID, since the profile may have no names.
static struct mp_error *mark_named_functions(const struct mp_profile *profile, struct mp_program *program)
{
	MP_AUTO(mp_keys) named = {0};
	MP_EACH(frame, &profile->stacks.frames)
		MP_TRY(mp_keys_add(&named, frame->function, NULL));
	bool has_any = false;
	MP_EACH(function, &program->functions.list) {
		function->is_sampled = mp_keys_find(&named, mp_guid(function->name)) != MP_NO_ID;
		has_any |= function->is_sampled;
	}
	if (!has_any || profile->samples.has_probes != program->has_probes)
		return mp_fail_as(MP_MISMATCH, MP_FILE(profile->origin.path),
						  "%s, so the pre-inliner cannot know their sizes; give --binary the build that was profiled, "
						  "or pass --use-context-cost-for-preinliner=0",
						  has_any ? "its functions have pseudo-probes in only one of the profile and the binary"
								  : "the binary has none of the profile's functions");
	return program->has_probes ? mp_program_load_probes(program) : NULL;
}

// The contexts of a function may be added together, which needs them to be of one build. One with no checksum, such as
// a caller that was never sampled itself, takes that of the others.
static struct mp_error *settle_checksums(struct mp_profile *profile)
{
	MP_AUTO(mp_sample_table) checksums = {0};
	struct mp_sample_entry *known;
	MP_EACH(root, &profile->samples.roots) {
		MP_TRY(mp_sample_touch(&checksums, (struct mp_sample_location){0}, (*root)->function, &known));
		if (known->count && (*root)->checksum && known->count != (*root)->checksum)
			return mp_fail_as(MP_MISMATCH, MP_FILE(profile->origin.path),
							  "the contexts of one function have different checksums, so they are of different builds "
							  "and cannot be added up; give the profile of one build");
		known->count |= (*root)->checksum;
	}
	MP_EACH(root, &profile->samples.roots)
		(*root)->checksum = mp_sample_find(&checksums, (struct mp_sample_location){0}, (*root)->function)->count;
	return NULL;
}

struct mp_error *mp_finish_loaded(struct mp_profile *profile, struct mp_program *program,
								  const struct mp_finish_options *options, struct mp_log *log)
{
	if (!profile->samples.has_contexts)
		return mp_finish_plain(profile, program, options, log);
	MP_TRY(settle_checksums(profile));
	if (options->preinlines && options->uses_context_cost)
		MP_TRY(mark_named_functions(profile, program));
	MP_AUTO(mp_context_tree) tree = {.profile = profile};
	MP_TRY(mp_context_tree_gather(&tree));
	// A file's contexts may have inlinees, whose attributes depend on the order in which they are added up.
	struct mp_finish_options in_order = *options;
	in_order.threads = 1;
	return mp_finish_contexts(&tree, program, &in_order, log);
}
