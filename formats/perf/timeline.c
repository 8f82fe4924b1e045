#include "formats/perf/timeline.h"

enum {
	BATCH_WORDS = MP_BATCH_BYTES / sizeof(uint64_t), // a record has at most 64 KiB, so any sample fits, even of two
	BATCH_SAMPLES = 2048,
	// Bounds the memory for a file that marks no rounds. A real round has one ring buffer of each processor at most.
	LONGEST_ROUND_BYTES = 128 << 20,
};

static int compare_moments(const void *first, const void *second)
{
	const struct mp_moment *a = first, *b = second;
	return a->time != b->time ? MP_ORDER(a->time, b->time) : MP_ORDER(a->arrival, b->arrival);
}

static struct mp_error *start_batch(struct mp_timeline *timeline)
{
	if (!timeline->spare)
		MP_TRY(MP_ALLOCATE(&timeline->spare, 1));
	struct mp_batch *batch = timeline->spare;
	MP_TRY(MP_RESERVE(&batch->words, BATCH_WORDS));
	timeline->spare = batch->next;
	batch->next = NULL;
	batch->words.count = batch->samples.count = 0;
	*(timeline->newest ? &timeline->newest->next : &timeline->oldest) = batch;
	timeline->newest = batch;
	return NULL;
}

// Yields an empty sample in the newest batch, with room for `word_count` words.
static struct mp_error *make_room(struct mp_timeline *timeline, size_t word_count, struct mp_perf_sample **sample,
								  uint64_t **words)
{
	struct mp_batch *batch = timeline->newest;
	if (!batch || batch->samples.count == BATCH_SAMPLES || batch->words.count + word_count > BATCH_WORDS) {
		MP_TRY(start_batch(timeline));
		batch = timeline->newest;
	}
	MP_TRY(MP_PUSH(&batch->samples, (struct mp_perf_sample){.count = 1}));
	*sample = &batch->samples.items[batch->samples.count - 1];
	*words = batch->words.items + batch->words.count;
	batch->words.count += word_count;
	return NULL;
}

// `user` is NULL for samples whose frames never came.
static struct mp_error *complete(struct mp_timeline *timeline, struct mp_half **list, const struct mp_half *user)
{
	for (struct mp_half *half; (half = *list); free(half)) {
		struct mp_perf_sample *whole;
		uint64_t *words;
		MP_TRY(make_room(timeline, mp_half_words(half) + mp_half_words(user), &whole, &words));
		mp_join_halves(half, user, whole, words);
		*list = half->next;
	}
	return NULL;
}

static struct mp_error *play_half(struct mp_timeline *timeline, struct mp_moment *moment)
{
	struct mp_half *half = moment->half, **list;
	MP_TRY(mp_halves_of(&timeline->halves, half->thread, &list));
	if (*list && (*list)->cookie != half->cookie)
		MP_TRY(complete(timeline, list, NULL));
	if (moment->kind == MP_MOMENT_USER_HALF) {
		MP_TRY(complete(timeline, list, half));
		free(half);
	} else {
		half->sample.space = mp_processes_space(timeline->processes, moment->pid);
		half->next = *list;
		*list = half;
	}
	moment->half = NULL;
	return NULL;
}

static bool is_half(const struct mp_moment *moment)
{
	return moment->kind == MP_MOMENT_SAMPLE_HALF || moment->kind == MP_MOMENT_USER_HALF;
}

static struct mp_error *play(struct mp_timeline *timeline, struct mp_moment *moment)
{
	struct mp_processes *processes = timeline->processes;
	if (moment->kind == MP_MOMENT_SAMPLE) {
		moment->sample.batch->samples.items[moment->sample.index].space = mp_processes_space(processes, moment->pid);
		moment->sample.batch->unplaced--;
		return NULL;
	}
	timeline->waiting_changes--;
	if (is_half(moment))
		return play_half(timeline, moment);
	if (moment->kind == MP_MOMENT_MMAP)
		return mp_processes_map(processes, moment->mmap);
	if (moment->kind == MP_MOMENT_FORK)
		return mp_processes_fork(processes, moment->pid, moment->parent);
	mp_processes_exec(processes, moment->pid);
	return NULL;
}

