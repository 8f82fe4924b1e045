#include "model/heap/merge.h"

#include "base/escape.h"
#include "model/heap/canonical.h"
#include "model/heap/data_access_merge.h"
#include "model/heap/merge_records.h"

enum { MOST_PATHS_SHOWN = 4 };

static struct mp_error *copy_pgo(struct mp_pgo *copy, const struct mp_pgo *pgo)
{
	const struct mp_buffer *from[] = {&pgo->counters, &pgo->binary_ids, &pgo->vtable_names, &pgo->temporal_traces};
	struct mp_buffer *to[] = {&copy->counters, &copy->binary_ids, &copy->vtable_names, &copy->temporal_traces};
	copy->container_version = pgo->container_version;
	copy->flags = pgo->flags;
	for (size_t i = 0; i < MP_COUNT(from); i++) {
		mp_put_str(to[i], mp_buffer_str(from[i]));
		MP_TRY(mp_buffer_error(to[i]));
	}
	return NULL;
}

// `spent` is the same profile if its parts are to be moved, and otherwise NULL.
static struct mp_error *add_contents(struct mp_heap_merger *merger, const struct mp_profile *profile, uint64_t weight,
									 struct mp_profile *spent)
{
	struct mp_profile *sum = &merger->sum;
	struct mp_account account = profile->account;
	account.runs = mp_profile_runs(profile);
	if (spent)
		MP_SWAP(sum->names, spent->names);
	MP_TRY(mp_merge_records(merger, profile, weight, spent));
	MP_TRY(mp_account_add(&sum->account, &account, weight));
	MP_TRY(mp_data_access_add(&sum->data_access, &profile->data_access, weight));
	MP_TRY(mp_names_add_all(&sum->names, &profile->names));
	if (profile->pgo.container_version && !sum->pgo.container_version)
		MP_TRY(copy_pgo(&sum->pgo, &profile->pgo));
	sum->has_unknown_annex |= profile->has_unknown_annex;
	sum->origin.has_heap_section |= profile->origin.has_heap_section;
	return NULL;
}

static struct mp_error *admit(struct mp_heap_merger *merger, const struct mp_profile *profile)
{
	if (profile->kind != MP_HEAP_PROFILE)
		return mp_fail(MP_FILE(profile->origin.path), "this is not a heap profile; merge each kind by itself");
	merger->count++;
	if (profile->pgo.container_version) {
		mp_string_id path;
		MP_TRY(mp_strings_add(&merger->pgo_paths, mp_str(profile->origin.path), &path));
		merger->pgo_count++;
	} else {
		merger->sum.origin.has_heap_section = true;
	}
	return NULL;
}

struct mp_error *mp_heap_merger_add(struct mp_heap_merger *merger, const struct mp_profile *profile, uint64_t weight)
{
	MP_TRY(admit(merger, profile));
	return add_contents(merger, profile, weight, NULL);
}

struct mp_error *mp_heap_merger_take(struct mp_heap_merger *merger, struct mp_profile *profile)
{
	bool is_first = !mp_stack_count(&merger->sum.stacks) && mp_heap_alloc_site_count(&profile->heap);
	MP_TRY(admit(merger, profile));
	return add_contents(merger, profile, 1, is_first ? profile : NULL);
}

struct mp_error *mp_heap_merger_take_last(struct mp_heap_merger *merger, struct mp_profile *profile)
{
	if (merger->count || !profile->heap.block_count)
		return mp_heap_merger_take(merger, profile);
	MP_SWAP(merger->sum, *profile);
	merger->is_settled = true;
	MP_TRY(admit(merger, &merger->sum));
	return mp_meet_schema(merger, &merger->sum.heap);
}

static int by_text(const void *a, const void *b)
{
	return mp_str_compare(*(const struct mp_str *)a, *(const struct mp_str *)b);
}

static struct mp_error *refuse_counters(struct mp_heap_merger *merger)
{
	MP_AUTO(mp_buffer) paths = {0};
	MP_SORT(&merger->pgo_paths.list, by_text);
	for (size_t i = 0; i < MP_MIN(merger->pgo_paths.list.count, MOST_PATHS_SHOWN); i++) {
		mp_put_shell_word(&paths, merger->pgo_paths.list.items[i]);
		mp_put_char(&paths, ' ');
	}
	if (merger->pgo_paths.list.count > MOST_PATHS_SHOWN)
		mp_put_text(&paths, "... ");
	MP_TRY(mp_buffer_error(&paths));
	return mp_fail(MP_NOWHERE,
				   "%zu inputs have PGO counters, which mpconv carries along but does not add up; run `llvm-profdata "
				   "merge %s-o counters.profdata`, and then `mpconv merge --counters counters.profdata` with the same "
				   "inputs and options as now",
				   merger->pgo_count, mp_buffer_text(&paths));
}

static struct mp_error *warn_of_metrics(struct mp_log *log, enum mp_rule_id rule, mp_schema metrics,
										const char *outcome)
{
	MP_AUTO(mp_buffer) names = {0};
	if (!metrics)
		return NULL;
	mp_put_schema(&names, metrics);
	MP_TRY(mp_buffer_error(&names));
	return mp_warn(log, rule, MP_NOWHERE, "some inputs lack these fields, %s: %s", outcome, mp_buffer_text(&names));
}

struct mp_error *mp_heap_merger_finish(struct mp_heap_merger *merger, struct mp_profile *result, unsigned threads,
									   struct mp_log *log)
{
	if (merger->pgo_count > 1)
		return refuse_counters(merger);
	MP_TRY(warn_of_metrics(log, MP_RULE_UNCOMMON_FIELDS,
						   merger->seen_metrics & merger->absent_metrics & ~MP_SCHEMA_CLANG,
						   "so the result has none of them, and clang 17 and later do not miss them"));
	MP_TRY(warn_of_metrics(log, MP_RULE_MISSING_FIELDS, merger->absent_metrics & MP_SCHEMA_CLANG,
						   "which clang needs and which count as 0 there, so the hints may be wrong"));
	MP_TRY(mp_heap_check_sums(&merger->sum.heap));
	if (!merger->is_settled)
		MP_TRY(mp_settle_records(merger));
	*result = merger->sum;
	merger->sum = (struct mp_profile){0};
	mp_heap_merger_deinit(merger);

	MP_TRY(mp_heap_widen_schema(&result->heap, MP_SCHEMA_CLANG));
	MP_TRY(mp_heap_sort(&result->heap, &result->stacks, threads));
	MP_TRY(mp_data_access_sort(&result->data_access));
	return mp_heap_fit_counters(&result->heap);
}

static void site_table_deinit(struct mp_site_table *table)
{
	mp_keys_deinit(&table->keys);
	MP_VEC_FREE(&table->places);
}

void mp_heap_merger_deinit(struct mp_heap_merger *merger)
{
	mp_profile_deinit(&merger->sum);
	site_table_deinit(&merger->alloc_sites);
	site_table_deinit(&merger->call_sites);
	mp_keys_deinit(&merger->copied_sites);
	MP_VEC_FREE(&merger->is_shared);
	mp_keys_deinit(&merger->callees);
	mp_keys_deinit(&merger->calls);
	mp_strings_deinit(&merger->pgo_paths);
	*merger = (struct mp_heap_merger){0};
}
