#include "base/in_order.h"

#include "base/parallel.h"
#include "base/vec.h"

#include <sched.h>
#include <stdatomic.h>

// One thread writes at a time, and more than these would only wait for it.
enum { MOST_THREADS = 8 };

struct queue {
	struct mp_buffer *out;
	mp_renderer *render;
	const void *context;
	struct mp_buffer rendered[MOST_THREADS];
	pthread_mutex_t lock;
	pthread_cond_t changed;
	atomic_size_t turn; // the piece to write next
};

static void queue_deinit(struct queue *queue)
{
	for (size_t i = 0; i < MOST_THREADS; i++)
		mp_buffer_deinit(&queue->rendered[i]);
}

// Unless the output is slow, the turn comes sooner than a thread can fall asleep and wake.
static void await_turn(struct queue *queue, size_t piece)
{
	enum { TRIES = 200 };
	for (unsigned i = 0; i < TRIES && queue->turn != piece; i++)
		sched_yield();
	mp_lock_briefly(&queue->lock);
	while (queue->turn != piece)
		pthread_cond_wait(&queue->changed, &queue->lock);
	pthread_mutex_unlock(&queue->lock);
}

static struct mp_error *put_piece(void *context, size_t piece, unsigned worker)
{
	struct queue *queue = context;
	struct mp_buffer own = queue->rendered[worker]; // the array's neighbours share a line of the cache
	own.size = 0;
	queue->render(queue->context, piece, &own);
	queue->rendered[worker] = own;

	await_turn(queue, piece);
	struct mp_error *error = mp_buffer_error(&own);
	if (!error) {
		mp_put_str(queue->out, mp_buffer_str(&own));
		error = mp_buffer_error(queue->out);
	}
	mp_lock_briefly(&queue->lock);
	queue->turn++;
	pthread_cond_broadcast(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
	return error;
}

struct mp_error *mp_put_in_order(struct mp_buffer *out, size_t pieces, uint64_t threads, mp_renderer *render,
								 const void *context)
{
	// An encoder's bytes depend on how its input is cut, and must not depend on the number of threads.
	unsigned count = out->encode ? 1 : mp_thread_count(threads, MP_MIN(pieces, MOST_THREADS));
	if (count == 1) {
		for (size_t piece = 0; piece < pieces && !out->failure; piece++)
			render(context, piece, out);
		return mp_buffer_error(out);
	}
	MP_AUTO(queue) queue = {out, render, context, .lock = PTHREAD_MUTEX_INITIALIZER,
							.changed = PTHREAD_COND_INITIALIZER};
	return mp_parallel_for(pieces, count, put_piece, &queue);
}
