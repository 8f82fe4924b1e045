#include "jobs/merge.h"

#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

enum { FEWEST_READERS = 2, MOST_READERS = 8, BYTES_IN_FLIGHT = 8 << 20, USUAL_COMPRESSION = 8 };

// Lets an input wait until all before it are done with.
struct turns {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	MP_VEC(bool) is_over; // by input
	size_t current;
};

struct driver {
	struct mp_sum *sum;
	const struct mp_inputs *inputs;
	const struct mp_sum_options *options;
	struct mp_log *log;
	unsigned threads_of_reader;
	struct turns turns;
	struct mp_common_kind common; // under the lock of the turns
	struct mp_log unfolded;       // likewise: the findings of the inputs
	pthread_mutex_t adding;
	bool is_spoilt; // under that lock: an addition has failed, so the sum can only be released
	atomic_size_t done, skipped;
};

static void driver_deinit(struct driver *driver)
{
	mp_log_deinit(&driver->unfolded);
	MP_VEC_FREE(&driver->turns.is_over);
}

static uint64_t unpacked_size(const struct mp_input_file *file)
{
	MP_AUTO(mp_input) input = {0};
	if (!file->is_regular || strcmp(file->path, "-") == 0)
		return UINT64_MAX;
	mp_error_destroy(mp_input_open(&input, file->path, NULL)); // its reader will meet the same
	return mp_saturating_multiply(file->size, input.inflater ? USUAL_COMPRESSION : 1);
}

// An input is in memory as a whole until it is added, so that a damaged one leaves no trace. Large ones are therefore
// read two at a time, which still lets one be read while another is added.
static unsigned count_readers(const struct mp_inputs *inputs, uint64_t threads)
{
	unsigned most = mp_thread_count(threads, MP_MIN(inputs->files.count, MOST_READERS));
	if (most <= FEWEST_READERS)
		return most;
	const struct mp_input_file *largest = inputs->files.items;
	MP_EACH(file, &inputs->files)
		if (largest->is_regular && (!file->is_regular || file->size > largest->size))
			largest = file;
	uint64_t size = unpacked_size(largest), fitting = BYTES_IN_FLIGHT / MP_MAX(size, 1);
	return (unsigned)MP_MIN(MP_MAX(fitting, FEWEST_READERS), most);
}

static void await_turn(struct turns *turns, size_t item)
{
	pthread_mutex_lock(&turns->lock);
	while (turns->current < item)
		pthread_cond_wait(&turns->changed, &turns->lock);
	pthread_mutex_unlock(&turns->lock);
}

static void end_turn(struct turns *turns, size_t item)
{
	pthread_mutex_lock(&turns->lock);
	turns->is_over.items[item] = true;
	while (turns->current < turns->is_over.count && turns->is_over.items[turns->current])
		turns->current++;
	pthread_cond_broadcast(&turns->changed);
	pthread_mutex_unlock(&turns->lock);
}

// An input that tells something new or disagrees waits for its turn, so a refusal names the files that one thread
// would.
static struct mp_error *agree_on_kind(struct driver *driver, size_t item, const struct mp_payload *part)
{
	struct turns *turns = &driver->turns;
	struct mp_kind kind = mp_kind_of_payload(part);
	pthread_mutex_lock(&turns->lock);
	while (turns->current < item && !mp_is_known_kind(&driver->common, kind))
		pthread_cond_wait(&turns->changed, &turns->lock);
	struct mp_error *error = mp_agree_on_kind(&driver->common, kind, part->path);
	pthread_cond_broadcast(&turns->changed);
	pthread_mutex_unlock(&turns->lock);
	return error;
}

// Counters are refused only once they are read, since their reader tells them from text that merely starts like them.
static struct mp_error *read_source(struct mp_source *source, struct mp_payload *part,
									const struct mp_sum_options *options, struct mp_log *log)
{
	if (source->format != MP_FORMAT_UNSYMBOLIZED)
		MP_TRY(mp_sum_check_format(source->format, source->input.path, options));
	MP_TRY(mp_source_read(source, part, &options->load, log));
	return mp_sum_check_format(part->format, part->path, options);
}

static struct mp_error *read_input(struct driver *driver, size_t item, struct mp_payload *part, struct mp_log *log)
{
	MP_AUTO(mp_source) source = {0};
	MP_TRY(mp_source_open(&source, driver->inputs->files.items[item].path, log));
	// A recording takes all threads, since binaries serve one reader at a time. Other readers share them.
	struct mp_sum_options options = *driver->options;
	if (mp_formats[source.format].content == MP_HOLDS_RECORDING)
		await_turn(&driver->turns, item);
	else
		options.load.threads = driver->threads_of_reader;
	return read_source(&source, part, &options, log);
}

// Takes over `error`.
static struct mp_error *skip(struct driver *driver, const struct mp_input_file *file, struct mp_error *error,
							 struct mp_log *log)
{
	if (!driver->inputs->keeps_going || file->is_output || mp_error_is_out_of_memory(error))
		return error;
	// The fault may lie in another file, such as a binary.
	bool is_own = mp_str_is(mp_str(error->place.path), file->path);
	struct mp_error *failure = mp_warn(log, MP_RULE_SKIPPED_INPUT, is_own ? error->place : MP_FILE(file->path),
									   "skipped: %s", is_own ? error->cause : error->message);
	mp_error_destroy(error);
	driver->skipped++;
	return failure;
}

