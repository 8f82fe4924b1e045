#include "jobs/sum.h"

#include "base/parallel.h"
#include "model/heap/advice.h"
#include "model/sample/sum.h"
#include "model/view/periods.h"
#include "model/view/profile_view.h"
#include "symbolize/heap.h"
#include "symbolize/naming.h"
#include "verify/checks.h"

// The views of samples list their contexts as they come, and of two sample profiles that conflict, the later is to
// blame.
bool mp_sum_needs_order(enum mp_format format, const struct mp_sum_options *options)
{
	enum mp_content content = mp_formats[format].content;
	return options->goal == MP_AS_RUNS || content == MP_HOLDS_SAMPLES || content == MP_HOLDS_RECORDING;
}

struct mp_error *mp_sum_check_format(enum mp_format format, const char *path, const struct mp_sum_options *options)
{
	enum mp_content content = mp_formats[format].content;
	if (content == MP_HOLDS_RECORDING ? options->goal != MP_AS_PROFILE
									  : content != MP_HOLDS_COUNTERS || options->takes_unsymbolized)
		return NULL;
	return mp_fail_as(MP_MISMATCH, MP_FILE(path),
					  "this is %s; make a sample profile of it with 'mpconv profgen --binary PROGRAM'",
					  mp_content_noun(content));
}

static struct mp_error *add_heap(struct mp_sum *sum, struct mp_payload *part, uint64_t weight,
								 const struct mp_sum_options *options, struct mp_log *log)
{
	if (part->addresses.version)
		return mp_addresses_add(&sum->total.addresses, &part->addresses, weight);
	if (options->pgo_counters || options->goal != MP_AS_PROFILE)
		mp_pgo_deinit(&part->profile.pgo);
	if (part->profile.pgo.container_version && weight != 1)
		MP_TRY(mp_warn(log, MP_RULE_UNWEIGHTED_COUNTERS, MP_FILE(part->path),
					   "the weight does not apply to its PGO counters; weight those with llvm-profdata"));
	return weight == 1 ? mp_heap_merger_take(&sum->merger, &part->profile)
					   : mp_heap_merger_add(&sum->merger, &part->profile, weight);
}

static struct mp_error *add_samples(struct mp_profile *sum, struct mp_profile *part, uint64_t weight)
{
	if (sum->kind == MP_SAMPLE_PROFILE || weight != 1)
		return mp_add_sample_profile(sum, part, weight);
	MP_SWAP(*sum, *part);
	MP_SWAP(sum->origin, part->origin); // a sum has none
	return NULL;
}

// Addresses are added as they stand, so that a fleet can add up its counters first and symbolize once.
static struct mp_error *add_counters(struct mp_counters *sum, const struct mp_counters *part, uint64_t weight)
{
	if (!part->ranges.list.count && !part->branches.list.count)
		return NULL;
	if (!sum->contexts.frames.count)
		sum->kind = part->kind;
	return mp_counters_add_all(sum, part, weight);
}

static struct mp_error *add_view(struct mp_payload *sum, struct mp_payload *part, uint64_t weight)
{
	MP_AUTO_FREE mp_u32_vec contexts = {0};
	if (part->recording.format)
		return mp_add_recording(&sum->recording, &sum->view, &part->recording, &part->view, weight);
	return mp_view_add_view(&sum->view, &part->view, weight, &contexts);
}

// This finds nothing in another format, or once the part is symbolized.
static struct mp_error *note_raw(struct mp_sum *sum, const struct mp_payload *part, uint64_t weight)
{
	sum->raw_bytes += part->addresses.bytes_read * weight;
	return mp_families_add(&sum->families, &part->addresses, part->path);
}

