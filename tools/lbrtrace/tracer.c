/* QEMU plugin: follows every executed block, keeps the last taken branches and a shadow
 * call stack for each thread, and hands a sample to the writers every N taken branches. */
#include "lbrtrace.h"
#include "qemu_api.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

enum ending { FALLS_THROUGH, CONDITIONAL, JUMP, CALL, RETURN };

struct block {
	uint64_t start, last, end; /* first instruction, last instruction, one past the block */
	uint64_t usual_target;
	uint16_t instructions;
	enum ending ending;
	bool is_in_program;
};

struct thread {
	struct block *previous;
	struct branch ring[MAX_BRANCHES];
	uint64_t taken, since_sample, instructions;
	uint64_t *stack;
	size_t height, capacity;
};

EXPORT int qemu_plugin_version = QEMU_API_VERSION;
struct options options = {.period = 1009, .depth = 32, .limit = UINT64_MAX, .pid = 4242};

static _Thread_local struct thread self;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t sample_count;
static bool stopped;
static atomic_bool has_entered_program;

_Noreturn void fail(const char *what, const char *detail)
{
	fprintf(stderr, "lbrtrace: %s: %s\n", what, detail);
	_exit(125);
}

static enum ending x86_ending(const uint8_t *code)
{
	while ((*code & 0xf0) == 0x40 || (*code && strchr("\x2e\x3e\x64\x65\x66\x67\xf2\xf3", *code)))
		code++;
	unsigned opcode = code[0], group = code[1] >> 3 & 7;
	if (opcode == 0xe8 || (opcode == 0xff && group == 2))
		return CALL;
	if (opcode == 0xe9 || opcode == 0xeb || (opcode == 0xff && group == 4))
		return JUMP;
	if (opcode == 0xc2 || opcode == 0xc3)
		return RETURN;
	if ((opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0 || (opcode == 0x0f && (code[1] & 0xf0) == 0x80))
		return CONDITIONAL;
	return FALLS_THROUGH;
}

static enum ending aarch64_ending(const uint8_t *code)
{
	uint32_t word;
	memcpy(&word, code, sizeof word);
	if ((word & 0x7c000000) == 0x14000000)
		return word >> 31 ? CALL : JUMP;
	if ((word & 0xfe000000) == 0xd6000000) {
		unsigned operation = word >> 21 & 3;
		return operation == 1 ? CALL : operation == 2 ? RETURN : JUMP;
	}
	if ((word & 0xff000000) == 0x54000000 || (word & 0x7c000000) == 0x34000000)
		return CONDITIONAL;
	return FALLS_THROUGH;
}

static void push_return(uint64_t address)
{
	if (self.height == self.capacity) {
		self.capacity = self.capacity * 2 + 256;
		uint64_t *grown = realloc(self.stack, self.capacity * sizeof *grown);
		if (!grown)
			fail("call stack", "out of memory");
		self.stack = grown;
	}
	self.stack[self.height++] = address;
}

/* Searching, rather than popping one frame, also drops those that a longjmp left behind. */
static void pop_return(uint64_t address)
{
	for (size_t i = self.height; i-- > 0;)
		if (self.stack[i] == address) {
			self.height = i;
			return;
		}
}

static void take_sample(unsigned cpu, uint64_t address)
{
	struct sample sample = {.thread = (uint32_t)options.pid + cpu, .frame_count = 1};
	while (sample.branch_count < options.depth && sample.branch_count < self.taken) {
		uint32_t age = sample.branch_count++;
		sample.branches[age] = self.ring[(self.taken - 1 - age) % MAX_BRANCHES];
	}
	sample.frames[0] = address;
	for (size_t i = self.height; i > 0 && sample.frame_count < MAX_FRAMES; i--)
		sample.frames[sample.frame_count++] = self.stack[i - 1];

	pthread_mutex_lock(&lock);
	if (!stopped && sample_count < options.limit) {
		sample_count++;
		if (options.text_path)
			text_sample(&sample);
		if (options.data_path)
			data_sample(&sample);
	}
	pthread_mutex_unlock(&lock);
}

static void on_block_entered(unsigned cpu, void *data)
{
	struct block *from = self.previous, *to = data;
	self.previous = to;
	if (!from)
		return;
	self.instructions += from->instructions;
	/* An instruction that straddles a page is listed in one block and run by the next. */
	bool restarted = to != from && to->start == from->last;
	if (from->ending == FALLS_THROUGH || restarted || (from->ending == CONDITIONAL && to->start == from->end))
		return;

	self.ring[self.taken++ % MAX_BRANCHES] = (struct branch){
		.from = from->last,
		.to = to->start,
		.cycles = self.instructions > UINT16_MAX ? UINT16_MAX : (uint16_t)self.instructions,
		.mispredicted = from->ending != RETURN && from->usual_target != to->start,
	};
	from->usual_target = to->start;
	self.instructions = 0;
	if (from->ending == CALL)
		push_return(from->end);
	else if (from->ending == RETURN)
		pop_return(to->start);

	if (to->is_in_program && !has_entered_program)
		has_entered_program = true;
	bool has_started = self.taken > options.skip && (has_entered_program || !options.skips_loader);
	if (has_started && ++self.since_sample == options.period) {
		self.since_sample = 0;
		take_sample(cpu, to->start);
	}
}

static void on_block_translated(uint64_t id, struct qemu_tb *tb)
{
	(void)id;
	if (stopped)
		return;
	size_t count = qemu_plugin_tb_n_insns(tb);
	const struct qemu_insn *last = qemu_plugin_tb_get_insn(tb, count - 1);
	size_t size = qemu_plugin_insn_size(last);
	uint8_t code[32] = {0};
	memcpy(code, qemu_plugin_insn_data(last), size < 16 ? size : 16);

	pthread_mutex_lock(&lock);
	if (!mappings)
		announce_program();
	const struct mapping *map = mapping_of(qemu_plugin_tb_vaddr(tb));
	pthread_mutex_unlock(&lock);
	uint64_t slide = map ? map->slide : 0;

	struct block *block = calloc(1, sizeof *block);
	if (!block)
		fail("block table", "out of memory");
	block->start = qemu_plugin_tb_vaddr(tb) + slide;
	block->last = qemu_plugin_insn_vaddr(last) + slide;
	block->end = block->last + size;
	block->instructions = (uint16_t)count;
	block->ending = options.aarch64 ? aarch64_ending(code) : x86_ending(code);
	block->is_in_program = map && !strcmp(map->path, options.program);
	qemu_plugin_register_vcpu_tb_exec_cb(tb, on_block_entered, QEMU_CALLBACK_READS_NO_REGISTERS, block);
}

static void on_exit_of_program(uint64_t id, void *data)
{
	(void)id, (void)data;
	pthread_mutex_lock(&lock);
	if (!stopped) {
		stopped = true;
		if (options.text_path)
			text_close();
		if (options.data_path)
			data_close();
		fprintf(stderr, "lbrtrace: %" PRIu64 " samples; %" PRIu64 " taken branches (last thread)\n", sample_count,
				self.taken);
	}
	pthread_mutex_unlock(&lock);
}

static void stop_in_forked_child(void)
{
	stopped = true;
	pthread_mutex_init(&lock, NULL);
}

static void set_option(char *name)
{
	char *value = strchr(name, '=');
	if (!value)
		fail("option without a value", name);
	*value++ = '\0';
	if (!strcmp(name, "text"))
		options.text_path = value;
	else if (!strcmp(name, "data"))
		options.data_path = value;
	else if (!strcmp(name, "program"))
		options.program = value;
	else if (!strcmp(name, "stacks"))
		options.stacks = true;
	else if (!strcmp(name, "append"))
		options.append = true;
	else if (!strcmp(name, "offsets"))
		options.file_offsets = true;
	else if (!strcmp(name, "entry"))
		options.skips_loader = true;
	else {
		uint64_t *number = !strcmp(name, "period")  ? &options.period
						   : !strcmp(name, "depth") ? &options.depth
						   : !strcmp(name, "skip")  ? &options.skip
						   : !strcmp(name, "limit") ? &options.limit
						   : !strcmp(name, "pid")   ? &options.pid
						   : !strcmp(name, "seed")  ? &options.seed
													: NULL;
		if (!number)
			fail("unknown option", name);
		if (!*value || value[strspn(value, "0123456789")])
			fail(name, "needs a whole number");
		*number = strtoull(value, NULL, 10);
	}
}

EXPORT int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv);
int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv)
{
	options.aarch64 = !strcmp(info->target_name, "aarch64");
	for (int i = 0; i < argc; i++)
		set_option(strdup(argv[i]));
	if (!options.program || options.program[0] != '/')
		fail("program", "needs an absolute path");
	if (options.period == 0)
		fail("period", "must be at least 1");
	if (options.depth == 0 || options.depth > MAX_BRANCHES)
		fail("depth", "must be between 1 and 64");
	if (options.text_path)
		text_open();
	if (options.data_path)
		data_open();
	pthread_atfork(NULL, NULL, stop_in_forked_child);
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_block_translated);
	qemu_plugin_register_atexit_cb(id, on_exit_of_program, NULL);
	return 0;
}
