#include "formats/yaml/chunks.h"

#include "base/parallel.h"

#include <errno.h>
#include <unistd.h>

// One thread builds the profile, and more helpers than this would only wait for it.
enum { MOST_THREADS = 6, SLOTS_PER_THREAD = 3, SPELLING_BYTES_PER_CHUNK_BYTE = 16 };

struct slot {
	struct mp_yaml_chunk chunk;
	char *storage;
	struct mp_error *error;
	bool is_ready;
};

struct mp_yaml_chunks {
	struct mp_input *input;
	bool can_seek;
	uint64_t first_offset;
	size_t chunk_bytes, overlap;
	mp_yaml_chunk_reader *read;
	void *context;
	struct mp_yaml_spellings spellings;
	MP_VEC(struct slot) ring;

	pthread_mutex_t lock; // of what follows, and of `is_ready`
	pthread_cond_t has_chunk, has_room;
	uint64_t given_up, claimed; // numbers of chunks
	bool has_given;
	bool is_streaming; // a thread is reading an input that has to be read in order
	bool is_over;      // no more chunks are needed
};

static void mp_yaml_chunks_deinit(struct mp_yaml_chunks *chunks)
{
	MP_EACH(slot, &chunks->ring) {
		mp_yaml_shortcuts_deinit(&slot->chunk.shortcuts);
		free(slot->storage);
		mp_error_destroy(slot->error);
	}
	MP_VEC_FREE(&chunks->ring);
	mp_yaml_spellings_deinit(&chunks->spellings);
}

static struct mp_error *read_at(const struct mp_input *input, uint64_t offset, char *text, size_t room, size_t *size)
{
	for (ssize_t got = 1; got && *size < room;) {
		got = pread(input->fd, text + *size, room - *size, (off_t)(offset + *size));
		if (got < 0 && errno != EINTR)
			return mp_fail_errno(input->path, "read", errno);
		*size += (size_t)MP_MAX(got, 0);
	}
	return NULL;
}

static struct mp_error *read_text(const struct mp_yaml_chunks *chunks, struct slot *slot)
{
	enum { CACHE_LINE = 64 };
	struct mp_input *input = chunks->input;
	size_t room = chunks->chunk_bytes + chunks->overlap, size = 0;
	if (!slot->storage && !(slot->storage = malloc(CACHE_LINE + room + MP_YAML_PADDING)))
		return mp_out_of_memory();
	// Some processors copy five times slower unless source and target lie alike in their lines of the cache.
	uint64_t offset = chunks->first_offset + slot->chunk.offset;
	char *text = slot->storage + (offset - (uintptr_t)slot->storage) % CACHE_LINE;
	if (chunks->can_seek) {
		MP_TRY(read_at(input, offset, text, room, &size));
	} else {
		MP_TRY(mp_input_fill(input, room));
		size = MP_MIN(room, input->window.size);
		if (size)
			memcpy(text, input->window.data, size);
		mp_input_consume(input, MP_MIN(chunks->chunk_bytes, size));
	}
	memset(text + size, 0, MP_YAML_PADDING);
	slot->chunk.text = (struct mp_str){text, size};
	slot->chunk.cut = size < room ? SIZE_MAX : chunks->chunk_bytes;
	mp_yaml_shortcuts_reset(&slot->chunk.shortcuts, text + size);
	return NULL;
}

static bool can_claim(const struct mp_yaml_chunks *chunks)
{
	return !chunks->is_over && !chunks->is_streaming && chunks->claimed < chunks->given_up + chunks->ring.count;
}

// Makes the next chunk ready. The lock is held before and after.
static void prepare_chunk(struct mp_yaml_chunks *chunks, unsigned thread, bool finds_shortcuts)
{
	struct slot *slot = &chunks->ring.items[chunks->claimed % chunks->ring.count];
	struct mp_yaml_chunk *chunk = &slot->chunk;
	chunk->shortcuts.thread = thread;
	chunk->offset = chunks->claimed++ * chunks->chunk_bytes;
	chunks->is_streaming = !chunks->can_seek;
	pthread_mutex_unlock(&chunks->lock);
	slot->error = read_text(chunks, slot);

	mp_lock_briefly(&chunks->lock);
	chunks->is_over |= slot->error || chunk->cut == SIZE_MAX;
	chunks->is_streaming = false;
	if (!chunks->can_seek)
		pthread_cond_signal(&chunks->has_room);
	if (finds_shortcuts && !slot->error) {
		pthread_mutex_unlock(&chunks->lock);
		slot->error = mp_yaml_find_shortcuts(&chunk->shortcuts,
											 (struct mp_str){chunk->text.data, MP_MIN(chunk->cut, chunk->text.size)});
		mp_lock_briefly(&chunks->lock);
	}
	slot->is_ready = true;
	pthread_cond_signal(&chunks->has_chunk);
}