// A lone input and a run need their frames at once. Views of samples add up where their profiles would not: with and
// without contexts, and under different checksums.
struct mp_error *mp_sum_prepare(struct mp_sum *sum, struct mp_payload *part, const struct mp_sum_options *options,
								struct mp_log *log)
{
	bool stays_apart = sum->is_of_one || options->goal == MP_AS_RUNS;
	if (stays_apart) {
		MP_TRY(note_raw(sum, part, 1));
		MP_TRY(mp_payload_symbolize(part, &options->load, log));
	}
	// Otherwise a file stays as it is, and a report classes it as clang would.
	if (options->is_for_compiler || !stays_apart)
		MP_TRY(mp_supply_density(&part->profile.heap, MP_FILE(part->path), log));
	bool needs_check = options->checks_yaml && part->format == MP_FORMAT_YAML;
	if (sum->is_of_one)
		sum->needs_check = needs_check;
	else if (needs_check)
		MP_TRY(mp_warn_of_slips(&part->profile, options->load.thresholds, log));
	// A comparison judges its noise by the number of samples.
	if (options->goal == MP_AS_RUNS)
		mp_level_periods(&part->view);
	// Shares of time compare, whichever clock a machine has.
	if (options->goal == MP_AS_RUNS && part->view.event.measures_time)
		part->view.event.kind = 1;
	if (options->goal == MP_AS_PROFILE || part->view.kind || !(stays_apart || part->profile.kind == MP_SAMPLE_PROFILE))
		return NULL;
	return mp_view_add_profile(&part->view, &part->profile, options->load.thresholds);
}

struct mp_error *mp_sum_add(struct mp_sum *sum, struct mp_payload *part, uint64_t weight,
							const struct mp_sum_options *options, struct mp_log *log)
{
	sum->formats |= MP_ONLY(part->format);
	sum->count++;
	MP_TRY(note_raw(sum, part, weight));
	if (mp_has_binaries(&options->load))
		MP_TRY(mp_list_functions(&part->profile, true, &sum->unnamed));
	if (options->goal == MP_AS_RUNS)
		return weight == 1 ? mp_runs_add(&sum->runs, &part->view, part->path)
						   : mp_refuse("a run that is compared cannot have a weight, since the spread of the runs "
									   "shows the noise; leave the weight out");
	if (sum->is_of_one) {
		MP_SWAP(sum->total, *part);
		return NULL;
	}
	if (part->view.kind)
		return add_view(&sum->total, part, weight);
	if (part->format == MP_FORMAT_UNSYMBOLIZED)
		return add_counters(&sum->total.counters, &part->counters, weight);
	if (part->profile.kind == MP_SAMPLE_PROFILE)
		return add_samples(&sum->total.profile, &part->profile, weight);
	return add_heap(sum, part, weight, options, log);
}

static struct mp_error *take_pgo_counters(struct mp_profile *result, const char *path, struct mp_log *log)
{
	MP_AUTO(mp_source) source = {0};
	MP_AUTO(mp_payload) payload = {0};
	MP_TRY(mp_source_open(&source, path, log));
	if (source.format == MP_FORMAT_INDEXED)
		MP_TRY(mp_source_read(&source, &payload, &(struct mp_load_options){0}, log));
	if (!payload.profile.pgo.container_version)
		return mp_fail_as(MP_MISMATCH, MP_FILE(path),
						  "it has no PGO counters; --counters takes what 'llvm-profdata merge' makes of "
						  "an instrumented run");
	if (payload.profile.heap.records.count)
		MP_TRY(mp_note(log, MP_RULE_COUNTERS_ONLY, MP_FILE(path),
					   "--counters takes its PGO counters alone; its heap records count only if it is an input too"));
	MP_SWAP(result->pgo, payload.profile.pgo);
	return NULL;
}

