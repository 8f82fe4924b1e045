#include "base/parallel.h"

#include "base/cpu_quota.h"
#include "base/vec.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/sysinfo.h>

// Walks of inlinees recurse, and musl gives a thread only 128 KiB of stack unless asked.
enum { MAX_THREADS = 256, STACK_BYTES = 8 << 20 };
enum { SPAN_ITEMS = 4096 };

struct loop {
	mp_task *task;
	void *context;
	size_t items;
	atomic_size_t next;
};

struct worker {
	struct loop *loop;
	unsigned number;
	pthread_t thread;
	struct mp_error *error;
	size_t failed_item;
};

// Threads beyond the quota would use it up early in each period, and then all stand still.
static uint64_t usable_cores(void)
{
	cpu_set_t allowed;
	uint64_t quota = mp_cpu_quota("");
	long cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : get_nprocs();
	return MP_MIN((uint64_t)cores, quota);
}

unsigned mp_thread_count(uint64_t requested, size_t items)
{
	if (!requested && items > 1)
		requested = usable_cores();
	requested = MP_MIN(requested, items);
	requested = MP_MIN(requested, MAX_THREADS);
	return requested ? (unsigned)requested : 1;
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct loop *loop = worker->loop;
	for (size_t item; (item = atomic_fetch_add(&loop->next, 1)) < loop->items;) {
		worker->error = loop->task(loop->context, item, worker->number);
		if (worker->error) {
			worker->failed_item = item;
			atomic_store(&loop->next, loop->items);
			break;
		}
	}
	return NULL;
}

// Linux may leave a new thread waiting on its parent's core for some milliseconds, which is as long as many a step.
static void move_to_another_core(pthread_t thread)
{
	cpu_set_t allowed;
	int core = sched_getcpu();
	if (core < 0 || sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
		return;
	cpu_set_t others = allowed;
	CPU_CLR(core, &others);
	if (pthread_setaffinity_np(thread, sizeof(others), &others) == 0)
		pthread_setaffinity_np(thread, sizeof(allowed), &allowed);
}

struct mp_error *mp_parallel_for(size_t items, unsigned threads, mp_task *task, void *context)
{
	struct loop loop = {task, context, items, 0};
	MP_AUTO_FREE struct worker *workers = NULL;
	MP_TRY(MP_ALLOCATE(&workers, threads));

	// If the system has no more threads to give, those that started do all the work.
	unsigned started = 1;
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	for (; started < threads; started++) {
		workers[started] = (struct worker){.loop = &loop, .number = started};
		if (pthread_create(&workers[started].thread, &attributes, work, &workers[started]) != 0)
			break;
		move_to_another_core(workers[started].thread);
	}
	pthread_attr_destroy(&attributes);
	workers[0].loop = &loop;
	work(&workers[0]);

	struct worker *first = &workers[0];
	for (unsigned i = 1; i < started; i++) {
		pthread_join(workers[i].thread, NULL);
		if (workers[i].error && (!first->error || workers[i].failed_item < first->failed_item))
			first = &workers[i];
	}
	for (unsigned i = 0; i < started; i++)
		if (&workers[i] != first)
			mp_error_destroy(workers[i].error);
	return first->error;
}

struct spans {
	mp_span_task *task;
	void *context;
	size_t items;
};

static struct mp_error *run_span(void *context, size_t span, MP_UNUSED unsigned worker)
{
	const struct spans *spans = context;
	size_t first = span * SPAN_ITEMS;
	return spans->task(spans->context, first, MP_MIN(first + SPAN_ITEMS, spans->items));
}

struct mp_error *mp_parallel_spans(size_t items, uint64_t threads, mp_span_task *task, void *context)
{
	size_t count = (items + SPAN_ITEMS - 1) / SPAN_ITEMS;
	return mp_parallel_for(count, mp_thread_count(threads, count), run_span, &(struct spans){task, context, items});
}

void mp_lock_briefly(pthread_mutex_t *lock)
{
	enum { TRIES = 2000 };
	for (unsigned i = 0; i < TRIES; i++) {
		if (pthread_mutex_trylock(lock) == 0)
			return;
		sched_yield();
	}
	pthread_mutex_lock(lock);
}
