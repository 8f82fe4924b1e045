#include "formats/perf/recording.h"

#include "base/parallel.h"
#include "base/units.h"
#include "formats/perf/data.h"
#include "formats/perf/script.h"

#include <pthread.h>

struct scan {
	struct mp_recording *recording;
	mp_sample_visitor *visit;
	void *context;
	struct worker **workers;
	unsigned worker_count;

	pthread_mutex_t turn; // guards the recording and what follows
	uint64_t batches;
	struct mp_error *error;
	uint64_t failed_batch;
};

struct file_amounts {
	uint64_t samples, periods;
	bool is_reached;
};

struct worker {
	struct scan *scan;
	unsigned number;
	struct mp_batch batch;
	struct mp_recording_totals totals;
	MP_VEC(struct file_amounts) files;
	struct mp_keys reached_binaries;
	struct mp_script_parser parser;
};

struct mp_error *mp_recording_open(struct mp_recording *recording, struct mp_input *input,
								   const struct mp_recording_filter *filter, struct mp_log *log)
{
	*recording = (struct mp_recording){
		input, *filter, log,
		.processes = {filter->binaries, filter->binary_count, filter->notes_mappings, filter->finder}};
	MP_TRY(mp_input_fill(input, MP_INPUT_STEP));
	if (mp_perf_data_recognise(input->window)) {
		MP_TRY(MP_ALLOCATE(&recording->data, 1));
		recording->data->recording = recording;
		return mp_perf_data_open(recording->data);
	}
	MP_TRY(MP_ALLOCATE(&recording->script, 1));
	recording->script->recording = recording;
	return mp_perf_script_open(recording->script);
}

unsigned mp_recording_threads(const struct mp_recording *recording, uint64_t requested)
{
	// Each thread has tables of its own to fill, and the threads read by turns, which keeps only so many busy.
	enum { BYTES_PER_THREAD = 4 << 20, MOST_THREADS = 16 };
	uint64_t size = recording->input->is_plain_file ? recording->input->file_size : UINT64_MAX;
	return mp_thread_count(requested, requested ? SIZE_MAX : MP_MIN(size / BYTES_PER_THREAD + 1, MOST_THREADS));
}

static void add_times(uint64_t *sum, uint64_t amount, uint64_t times)
{
	*sum = mp_saturating_add(*sum, mp_saturating_multiply(amount, times));
}

