// The length of a machine instruction and what it does to the flow of control, on x86-64 and AArch64.
#ifndef MP_BINARY_CODE_INSTRUCTION_H
#define MP_BINARY_CODE_INSTRUCTION_H

#include "binary/elf/image.h"

enum mp_flow {
	MP_FLOW_STRAIGHT,
	MP_FLOW_TRAP, // or a system call
	MP_FLOW_CONDITIONAL,
	// The barriers: no straight run goes past one.
	MP_FLOW_INDIRECT_JUMP,
	MP_FLOW_DIRECT_JUMP,
	MP_FLOW_CALL,
	MP_FLOW_RETURN,
};

/** On x86-64 it decodes as an instruction of its own, because the C library jumps to the byte after it. */
enum { MP_LOCK_PREFIX = 0xf0 };

struct mp_instruction {
	uint8_t size; // 0 if there is no instruction
	enum mp_flow flow;
};

/** Serves one thread at a time. */
struct mp_decoder;

/** An error about the machine has no place. */
MP_MUST_USE struct mp_error *mp_decoder_create(enum mp_machine machine, struct mp_decoder **decoder);
void mp_decoder_destroy(struct mp_decoder *decoder);
/** Decodes the instruction that `bytes` begin with. */
struct mp_instruction mp_decode(struct mp_decoder *decoder, const uint8_t *bytes, size_t size);
size_t mp_count_x86_prefixes(const uint8_t *bytes, size_t most);
/** How far past its own end an x86-64 jump without a condition leads forward, or 0. */
size_t mp_forward_distance(const uint8_t *bytes, struct mp_instruction instruction);
/** Where the jump or call at `address` leads; 0 if it is indirect, or the instruction is no such thing. */
uint64_t mp_direct_target(enum mp_machine machine, const uint8_t *bytes, struct mp_instruction instruction,
						  uint64_t address);
/** Whether it is of a kind with which assemblers and linkers fill gaps. */
bool mp_is_padding(enum mp_machine machine, const uint8_t *bytes, struct mp_instruction instruction);
bool mp_sets_frame_pointer(enum mp_machine machine, const uint8_t *bytes, struct mp_instruction instruction);
bool mp_restores_frame_pointer(enum mp_machine machine, const uint8_t *bytes, struct mp_instruction instruction);
/** How many bytes to step over when they hold no instruction. */
size_t mp_decoder_alignment(const struct mp_decoder *decoder);

#endif