static struct mp_error *finish_heap(struct mp_sum *sum, const struct mp_sum_options *options, struct mp_log *log)
{
	struct mp_payload *total = &sum->total;
	if (total->addresses.mappings.count) {
		MP_AUTO(mp_profile) symbolized = {0};
		struct mp_symbolize_options own = {options->load.binaries, options->load.threads, .adds_up = true};
		MP_TRY(mp_symbolize_heap(&symbolized, &total->addresses, own, log));
		if (symbolized.heap.block_count)
			sum->merger.seen_metrics |= total->addresses.schema;
		mp_addresses_deinit(&total->addresses);
		mp_binaries_forget_addresses(options->load.binaries);
		MP_TRY(mp_heap_merger_take_last(&sum->merger, &symbolized));
	}
	MP_TRY(mp_heap_merger_finish(&sum->merger, &total->profile, mp_thread_count(options->load.threads, SIZE_MAX), log));
	if (options->goal == MP_AS_VIEW)
		return mp_view_add_profile(&total->view, &total->profile, options->load.thresholds);
	return options->pgo_counters ? take_pgo_counters(&total->profile, options->pgo_counters, log) : NULL;
}

static struct mp_error *advise(struct mp_sum *sum, const struct mp_sum_options *options, struct mp_log *log)
{
	struct mp_view *view = options->goal == MP_AS_RUNS ? &sum->runs.view : &sum->total.view;
	struct mp_account *account = view->kind ? &view->account : &sum->total.profile.account;
	struct mp_place place = MP_FILE(sum->count == 1 || options->goal == MP_AS_RUNS ? sum->common.path : NULL);
	uint64_t kept = view->totals[MP_WEIGHT];
	MP_TRY(mp_warn_of_families(&sum->families, log));
	if (!mp_account_has_amounts(account))
		return NULL;
	// The books of symbolizing and merging have balanced, which spares a walk through all stacks.
	if (!view->kind && sum->formats == MP_ONLY(MP_FORMAT_RAW))
		kept = sum->raw_bytes - mp_left_out(account);
	else if (!view->kind)
		MP_TRY(mp_count_heap_bytes(&sum->total.profile, &kept));
	MP_TRY(mp_rank_tallies(&account->entries));
	// The reader of raw files has named each that has several dumps.
	if (!(sum->formats & MP_ONLY(MP_FORMAT_RAW)))
		MP_TRY(mp_advise_on_dumps(account, place, log));
	return mp_advise_on_bytes(account, kept, place, log);
}

struct mp_error *mp_sum_finish(struct mp_sum *sum, const struct mp_sum_options *options, struct mp_log *log)
{
	struct mp_payload *total = &sum->total;
	enum mp_content content = sum->common.kind.content;
	if (content == MP_HOLDS_COUNTERS) {
		mp_stack_id empty;
		if (!mp_stack_count(&total->counters.contexts))
			MP_TRY(mp_counters_add_context(&total->counters, NULL, 0, false, &empty));
		return mp_counters_finish(&total->counters);
	}
	if (mp_has_binaries(&options->load))
		mp_binaries_forget_addresses(options->load.binaries);
	if (content == MP_HOLDS_HEAP && !sum->is_of_one && options->goal != MP_AS_RUNS)
		MP_TRY(finish_heap(sum, options, log));
	if (content == MP_HOLDS_HEAP)
		MP_TRY(advise(sum, options, log));
	if (options->goal == MP_AS_PROFILE)
		return mp_name_functions(&total->profile.names, &sum->unnamed, options->load.binaries, log);

	struct mp_view *view = options->goal == MP_AS_RUNS ? &sum->runs.view : &total->view;
	if (mp_has_even_periods(view))
		mp_level_periods(view);
	MP_TRY(mp_recording_facts_rank(&total->recording));
	MP_TRY(mp_name_functions(&view->names, &sum->unnamed, options->load.binaries, log));
	view->libraries = options->load.libraries;
	return options->goal == MP_AS_RUNS ? mp_view_finish_unspelt(view) : mp_view_finish(view);
}

void mp_sum_deinit(struct mp_sum *sum)
{
	mp_payload_deinit(&sum->total);
	mp_runs_deinit(&sum->runs);
	mp_heap_merger_deinit(&sum->merger);
	MP_VEC_FREE(&sum->families);
	mp_keys_deinit(&sum->unnamed);
	*sum = (struct mp_sum){0};
}