void mp_recording_totals_add(struct mp_recording_totals *sum, const struct mp_recording_totals *totals, uint64_t times)
{
	add_times(&sum->samples, totals->samples, times);
	add_times(&sum->branch_entries, totals->branch_entries, times);
	add_times(&sum->callchain_entries, totals->callchain_entries, times);
	add_times(&sum->unmapped_samples, totals->unmapped_samples, times);
	add_times(&sum->samples_of_guests, totals->samples_of_guests, times);
	add_times(&sum->unused_samples, totals->unused_samples, times);
	add_times(&sum->unused_branch_entries, totals->unused_branch_entries, times);
	add_times(&sum->unused_callchain_entries, totals->unused_callchain_entries, times);
	add_times(&sum->samples_of_no_event, totals->samples_of_no_event, times);
	add_times(&sum->lost_samples, totals->lost_samples, times);
	add_times(&sum->samples_of_other_events, totals->samples_of_other_events, times);
	add_times(&sum->samples_of_other_processes, totals->samples_of_other_processes, times);
	add_times(&sum->stacks_of_addresses, totals->stacks_of_addresses, times);
	add_times(&sum->stacks_of_offsets, totals->stacks_of_offsets, times);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

// The leaf lies close to the newest branch's target: as an address, or as the offset that some versions of perf print.
static void judge_leaf(struct mp_recording_totals *totals, const struct mp_perf_sample *sample,
					   const struct mp_perf_mapping *mapping)
{
	uint64_t leaf = sample->frames[0];
	if (distance(leaf, sample->address + mapping->file_bias) < distance(leaf, sample->address))
		add_times(&totals->stacks_of_offsets, 1, sample->count);
	else if (mapping->file_bias)
		add_times(&totals->stacks_of_addresses, 1, sample->count);
}

static struct mp_error *note_reached(struct worker *worker, const struct mp_perf_sample *sample, uint64_t address)
{
	const struct mp_perf_mapping *mapping = mp_space_find(sample->space, address);
	if (!mapping || mapping->binary >= worker->scan->recording->filter.binary_count)
		return NULL;
	MP_TRY(MP_RESIZE(&worker->files, MP_MAX(worker->files.count, mapping->file + 1)));
	worker->files.items[mapping->file].is_reached = true;
	return mp_keys_add(&worker->reached_binaries, mapping->binary, NULL);
}

// A library may be in every call chain, or at the end of branches, and never be where a sample was taken.
static struct mp_error *note_all_reached(struct worker *worker, const struct mp_perf_sample *sample)
{
	MP_TRY(note_reached(worker, sample, sample->address));
	for (size_t i = 0; i < sample->depth; i++)
		MP_TRY(note_reached(worker, sample, sample->frames[i]));
	for (size_t i = 0; i < sample->branch_count; i++)
		MP_TRY(note_reached(worker, sample, sample->branches[i].to));
	return NULL;
}

static struct mp_error *take_sample(void *context, const struct mp_perf_sample *sample)
{
	struct worker *worker = context;
	add_times(&worker->totals.samples, 1, sample->count);
	add_times(&worker->totals.branch_entries, sample->branch_count, sample->count);
	add_times(&worker->totals.callchain_entries, sample->depth, sample->count);
	const struct mp_perf_mapping *mapping = mp_space_find(sample->space, sample->address);
	if (mapping && mapping->file >= worker->files.count)
		MP_TRY(MP_RESIZE(&worker->files, mapping->file + 1));
	struct file_amounts *file = mapping ? &worker->files.items[mapping->file] : NULL;
	add_times(file ? &file->samples : &worker->totals.unmapped_samples, 1, sample->count);
	if (file)
		add_times(&file->periods, sample->period, sample->count);
	if (mapping && sample->depth && worker->scan->recording->script)
		judge_leaf(&worker->totals, sample, mapping);
	const struct mp_recording_filter *filter = &worker->scan->recording->filter;
	if (filter->notes_reached && worker->reached_binaries.list.count < filter->binary_count)
		MP_TRY(note_all_reached(worker, sample));
	return worker->scan->visit(worker->scan->context, sample, worker->number);
}

// Every batch before a failed one is finished, so the earliest error does not depend on timing.
static void keep_earliest_error(struct scan *scan, struct mp_error *error, uint64_t batch)
{
	if (error && (!scan->error || batch < scan->failed_batch)) {
		mp_error_destroy(scan->error);
		scan->error = error;
		scan->failed_batch = batch;
	} else {
		mp_error_destroy(error);
	}
}

// Hands in how the batch `*number` went, and takes the next one. False when there is nothing more to do.
static bool take_turn(struct scan *scan, struct mp_batch *batch, struct mp_error *outcome, uint64_t *number)
{
	struct mp_recording *recording = scan->recording;
	mp_lock_briefly(&scan->turn);
	keep_earliest_error(scan, outcome, *number);
	*number = scan->batches++;
	if (!scan->error) {
		outcome =
			recording->data ? mp_perf_data_next(recording->data, batch) : mp_perf_script_next(recording->script, batch);
		keep_earliest_error(scan, outcome, *number);
	}
	bool goes_on = !scan->error && !mp_batch_is_empty(batch);
	pthread_mutex_unlock(&scan->turn);
	return goes_on;
}

static struct mp_error *visit_batch(struct worker *worker)
{
	MP_EACH(sample, &worker->batch.samples)
		MP_TRY(take_sample(worker, sample));
	return mp_script_parse(&worker->parser, &worker->batch);
}

static struct mp_error *work(void *context, size_t item, MP_UNUSED unsigned thread)
{
	struct scan *scan = context;
	struct worker *worker = scan->workers[item];
	struct mp_error *outcome = NULL;
	for (uint64_t number = 0; take_turn(scan, &worker->batch, outcome, &number);)
		outcome = visit_batch(worker);
	return mp_script_visit_repeats(&worker->parser);
}

// Each is allocated by itself, so that no two share a cache line.
static struct mp_error *add_workers(struct scan *scan, unsigned threads)
{
	MP_TRY(MP_ALLOCATE(&scan->workers, threads));
	while (scan->worker_count < threads) {
		MP_TRY(MP_ALLOCATE(&scan->workers[scan->worker_count], 1));
		struct worker *worker = scan->workers[scan->worker_count];
		worker->scan = scan;
		worker->number = scan->worker_count++;
		worker->parser.path = scan->recording->input->path;
		worker->parser.has_stacks = scan->recording->events.items[0].has_stacks;
		worker->parser.scanner =
			scan->recording->filter.marks_mispredictions ? &mp_marking_scanner : mp_fastest_scanner();
		worker->parser.visit = take_sample;
		worker->parser.context = worker;
		if (scan->recording->script)
			MP_TRY(mp_repeats_init(&worker->parser.repeats));
	}
	return NULL;
}

static struct mp_error *add_up(const struct scan *scan)
{
	struct mp_recording *recording = scan->recording;
	struct mp_recording_totals *totals = &recording->totals;
	struct mp_skipped_lines unreadable = {.first = UINT64_MAX};
	for (unsigned i = 0; i < scan->worker_count; i++) {
		const struct worker *worker = scan->workers[i];
		mp_recording_totals_add(totals, &worker->totals, 1);
		for (size_t file = 0; file < worker->files.count; file++) {
			add_times(&recording->processes.files.items[file].samples, worker->files.items[file].samples, 1);
			add_times(&recording->processes.files.items[file].periods, worker->files.items[file].periods, 1);
			recording->processes.files.items[file].is_reached |= worker->files.items[file].is_reached;
		}
		unreadable.count += worker->parser.unreadable.count;
		if (worker->parser.unreadable.count)
			unreadable.first = MP_MIN(unreadable.first, worker->parser.unreadable.first);
	}
	if (recording->script)
		recording->events.items[0].samples = totals->samples;
	if (!unreadable.count)
		return NULL;
	return mp_warn(recording->log, MP_RULE_UNREADABLE_LINE, MP_LINE(recording->input->path, unreadable.first),
				   "text that is no part of a sample is left out, on %s line%s from this one on; print the recording "
				   "with 'perf script --show-mmap-events -F ip,brstack'",
				   mp_amount(MP_UNIT_COUNT, unreadable.count).text, mp_plural(unreadable.count));
}

static void scan_deinit(struct scan *scan)
{
	for (unsigned i = 0; i < scan->worker_count; i++) {
		mp_batch_deinit(&scan->workers[i]->batch);
		MP_VEC_FREE(&scan->workers[i]->files);
		mp_keys_deinit(&scan->workers[i]->reached_binaries);
		mp_repeats_deinit(&scan->workers[i]->parser.repeats);
		free(scan->workers[i]);
	}
	free((void *)scan->workers);
	pthread_mutex_destroy(&scan->turn);
}

struct mp_error *mp_recording_scan(struct mp_recording *recording, unsigned threads, mp_sample_visitor *visit,
								   void *context)
{
	MP_AUTO(scan) scan = {recording, visit, context, .turn = PTHREAD_MUTEX_INITIALIZER};
	if (recording->data)
		MP_TRY(mp_perf_look_ahead(recording->data));
	MP_TRY(add_workers(&scan, threads));
	keep_earliest_error(&scan, mp_parallel_for(threads, threads, work, &scan), UINT64_MAX);
	return scan.error ? scan.error : add_up(&scan);
}

void mp_recording_deinit(struct mp_recording *recording)
{
	if (recording->data)
		mp_perf_data_deinit(recording->data);
	free(recording->data);
	free(recording->script);
	MP_VEC_FREE(&recording->events);
	mp_processes_deinit(&recording->processes);
}
