// The allocation contexts, and the raw profile of them.
#include "walk.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

struct context {
	uint64_t hash, count;
	uint32_t depth, *frames;
};

uint64_t context_count, wanted_contexts;
static struct context contexts[CONTEXT_SLOTS];

void note_allocation(const uint32_t *stack, uint32_t depth)
{
	uint64_t hash = 1;
	for (uint32_t i = 0; i < depth; i++)
		hash = mix(hash, stack[i]);
	struct context *context;
	for (uint64_t slot = hash; (context = &contexts[slot % CONTEXT_SLOTS])->count && context->hash != hash;)
		slot++;
	if (!context->count && context_count == wanted_contexts)
		return;
	if (!context->count) {
		*context =
			(struct context){hash, 0, depth, memcpy(allocate(depth, sizeof *stack), stack, depth * sizeof *stack)};
		context_count++;
	}
	context->count++;
}

static void put(FILE *out, uint64_t value, size_t width)
{
	fwrite_unlocked(&value, width, 1, out);
}

static void put_block(FILE *out, const struct context *context)
{
	uint64_t site = mix(context->frames[context->depth - 1], 8), count = context->count, size = 16 << site % 9;
	bool is_cold = context->hash % 8 == 0;
	uint64_t lifetime = is_cold ? 300000 : site % 500, accesses = is_cold ? 0 : size / 8,
			 density = accesses * 100 / size;
	uint64_t rate = density * 1000 / (lifetime + 1);
	const struct {
		uint64_t value;
		int width;
	} fields[] = {{count, 4},
				  {count * accesses, 8},
				  {accesses, 8},
				  {accesses, 8},
				  {count * size, 8},
				  {size, 4},
				  {size, 4},
				  {1, 4},
				  {1 + lifetime, 4},
				  {count * lifetime, 8},
				  {lifetime, 4},
				  {lifetime, 4},
				  {0, 4},
				  {0, 4},
				  {0, 4},
				  {0, 4},
				  {0, 4},
				  {0, 4},
				  {0, 8},
				  {count * density, 8},
				  {density, 4},
				  {density, 4},
				  {count * rate, 8},
				  {rate, 4},
				  {rate, 4},
				  {0, 4},
				  {0, 8}};
	for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
		put(out, fields[i].value, fields[i].width);
}

// Version 5. The header is written last, when the offsets are known.
void write_raw(const char *path)
{
	FILE *out = fopen(path, "w");
	if (!out)
		fail(path, strerror(errno));
	uint64_t header[6] = {0xff6d70726f667281, 5, 0, sizeof header};
	uint8_t build_id[32] = {0};
	memcpy(build_id, program.build_id, program.build_id_size);
	uint64_t segment[] = {1, loaded(text.p_vaddr), loaded(text.p_vaddr + text.p_memsz), program.slide,
						  program.build_id_size};
	fwrite(header, sizeof header, 1, out);
	fwrite(segment, sizeof segment, 1, out);
	fwrite(build_id, sizeof build_id, 1, out);
	for (int section = 4; section <= 5; section++) {
		header[section] = (uint64_t)ftell(out);
		put(out, context_count, 8);
		uint64_t id = 0;
		for (const struct context *context = contexts; context < contexts + CONTEXT_SLOTS; context++) {
			if (!context->count)
				continue;
			put(out, ++id, 8);
			if (section == 4) {
				put_block(out, context);
				continue;
			}
			put(out, context->depth, 8);
			for (uint32_t i = context->depth; i-- > 0;)
				put(out, loaded(context->frames[i]) - 1, 8);
		}
		while (ftell(out) % 8)
			put(out, 0, 1);
	}
	header[2] = (uint64_t)ftell(out);
	if (fseek(out, 0, SEEK_SET) != 0 || fwrite(header, sizeof header, 1, out) != 1 || ferror(out) || fclose(out))
		fail(path, "could not be written in full");
}
