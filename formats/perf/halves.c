#include "formats/perf/halves.h"

struct mp_error *mp_half_create(uint32_t thread, uint64_t cookie, size_t word_count, struct mp_half **half)
{
	*half = malloc(sizeof(**half) + word_count * sizeof(uint64_t));
	if (!*half)
		return mp_out_of_memory();
	**half = (struct mp_half){.thread = thread, .cookie = cookie, .sample = {.count = 1}};
	return NULL;
}

struct mp_error *mp_halves_of(struct mp_halves *halves, uint32_t thread, struct mp_half ***list)
{
	uint32_t number;
	MP_TRY(MP_RESIZE(&halves->waiting, halves->threads.list.count + 1));
	MP_TRY(mp_keys_add(&halves->threads, thread, &number));
	*list = &halves->waiting.items[number];
	return NULL;
}

void mp_join_halves(const struct mp_half *half, const struct mp_half *user, struct mp_perf_sample *whole,
					uint64_t *words)
{
	*whole = half->sample;
	whole->frames = words;
	memcpy(words, half->words, whole->depth * sizeof(*words));
	if (user) {
		memcpy(words + whole->depth, user->words, user->sample.depth * sizeof(*words));
		whole->depth += user->sample.depth;
	}
	whole->branches =
		memcpy(words + whole->depth, half->sample.branches, whole->branch_count * sizeof(struct mp_branch));
}

void mp_halves_deinit(struct mp_halves *halves)
{
	MP_EACH(list, &halves->waiting) {
		for (struct mp_half *half = *list, *next; half; half = next) {
			next = half->next;
			free(half);
		}
	}
	MP_VEC_FREE(&halves->waiting);
	mp_keys_deinit(&halves->threads);
}
