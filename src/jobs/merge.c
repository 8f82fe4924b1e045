#include "jobs/merge.h"

#include "base/parallel.h"
#include "jobs/combiner.h"

#include <pthread.h>
#include <stdatomic.h>

// The last takes what the others leave.
static const struct mp_combiner *const combiners[] = {
	&mp_counter_combiner,
	&mp_sample_combiner,
	&mp_heap_combiner,
};

struct worker {
	const struct mp_combiner *combiner; // NULL until an input has been read
	const char *first_path;
	void *sum;
	struct mp_log log;
};

// Lets an input wait until all before it are done with.
struct turns {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	MP_VEC(bool) is_over; // by input
	size_t current;
};

struct driver {
	const struct mp_merge_options *options;
	const struct mp_inputs *inputs;
	struct mp_log *log;
	MP_VEC(struct worker) workers;
	struct worker in_order; // has the sum of a combiner that cannot join
	struct turns turns;
	atomic_size_t done, skipped;
};

// One input, read and not yet added.
struct part {
	const struct mp_combiner *combiner;
	void *contents;
};

static void part_deinit(struct part *part)
{
	if (part->contents)
		part->combiner->release_part(part->contents);
	free(part->contents);
}

static void release_sum(struct worker *worker)
{
	if (worker->sum)
		worker->combiner->release_sum(worker->sum);
	free(worker->sum);
	worker->sum = NULL;
}

static void driver_deinit(struct driver *driver)
{
	MP_EACH(worker, &driver->workers) {
		release_sum(worker);
		mp_log_deinit(&worker->log);
	}
	MP_VEC_FREE(&driver->workers);
	release_sum(&driver->in_order);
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

static const struct mp_combiner *combiner_of(enum mp_format format)
{
	const struct mp_combiner *const *combiner = combiners;
	while ((*combiner)->takes && !(*combiner)->takes(format))
		combiner++;
	return *combiner;
}

static struct mp_error *read_part(struct part *part, const char *path, const struct mp_merge_options *options,
								  struct mp_log *log)
{
	MP_AUTO(mp_input) input = {0};
	enum mp_format format;
	MP_TRY(mp_input_open(&input, path, NULL));
	MP_TRY(mp_detect_format(&input, &format));
	part->combiner = combiner_of(format);
	part->contents = calloc(1, part->combiner->part_size);
	if (!part->contents)
		return mp_out_of_memory();
	return mp_error_locate(part->combiner->read(part->contents, &input, format, options, log), MP_FILE(input.path));
}

// Makes sure that the worker has a sum of that kind.
static struct mp_error *prepare_sum(struct worker *worker, const struct mp_combiner *combiner, const char *path)
{
	if (worker->combiner && worker->combiner != combiner)
		return mp_fail(MP_FILE(path), "this is %s, and %s is %s; merge each kind by itself", combiner->kind,
					   worker->first_path, worker->combiner->kind);
	if (worker->combiner)
		return NULL;
	worker->combiner = combiner;
	worker->first_path = path;
	worker->sum = calloc(1, combiner->sum_size);
	return worker->sum ? NULL : mp_out_of_memory();
}

// Takes over `error`.
static struct mp_error *skip(struct driver *driver, struct worker *worker, const char *path, struct mp_error *error)
{
	if (!driver->options->keeps_going || mp_error_is_out_of_memory(error))
		return error;
	// The fault may lie in another file, such as a binary.
	bool is_own = mp_str_is(mp_str(error->place.path), path);
	struct mp_error *failure = mp_warn(&worker->log, MP_RULE_SKIPPED_INPUT, is_own ? error->place : MP_FILE(path),
									   "skipped: %s", is_own ? error->cause : error->message);
	mp_error_destroy(error);
	driver->skipped++;
	return failure;
}

static struct mp_error *read_and_add(struct driver *driver, struct worker *worker, size_t item, struct part *part)
{
	const struct mp_input_file *file = &driver->inputs->files.items[item];
	struct mp_error *error = read_part(part, file->path, driver->options, &worker->log);
	if (error)
		return skip(driver, worker, file->path, error);
	struct worker *holder = worker;
	if (!part->combiner->join) {
		await_turn(&driver->turns, item);
		holder = &driver->in_order;
	}
	MP_TRY(prepare_sum(holder, part->combiner, file->path));
	return mp_error_locate(part->combiner->add(holder->sum, part->contents, file->weight, &worker->log),
						   MP_FILE(file->path));
}

static struct mp_error *merge_input(void *context, size_t item, unsigned number)
{
	struct driver *driver = context;
	size_t done = driver->done++;
	if (number == 0)
		mp_progress(driver->log, "merging", done, driver->inputs->files.count);

	MP_AUTO(part) part = {0};
	struct mp_error *error = read_and_add(driver, &driver->workers.items[number], item, &part);
	end_turn(&driver->turns, item);
	return error;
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
		MP_TRY(mp_log_absorb(&all, &worker->log));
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
	if (!from->combiner)
		return NULL;
	MP_TRY(prepare_sum(into, from->combiner, from->first_path));
	MP_TRY(into->combiner->join(into->sum, from->sum, &into->log));
	release_sum(from);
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
	return NULL;
}

struct mp_error *mp_merge_files(struct mp_profile *result, const struct mp_inputs *inputs,
								const struct mp_merge_options *options, struct mp_log *log)
{
	MP_AUTO(driver) driver = {options, inputs, log, .turns = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER}};
	MP_TRY(MP_RESIZE(&driver.turns.is_over, inputs->files.count));
	MP_TRY(MP_RESIZE(&driver.workers, mp_thread_count(options->load.threads, inputs->files.count)));
	MP_TRY(add_up(&driver));
	MP_TRY(gather_logs(&driver));

	struct worker *total = &driver.workers.items[0];
	if (!total->combiner)
		total = &driver.in_order;
	else if (driver.in_order.combiner)
		MP_TRY(prepare_sum(total, driver.in_order.combiner, driver.in_order.first_path));
	if (!total->combiner)
		return mp_fail(MP_NOWHERE, "no input could be read, so there is nothing to write");
	if (options->counters && total->combiner != &mp_heap_combiner)
		return mp_fail(MP_FILE(total->first_path),
					   "this is %s, which has no place for PGO counters; leave out --counters", total->combiner->kind);
	if (driver.skipped)
		MP_TRY(mp_warn(log, MP_RULE_SKIPPED_INPUTS, MP_NOWHERE, "%zu of %zu inputs are not in the result",
					   (size_t)driver.skipped, inputs->files.count));
	return total->combiner->finish(total->sum, result, options, log);
}
