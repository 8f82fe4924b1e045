#include "jobs/merge.h"

#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

struct worker {
	struct mp_sum sum; // of the inputs that need no order
	struct mp_log log; // the findings of its inputs, not yet folded
};

// Lets an input wait until all before it are done with.
struct turns {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	MP_VEC(bool) is_over; // by input
	size_t current;
};

struct driver {
	struct mp_sum *in_order;
	const struct mp_inputs *inputs;
	const struct mp_sum_options *options;
	struct mp_log *log;
	MP_VEC(struct worker) workers;
	struct turns turns;
	struct mp_common_kind common; // under the lock of the turns
	atomic_size_t done, skipped;
};

static void driver_deinit(struct driver *driver)
{
	MP_EACH(worker, &driver->workers) {
		mp_sum_deinit(&worker->sum);
		mp_log_deinit(&worker->log);
	}
	MP_VEC_FREE(&driver->workers);
	MP_VEC_FREE(&driver->turns.is_over);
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
	// A recording has threads of its own, and binaries serve one reader at a time.
	if (mp_formats[source.format].content == MP_HOLDS_RECORDING)
		await_turn(&driver->turns, item);
	return read_source(&source, part, driver->options, log);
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

static struct mp_error *read_and_add(struct driver *driver, size_t item, struct mp_payload *part, struct mp_sum *sum,
									 struct mp_log *log)
{
	const struct mp_input_file *file = &driver->inputs->files.items[item];
	struct mp_error *error = read_input(driver, item, part, log);
	if (error)
		return skip(driver, file, error, log);
	if (mp_sum_needs_order(part->format, driver->options)) {
		await_turn(&driver->turns, item);
		sum = driver->in_order;
	}
	MP_TRY(mp_error_locate(mp_sum_prepare(sum, part, driver->options, log), MP_FILE(file->path)));
	MP_TRY(agree_on_kind(driver, item, part));
	error = mp_sum_add(sum, part, file->weight, driver->options, log);
	// Which input takes a thread's sum past a limit is chance, so none is blamed.
	return sum == driver->in_order ? mp_error_locate(error, MP_FILE(file->path)) : error;
}

// Unlike mp_log_absorb, this folds nothing, since what came first on a thread is chance.
static struct mp_error *move_findings(struct mp_log *to, struct mp_log *from)
{
	MP_TRY(MP_APPEND(&to->findings, from->findings.items, from->findings.count));
	from->findings.count = 0;
	return NULL;
}

static struct mp_error *merge_input(void *context, size_t item, unsigned number)
{
	struct driver *driver = context;
	struct worker *worker = &driver->workers.items[number];
	MP_AUTO(mp_payload) part = {0};
	// A lone input shows its own progress, and its findings keep their order.
	if (driver->inputs->files.count == 1)
		return read_and_add(driver, item, &part, driver->in_order, driver->log);
	size_t done = driver->done++;
	if (number == 0)
		mp_progress(driver->log, "reading", done, driver->inputs->files.count);
	MP_AUTO(mp_log) log = {0};
	struct mp_error *error = read_and_add(driver, item, &part, &worker->sum, &log);
	end_turn(&driver->turns, item);
	return error ? error : move_findings(&worker->log, &log);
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

static struct mp_error *gather_logs(struct driver *driver)
{
	MP_AUTO(mp_log) all = {0};
	MP_EACH(worker, &driver->workers)
		MP_TRY(move_findings(&all, &worker->log));
	fold_findings(&all);
	return mp_log_absorb(driver->log, &all);
}

// Workers `stride` apart are joined in pairs, so that many threads do not end in one long chain of additions.
struct joining {
	struct worker *workers;
	size_t stride;
};

static struct mp_error *join_pair(void *context, size_t pair, MP_UNUSED unsigned thread)
{
	const struct joining *joining = context;
	struct worker *into = &joining->workers[2 * pair * joining->stride], *from = into + joining->stride;
	MP_TRY(mp_sum_join(&into->sum, &from->sum));
	mp_sum_deinit(&from->sum);
	return NULL;
}

static struct mp_error *add_up(struct driver *driver)
{
	size_t count = driver->workers.count;
	MP_TRY(mp_parallel_for(driver->inputs->files.count, (unsigned)count, merge_input, driver));
	for (struct joining joining = {driver->workers.items, 1}; joining.stride < count; joining.stride *= 2) {
		size_t pairs = (count + joining.stride - 1) / (2 * joining.stride);
		MP_TRY(mp_parallel_for(pairs, (unsigned)pairs, join_pair, &joining));
	}
	return mp_sum_join(driver->in_order, &driver->workers.items[0].sum);
}

struct mp_error *mp_merge_inputs(struct mp_sum *sum, const struct mp_inputs *inputs,
								 const struct mp_sum_options *options, struct mp_log *log)
{
	size_t count = inputs->files.count;
	MP_AUTO(driver) driver = {sum, inputs, options, log,
							  .turns = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER}};
	sum->is_of_one = count == 1 && inputs->files.items[0].weight == 1 && !options->merges_one;
	MP_TRY(MP_RESIZE(&driver.turns.is_over, count));
	MP_TRY(MP_RESIZE(&driver.workers, mp_thread_count(options->load.threads, count)));
	MP_TRY(add_up(&driver));
	MP_TRY(gather_logs(&driver));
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