// Rather than wait, the reader prepares a later chunk. In its own next one it finds the shortcuts as it goes.
static struct slot *await_chunk(struct mp_yaml_chunks *chunks)
{
	mp_lock_briefly(&chunks->lock);
	if (chunks->has_given)
		chunks->ring.items[chunks->given_up++ % chunks->ring.count].is_ready = false;
	chunks->has_given = true;
	if (chunks->claimed - chunks->given_up <= chunks->ring.count / 2) // to wake a thread for each chunk costs too much
		pthread_cond_broadcast(&chunks->has_room);
	struct slot *slot = &chunks->ring.items[chunks->given_up % chunks->ring.count];
	while (!slot->is_ready) {
		if (can_claim(chunks))
			prepare_chunk(chunks, 0, chunks->claimed > chunks->given_up);
		else
			pthread_cond_wait(&chunks->has_chunk, &chunks->lock);
	}
	pthread_mutex_unlock(&chunks->lock);
	return slot;
}

struct mp_error *mp_yaml_next_chunk(struct mp_yaml_chunks *chunks, const struct mp_yaml_chunk **chunk)
{
	struct mp_input *input = chunks->input;
	struct slot *slot = await_chunk(chunks);
	struct mp_error *error = slot->error;
	slot->error = NULL;
	*chunk = &slot->chunk;
	if (error || !chunks->can_seek)
		return error;
	mp_progress(input->log, input->path, slot->chunk.offset, input->file_size);
	if (slot->chunk.cut != SIZE_MAX)
		return NULL;
	// At its end, the input checks that the file has not changed, and that as much was read as it had.
	MP_TRY(mp_input_skip(input, slot->chunk.offset + slot->chunk.text.size));
	return mp_input_fill(input, SIZE_MAX);
}

// The first task is the reader, and the others help it until it needs no more.
static struct mp_error *read_or_help(void *context, size_t task, MP_UNUSED unsigned worker)
{
	struct mp_yaml_chunks *chunks = context;
	struct mp_error *error = task ? NULL : chunks->read(chunks, chunks->context);
	pthread_mutex_lock(&chunks->lock);
	chunks->is_over |= !task;
	while (!chunks->is_over) {
		if (can_claim(chunks))
			prepare_chunk(chunks, (unsigned)task, true);
		else
			pthread_cond_wait(&chunks->has_room, &chunks->lock);
	}
	pthread_cond_broadcast(&chunks->has_room);
	pthread_mutex_unlock(&chunks->lock);
	return error;
}

// For a small file, clearing a large table would take longer than reading.
static size_t spelling_bytes(size_t chunk_bytes, uint64_t file_bytes)
{
	enum { FEWEST_BYTES = 256 };
	while (chunk_bytes / 2 >= MP_MAX(file_bytes, FEWEST_BYTES))
		chunk_bytes /= 2;
	return chunk_bytes * SPELLING_BYTES_PER_CHUNK_BYTE;
}

struct mp_error *mp_yaml_with_chunks(struct mp_input *input, size_t chunk_bytes, uint64_t threads,
									 mp_yaml_chunk_reader *read, void *context)
{
	MP_AUTO(mp_yaml_chunks) chunks = {.input = input,
									  .can_seek = input->is_plain_file && !input->at_end,
									  .first_offset = input->offset,
									  .chunk_bytes = chunk_bytes,
									  .overlap = MP_YAML_LEAST_OVERLAP + chunk_bytes / 32,
									  .read = read,
									  .context = context,
									  .lock = PTHREAD_MUTEX_INITIALIZER,
									  .has_chunk = PTHREAD_COND_INITIALIZER,
									  .has_room = PTHREAD_COND_INITIALIZER};
	uint64_t size = input->at_end ? input->window.size : input->is_plain_file ? input->file_size : UINT64_MAX;
	unsigned count = mp_thread_count(threads, MP_MIN(size / chunk_bytes, MOST_THREADS));
	MP_TRY(mp_yaml_spellings_init(&chunks.spellings, spelling_bytes(chunk_bytes, size), count));
	MP_TRY(MP_RESIZE(&chunks.ring, count > 1 ? count * SLOTS_PER_THREAD : 1));
	MP_EACH(slot, &chunks.ring)
		slot->chunk.shortcuts.spellings = &chunks.spellings;
	return mp_parallel_for(count, count, read_or_help, &chunks);
}
