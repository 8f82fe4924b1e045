#include "base/in_order.h"

#include <sched.h>
#include <stdatomic.h>

struct queue {
	mp_task *prepare, *finish;
	void *context;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	atomic_size_t turn; // the item to finish next
	bool has_failed;    // known to the thread whose turn it is
};

// The turn mostly comes sooner than a thread can fall asleep and wake.
static void await_turn(struct queue *queue, size_t item)
{
	enum { TRIES = 200 };
	for (unsigned i = 0; i < TRIES && queue->turn != item; i++)
		sched_yield();
	mp_lock_briefly(&queue->lock);
	while (queue->turn != item)
		pthread_cond_wait(&queue->changed, &queue->lock);
	pthread_mutex_unlock(&queue->lock);
}

static struct mp_error *run_item(void *context, size_t item, unsigned worker)
{
	struct queue *queue = context;
	struct mp_error *error = queue->prepare(queue->context, item, worker);
	await_turn(queue, item);
	if (!error && !queue->has_failed)
		error = queue->finish(queue->context, item, worker);
	queue->has_failed |= error != NULL;
	mp_lock_briefly(&queue->lock);
	queue->turn++;
	pthread_cond_broadcast(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
	return error;
}

struct mp_error *mp_parallel_in_order(size_t items, unsigned threads, mp_task *prepare, mp_task *finish, void *context)
{
	struct queue queue = {prepare, finish, context, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
	return mp_parallel_for(items, MP_MIN(threads, MP_MOST_THREADS_IN_ORDER), run_item, &queue);
}

struct pieces {
	struct mp_buffer *out;
	mp_renderer *render;
	const void *context;
	struct mp_buffer rendered[MP_MOST_THREADS_IN_ORDER];
};

static void pieces_deinit(struct pieces *pieces)
{
	for (size_t i = 0; i < MP_COUNT(pieces->rendered); i++)
		mp_buffer_deinit(&pieces->rendered[i]);
}

static struct mp_error *render_piece(void *context, size_t piece, unsigned worker)
{
	struct pieces *pieces = context;
	struct mp_buffer own = pieces->rendered[worker]; // the array's neighbours share a line of the cache
	own.size = 0;
	pieces->render(pieces->context, piece, &own);
	pieces->rendered[worker] = own;
	return mp_buffer_error(&own);
}

static struct mp_error *put_piece(void *context, MP_UNUSED size_t piece, unsigned worker)
{
	struct pieces *pieces = context;
	mp_put_str(pieces->out, mp_buffer_str(&pieces->rendered[worker]));
	return mp_buffer_error(pieces->out);
}

struct mp_error *mp_put_in_order(struct mp_buffer *out, size_t count, uint64_t threads, mp_renderer *render,
								 const void *context)
{
	// An encoder's bytes depend on how its input is cut, and must not depend on the number of threads.
	unsigned workers = out->encode ? 1 : mp_thread_count(threads, count);
	if (workers == 1) {
		for (size_t piece = 0; piece < count && !out->failure; piece++)
			render(context, piece, out);
		return mp_buffer_error(out);
	}
	MP_AUTO(pieces) pieces = {out, render, context};
	return mp_parallel_in_order(count, workers, render_piece, put_piece, &pieces);
}