static struct mp_error *read_and_add(struct driver *driver, size_t item, struct mp_log *log)
{
	const struct mp_input_file *file = &driver->inputs->files.items[item];
	MP_AUTO(mp_payload) part = {0};
	struct mp_error *error = read_input(driver, item, &part, log);
	if (error)
		return skip(driver, file, error, log);
	bool is_in_order = driver->inputs->files.count == 1 || mp_sum_needs_order(part.format, driver->options);
	if (is_in_order)
		await_turn(&driver->turns, item);
	MP_TRY(mp_error_locate(mp_sum_prepare(driver->sum, &part, driver->options, log), MP_FILE(file->path)));
	MP_TRY(agree_on_kind(driver, item, &part));
	pthread_mutex_lock(&driver->adding);
	error = driver->is_spoilt ? NULL : mp_sum_add(driver->sum, &part, file->weight, driver->options, log);
	driver->is_spoilt |= error != NULL;
	pthread_mutex_unlock(&driver->adding);
	// Otherwise it is chance which input takes the sum past a limit, so none is blamed.
	return is_in_order ? mp_error_locate(error, MP_FILE(file->path)) : error;
}

// Unlike mp_log_absorb, this folds nothing, since which input ends first is chance.
static struct mp_error *keep_findings(struct driver *driver, struct mp_log *log)
{
	pthread_mutex_lock(&driver->turns.lock);
	struct mp_error *error = MP_APPEND(&driver->unfolded.findings, log->findings.items, log->findings.count);
	pthread_mutex_unlock(&driver->turns.lock);
	if (!error)
		log->findings.count = 0;
	return error;
}

static struct mp_error *merge_input(void *context, size_t item, unsigned worker)
{
	struct driver *driver = context;
	// A lone input shows its own progress, and its findings keep their order.
	if (driver->inputs->files.count == 1)
		return read_and_add(driver, item, driver->log);
	size_t done = driver->done++;
	if (worker == 0)
		mp_progress(driver->log, "reading", done, driver->inputs->files.count);
	MP_AUTO(mp_log) log = {0};
	struct mp_error *error = read_and_add(driver, item, &log);
	end_turn(&driver->turns, item);
	return error ? error : keep_findings(driver, &log);
}

static int by_rule_and_message(const void *left, const void *right)
{
	const struct mp_finding *a = left, *b = right;
	int order = strcmp(mp_finding_rule(a), mp_finding_rule(b));
	return order ? order : strcmp(a->detail->message, b->detail->message);
}

// A fleet's files tend to share their warnings, so only the first file is named for each. Skipped ones all are.
static void fold_findings(struct mp_log *log)
{
	size_t kept = 0;
	MP_SORT(&log->findings, by_rule_and_message);
	MP_EACH(finding, &log->findings) {
		struct mp_finding *previous = kept ? &log->findings.items[kept - 1] : NULL;
		if (previous && previous->rule == finding->rule && !mp_rule_lists_all(finding->rule)) {
			previous->count += finding->count;
			mp_error_destroy(finding->detail);
		} else {
			log->findings.items[kept++] = *finding;
		}
	}
	log->findings.count = kept;
}

struct mp_error *mp_merge_inputs(struct mp_sum *sum, const struct mp_inputs *inputs,
								 const struct mp_sum_options *options, struct mp_log *log)
{
	size_t count = inputs->files.count;
	unsigned threads = mp_thread_count(options->load.threads, SIZE_MAX), readers = count_readers(inputs, threads);
	MP_AUTO(driver) driver = {sum,
							  inputs,
							  options,
							  log,
							  threads / readers,
							  .turns = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER},
							  .adding = PTHREAD_MUTEX_INITIALIZER};
	sum->is_of_one = count == 1 && inputs->files.items[0].weight == 1 && !options->merges_one;
	MP_TRY(MP_RESIZE(&driver.turns.is_over, count));
	MP_TRY(mp_parallel_for(count, readers, merge_input, &driver));
	fold_findings(&driver.unfolded);
	MP_TRY(mp_log_absorb(log, &driver.unfolded));
	sum->common = driver.common;
	if (!sum->count)
		return mp_fail(MP_NOWHERE, "no input could be read, so there is nothing to write");
	if (driver.skipped)
		MP_TRY(mp_warn(log, MP_RULE_SKIPPED_INPUTS, MP_NOWHERE, "%zu of %zu inputs are not in the result",
					   (size_t)driver.skipped, count));
	return mp_sum_finish(sum, options, log);
}

struct mp_error *mp_merge_memory(struct mp_sum *sum, const char *name, struct mp_str bytes,
								 const struct mp_sum_options *options, struct mp_log *log)
{
	MP_AUTO(mp_source) source = {0};
	MP_AUTO(mp_payload) part = {0};
	sum->is_of_one = true;
	MP_TRY(mp_source_open_memory(&source, name, bytes));
	MP_TRY(read_source(&source, &part, options, log));
	MP_TRY(mp_sum_prepare(sum, &part, options, log));
	MP_TRY(mp_agree_on_kind(&sum->common, mp_kind_of_payload(&part), part.path));
	MP_TRY(mp_sum_add(sum, &part, 1, options, log));
	return mp_sum_finish(sum, options, log);
}