static struct mp_error *play_until(struct mp_timeline *timeline, uint64_t time)
{
	// Among samples alone, the order makes no difference.
	if (timeline->waiting_changes)
		MP_SORT(&timeline->waiting, compare_moments);
	size_t kept = 0;
	MP_EACH(moment, &timeline->waiting) {
		if (moment->time <= time) {
			MP_TRY(play(timeline, moment));
		} else {
			struct mp_moment later = *moment;
			moment->kind = MP_MOMENT_SAMPLE; // so that a half has one owner, should the rest fail
			timeline->waiting.items[kept++] = later;
		}
	}
	timeline->waiting.count = kept;
	return NULL;
}

struct mp_error *mp_timeline_end_round(struct mp_timeline *timeline)
{
	uint64_t safe_time = timeline->latest_of_last_round;
	timeline->latest_of_last_round = timeline->latest_time;
	timeline->round_bytes = 0;
	return play_until(timeline, safe_time);
}

struct mp_error *mp_timeline_settle(struct mp_timeline *timeline)
{
	return play_until(timeline, UINT64_MAX);
}

struct mp_error *mp_timeline_finish(struct mp_timeline *timeline)
{
	MP_TRY(mp_timeline_settle(timeline));
	MP_EACH(list, &timeline->halves.waiting)
		MP_TRY(complete(timeline, list, NULL));
	return NULL;
}

static struct mp_error *end_long_round(struct mp_timeline *timeline)
{
	return timeline->round_bytes > LONGEST_ROUND_BYTES ? mp_timeline_end_round(timeline) : NULL;
}

static struct mp_error *add_moment(struct mp_timeline *timeline, struct mp_moment moment, size_t payload_bytes)
{
	moment.arrival = timeline->arrivals++;
	timeline->latest_time = MP_MAX(timeline->latest_time, moment.time);
	timeline->round_bytes += sizeof(moment) + payload_bytes;
	return MP_PUSH(&timeline->waiting, moment);
}

struct mp_error *mp_timeline_add_change(struct mp_timeline *timeline, struct mp_moment change)
{
	struct mp_half *half = is_half(&change) ? change.half : NULL;
	struct mp_error *error =
		add_moment(timeline, change, half ? sizeof(*half) + mp_half_words(half) * sizeof(uint64_t) : 0);
	if (error) {
		free(half);
		return error;
	}
	timeline->waiting_changes++;
	return end_long_round(timeline);
}

struct mp_error *mp_timeline_add_sample(struct mp_timeline *timeline, uint64_t time, int32_t pid, size_t word_count,
										struct mp_perf_sample **sample, uint64_t **words)
{
	// Ending a round can add samples, which would move this one before it is filled.
	MP_TRY(end_long_round(timeline));
	MP_TRY(make_room(timeline, word_count, sample, words));
	struct mp_batch *batch = timeline->newest;
	struct mp_moment moment = {time, .kind = MP_MOMENT_SAMPLE, .pid = pid, .sample = {batch, batch->samples.count - 1}};
	batch->unplaced++;
	return add_moment(timeline, moment, sizeof(**sample) + word_count * sizeof(**words));
}

bool mp_timeline_take(struct mp_timeline *timeline, struct mp_batch *batch, bool is_last)
{
	struct mp_batch *ready = timeline->oldest;
	if (!ready || ready->unplaced || (!ready->next && !is_last))
		return false;
	timeline->oldest = ready->next;
	if (!timeline->oldest)
		timeline->newest = NULL;

	struct mp_batch used = *batch;
	*batch = *ready;
	*ready = used;
	ready->next = timeline->spare;
	timeline->spare = ready;
	return true;
}

static void free_batches(struct mp_batch *batch)
{
	while (batch) {
		struct mp_batch *next = batch->next;
		mp_batch_deinit(batch);
		free(batch);
		batch = next;
	}
}

void mp_timeline_deinit(struct mp_timeline *timeline)
{
	MP_EACH(moment, &timeline->waiting)
		if (is_half(moment))
			free(moment->half);
	mp_halves_deinit(&timeline->halves);
	MP_VEC_FREE(&timeline->waiting);
	free_batches(timeline->oldest);
	free_batches(timeline->spare);
}
