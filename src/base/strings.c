#include "base/strings.h"

#include "base/hash.h"

enum { FIRST_CHUNK_BYTES = 256, CHUNK_DOUBLINGS = 10 };

static mp_string_id find_hashed(const struct mp_strings *strings, struct mp_str text, uint64_t hash)
{
	if (!text.size)
		return 0;
	for (struct mp_probe probe = mp_probe(hash); mp_index_next(&strings->index, &probe);)
		if (mp_str_equal(strings->list.items[probe.id], text))
			return probe.id + 1;
	return MP_NO_ID;
}

mp_string_id mp_strings_find(const struct mp_strings *strings, struct mp_str text)
{
	return find_hashed(strings, text, mp_hash_bytes(text.data, text.size));
}

static struct mp_error *add_chunk(struct mp_strings *strings, size_t least_size)
{
	size_t usual_size = (size_t)FIRST_CHUNK_BYTES << MP_MIN(strings->chunks.count, CHUNK_DOUBLINGS);
	size_t size = MP_MAX(least_size, usual_size);
	MP_TRY(MP_RESERVE(&strings->chunks, strings->chunks.count + 1));
	char *chunk = malloc(size);
	if (!chunk)
		return mp_out_of_memory();
	strings->chunks.items[strings->chunks.count++] = strings->free_space = chunk;
	strings->free_size = size;
	return NULL;
}

struct mp_error *mp_strings_add(struct mp_strings *strings, struct mp_str text, mp_string_id *id)
{
	uint64_t hash = mp_hash_bytes(text.data, text.size);
	mp_string_id found = find_hashed(strings, text, hash);
	if (found != MP_NO_ID) {
		*id = found;
		return NULL;
	}
	if (text.size >= strings->free_size)
		MP_TRY(add_chunk(strings, text.size + 1));
	MP_TRY(MP_RESERVE(&strings->list, strings->list.count + 1));
	MP_TRY(mp_index_add(&strings->index, hash, strings->list.count));

	char *copy = memcpy(strings->free_space, text.data, text.size);
	copy[text.size] = '\0';
	strings->free_space += text.size + 1;
	strings->free_size -= text.size + 1;
	strings->list.items[strings->list.count++] = (struct mp_str){copy, text.size};
	*id = (mp_string_id)strings->list.count;
	return NULL;
}

struct mp_error *mp_strings_take(struct mp_strings *strings, struct mp_buffer *text, struct mp_str *kept)
{
	mp_string_id id;
	MP_TRY(mp_buffer_error(text));
	MP_TRY(mp_strings_add(strings, mp_buffer_str(text), &id));
	*kept = mp_strings_get(strings, id);
	text->size = 0;
	return NULL;
}

void mp_strings_deinit(struct mp_strings *strings)
{
	MP_EACH(chunk, &strings->chunks)
		free(*chunk);
	MP_VEC_FREE(&strings->chunks);
	MP_VEC_FREE(&strings->list);
	mp_index_deinit(&strings->index);
	*strings = (struct mp_strings){0};
}
