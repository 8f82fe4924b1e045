// Invents a run of a real x86-64 program that cannot be run here, by walking along its real instructions. It writes
// branch samples through lbrtrace's writers, or a raw MemProf file. Equal arguments give equal bytes.
#ifndef WALK_H
#define WALK_H

#include "../../../../tools/lbrtrace/lbrtrace.h"

#include <elf.h>
#include <stddef.h>

enum { DISPATCHERS = 4096, CONTEXT_SLOTS = 1 << 22 };
#define LIBRARY 0x7f3a02800000

static inline uint64_t mix(uint64_t a, uint64_t b)
{
	a = (a ^ a >> 31) * 0x9e3779b97f4a7c15 + b;
	a = (a ^ a >> 29) * 0xbf58476d1ce4e5b9;
	return a ^ a >> 32;
}

void *allocate(size_t count, size_t size);

enum ending { UNDECODED, DEAD_END, CALL, INDIRECT_CALL, LIBRARY_CALL, JUMP, INDIRECT_JUMP, CONDITIONAL, RETURN };

/** From `start` up to the next instruction that can branch. */
struct block {
	uint32_t start, last, next, target;
	uint8_t ending;
	bool target_is_local, ends_function;
};

extern Elf64_Phdr text;
extern struct mapping program;
extern uint32_t *roots; // the functions that a request or an indirect call may enter
extern size_t root_count;
extern uint32_t dispatchers[DISPATCHERS]; // the return addresses of real indirect calls

void open_program(const char *path);
const struct block *block_at(uint32_t start);

static inline uint64_t loaded(uint64_t address)
{
	return address >= LIBRARY ? address : address + program.slide;
}

extern uint64_t context_count, wanted_contexts;

/** `stack` has the return addresses, outermost first. */
void note_allocation(const uint32_t *stack, uint32_t depth);
void write_raw(const char *path);

#endif
