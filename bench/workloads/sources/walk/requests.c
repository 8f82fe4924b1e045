// The program is taken for a server. A request has one of many kinds, the low ones being likelier. It enters a function
// below a chain of real indirect calls, and follows real calls, jumps and returns from there. Most conditional branches
// have a fixed bias, some depend on the kind, and a few are random. A third of the calls into libraries allocate.
#include "walk.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KINDS = 4000, REQUEST_BRANCHES = 4000, PATIENCE = 80, DEEPEST = 60, RING = 32 };

struct options options = {.period = 101, .pid = 4242, .seed = 1};

static struct branch ring[RING];
static uint64_t branches_in_request, branches_in_all, samples, random_state;
static uint32_t stack[DEEPEST + 1], depth;

void fail(const char *what, const char *detail)
{
	fprintf(stderr, "walk: %s: %s\n", what, detail);
	exit(1);
}

void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count, size);
	if (!memory)
		fail("memory", strerror(errno));
	return memory;
}

static uint64_t random_number(void)
{
	return mix(options.seed, random_state++);
}

static void take_branch(uint64_t from, uint64_t to)
{
	ring[branches_in_request++ % RING] = (struct branch){loaded(from), loaded(to), 1 + mix(from, 2) % 20};
	if (branches_in_request < RING || ++branches_in_all % options.period || samples == options.limit)
		return;
	struct sample sample = {.thread = options.pid, .branch_count = RING, .frame_count = depth + 1};
	for (uint32_t i = 0; i < RING; i++)
		sample.branches[i] = ring[(branches_in_request - 1 - i) % RING];
	sample.frames[0] = loaded(to);
	for (uint32_t i = 0; i < depth; i++)
		sample.frames[depth - i] = loaded(stack[i]);
	if (options.text_path)
		text_sample(&sample);
	if (options.data_path)
		data_sample(&sample);
	samples++;
}

static bool is_taken(const struct block *block, uint64_t kind, bool is_stuck)
{
	uint64_t bias = mix(block->last, 3) % 100;
	if (!block->target_is_local)
		return false;
	if (is_stuck || bias < 6)
		return random_number() & 1;
	if (block->target <= block->last)
		return random_number() % 100 < 60;
	return bias < 20 ? mix(block->last, kind) & 1 : bias < 55;
}

static void serve_request(void)
{
	uint64_t kind =
		(uint64_t)pow(wanted_contexts ? 25 * KINDS : KINDS, pow((double)(random_number() % 1000000) / 1e6, 0.6));
	uint32_t floor = 8 + mix(kind, 4) % 8, spent[DEEPEST + 1] = {0};
	for (depth = 0; depth < floor; depth++)
		stack[depth] = dispatchers[mix(depth, kind % (1 << depth / 2)) % DISPATCHERS];
	uint32_t at = roots[mix(kind, 5) % root_count];
	for (branches_in_request = 0; branches_in_request < REQUEST_BRANCHES && depth < DEEPEST;) {
		const struct block *block = block_at(at);
		uint32_t virtual_target = roots[mix(block->last, kind % 2) % root_count];
		bool is_stuck = spent[depth]++ > PATIENCE;
		switch (block->ending) {
		case CONDITIONAL:
			if (!is_taken(block, kind, is_stuck)) {
				at = block->next;
				continue;
			}
			__attribute__((fallthrough));
		case JUMP:
			at = block->target;
			break;
		case INDIRECT_JUMP:
			at = block->ends_function ? virtual_target : block->next;
			break;
		case CALL:
		case INDIRECT_CALL:
			stack[depth++] = block->next;
			spent[depth] = 0;
			at = block->ending == CALL ? block->target : virtual_target;
			break;
		case LIBRARY_CALL:
			if (block->ends_function)
				return;
			stack[depth++] = at = block->next;
			if (wanted_contexts && mix(block->last, 6) % 3 == 0)
				note_allocation(stack, depth);
			take_branch(block->last, LIBRARY + mix(block->target, 7) % 4096 * 64);
			depth--;
			take_branch(LIBRARY + mix(block->target, 7) % 4096 * 64 + 33, at);
			continue;
		case RETURN:
			if (depth == floor)
				return;
			at = stack[--depth];
			break;
		default:
			return;
		}
		take_branch(block->last, at);
	}
}

int main(int argc, char **argv)
{
	const char *raw_path = NULL;
	for (int option; (option = getopt(argc, argv, "t:o:gn:r:c:s:")) != -1;) {
		switch (option) {
		case 't':
			options.text_path = optarg;
			break;
		case 'o':
			options.data_path = optarg;
			break;
		case 'g':
			options.stacks = true;
			break;
		case 'n':
			options.limit = strtoull(optarg, NULL, 0);
			break;
		case 'r':
			raw_path = optarg;
			break;
		case 'c':
			wanted_contexts = strtoull(optarg, NULL, 0);
			break;
		case 's':
			options.seed = strtoull(optarg, NULL, 0);
			break;
		default:
			return 2;
		}
	}
	if (optind != argc - 1 || wanted_contexts > CONTEXT_SLOTS / 2)
		fail("usage",
			 "walk [-s SEED] [-n SAMPLES [-g] [-t TEXT] [-o PERF.DATA]] [-c CONTEXTS -r RAW] /PATH/TO/PROGRAM");
	open_program(options.program = argv[optind]);

	if (options.text_path) {
		text_open();
		text_mapping(&program);
	}
	if (options.data_path) {
		data_open();
		data_mapping(&program);
	}
	for (int requests = 0; requests < 500000 && (samples < options.limit || context_count < wanted_contexts);
		 requests++)
		serve_request();
	if (options.text_path)
		text_close();
	if (options.data_path)
		data_close();
	if (raw_path)
		write_raw(raw_path);
	fprintf(stderr, "walk: %lu samples, %lu contexts\n", samples, context_count);
	return 0;
}
