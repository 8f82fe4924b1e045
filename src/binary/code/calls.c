#include "binary/code/calls.h"

#include "base/bytes.h"

struct mp_error *mp_call_finder_open(struct mp_call_finder *finder, const struct mp_image *image)
{
	*finder = (struct mp_call_finder){image};
	bool is_readable = image->has_code && image->machine != MP_OTHER_MACHINE;
	return is_readable ? mp_decoder_create(image->machine, &finder->decoder) : NULL;
}

static struct mp_str code_from(const struct mp_image *image, uint64_t address)
{
	return mp_image_bytes_from(image, address, true);
}

// One instruction at its address.
struct step {
	const uint8_t *bytes;
	struct mp_instruction instruction;
	uint64_t address;
};

// A switch adds an entry of its table to a base and jumps there. No pointer to a function is made in that way.
static uint32_t register_added_to(const struct mp_call_finder *finder, const struct step *step)
{
	const uint8_t *bytes = step->bytes;
	if (finder->image->machine == MP_AARCH64)
		return (mp_load_u32(bytes) & 0xff000000) == 0x8b000000 ? 1U << (bytes[0] & 31) : 0;
	bool adds_registers = step->instruction.size == 3 && (bytes[0] & 0xf8) == 0x48 && bytes[1] == 1 && bytes[2] >= 0xc0;
	return adds_registers ? 1U << ((bytes[0] & 1) << 3 | (bytes[2] & 7)) : 0;
}

// Under -fno-plt, a function that is called several times has its address kept in a register. Once the register gets
// an address in another way, it is a pointer like any other.
static void follow_x86_load(struct mp_call_finder *finder, const struct step *step)
{
	enum { STORE = 0x89, LOAD = 0x8b, ADDRESS = 0x8d, CONSTANT = 0xc7, SHORT_CONSTANT = 0xb8, AT_RIP = 0x05 };
	enum { ESCAPE = 0x0f, CONDITIONAL_MOVE = 0x40 };
	const uint8_t *bytes = step->bytes;
	if (step->instruction.size < 3)
		return;
	unsigned rex = (bytes[0] & 0xf0) == 0x40 ? bytes[0] : 0, high = (rex & 1) << 3;
	if ((bytes[rex > 0] & 0xf8) == SHORT_CONSTANT)
		finder->slots[high | (bytes[rex > 0] & 7)] = 0;
	if (!(rex & 8))
		return;
	if ((bytes[1] == STORE || bytes[1] == CONSTANT) && bytes[2] >= 0xc0)
		finder->slots[high | (bytes[2] & 7)] = 0;
	bool may_move = step->instruction.size > 3 && bytes[1] == ESCAPE && (bytes[2] & 0xf0) == CONDITIONAL_MOVE;
	if (may_move || bytes[1] == LOAD || bytes[1] == ADDRESS)
		finder->slots[(rex & 4) << 1 | (bytes[2 + may_move] >> 3 & 7)] =
			bytes[1] == LOAD && (bytes[2] & 0xc7) == AT_RIP
				? step->address + 7 + mp_sign_extended(mp_load_u32(bytes + 3), 32)
				: 0;
}

static struct mp_call_instruction aarch64_target(const struct mp_call_finder *finder, const struct step *step)
{
	uint32_t word = mp_load_u32(step->bytes);
	enum mp_flow flow = step->instruction.flow;
	if ((word & 0x7c000000) == 0x14000000)
		return (struct mp_call_instruction){
			flow, MP_TO_ADDRESS, mp_direct_target(MP_AARCH64, step->bytes, step->instruction, step->address)};
	bool stays = flow == MP_FLOW_CONDITIONAL || (flow != MP_FLOW_CALL && finder->sums >> (word >> 5 & 31) & 1);
	return (struct mp_call_instruction){flow, stays ? MP_TO_ADDRESS : MP_THROUGH_POINTER, step->address};
}

static struct mp_call_instruction x86_target(const struct mp_call_finder *finder, const struct step *step)
{
	enum { INDIRECT = 0xff, AT_RIP = 0x05, WITH_INDEX = 0x04, EIGHT_TIMES_WITHOUT_BASE = 0xc5 };
	enum { PRESERVED_REGISTERS = 0xf028 }; // rbx, rbp and r12 to r15
	const uint8_t *opcode = step->bytes + mp_count_x86_prefixes(step->bytes, step->instruction.size - 1);
	const uint8_t *end = step->bytes + step->instruction.size;
	uint64_t next = step->address + step->instruction.size;
	enum mp_flow flow = step->instruction.flow;
	if (opcode[0] != INDIRECT)
		return (struct mp_call_instruction){flow, MP_TO_ADDRESS,
											mp_direct_target(MP_X86_64, step->bytes, step->instruction, step->address)};
	uint64_t operand = end - opcode > 4 ? mp_sign_extended(mp_load_u32(end - 4), 32) : 0;
	if ((opcode[1] & 0xc7) == AT_RIP)
		return (struct mp_call_instruction){flow, MP_THROUGH_SLOT, next + operand};
	bool is_in_register = opcode[1] >= 0xc0;
	unsigned number = (opcode > step->bytes && (opcode[-1] & 0xf1) == 0x41 ? 8 : 0) | (opcode[1] & 7);
	if (flow == MP_FLOW_CALL && is_in_register && (PRESERVED_REGISTERS >> number & 1))
		return (struct mp_call_instruction){flow, MP_THROUGH_SLOT, finder->slots[number]};
	if (flow == MP_FLOW_CALL)
		return (struct mp_call_instruction){flow, MP_THROUGH_POINTER};
	if (is_in_register && finder->sums >> number & 1)
		return (struct mp_call_instruction){flow, MP_TO_ADDRESS, step->address};
	// Code at a fixed address has the targets themselves in its table.
	bool has_table = (opcode[1] & 0xc7) == WITH_INDEX && (opcode[2] & 0xc7) == EIGHT_TIMES_WITHOUT_BASE;
	struct mp_str table = has_table ? mp_image_bytes_from(finder->image, operand, false) : mp_str("");
	bool stays =
		table.size >= 8 && mp_load_u64(table.data) - finder->body.start < finder->body.end - finder->body.start;
	return (struct mp_call_instruction){flow, stays ? MP_TO_ADDRESS : MP_THROUGH_POINTER, step->address};
}

bool mp_next_call(struct mp_call_finder *finder, struct mp_span *code, struct mp_call_instruction *call)
{
	struct mp_str rest = code_from(finder->image, code->start);
	if (code->start == finder->body.start)
		memset(finder->slots, 0, sizeof(finder->slots));
	while (rest.size && code->start < code->end) {
		const uint8_t *bytes = (const uint8_t *)rest.data;
		struct step step = {bytes, mp_decode(finder->decoder, bytes, rest.size), code->start};
		enum mp_flow flow = step.instruction.flow;
		if (!step.instruction.size)
			break;
		code->start += step.instruction.size;
		rest = mp_str_after(rest, step.instruction.size);
		if (flow < MP_FLOW_CONDITIONAL || flow == MP_FLOW_RETURN) {
			finder->sums = flow == MP_FLOW_STRAIGHT ? finder->sums | register_added_to(finder, &step) : 0;
			if (finder->image->machine == MP_X86_64)
				follow_x86_load(finder, &step);
			continue;
		}
		*call = finder->image->machine == MP_AARCH64 ? aarch64_target(finder, &step) : x86_target(finder, &step);
		finder->sums = 0;
		if (flow == MP_FLOW_CALL || call->kind != MP_TO_ADDRESS || call->target < finder->body.start ||
			call->target >= finder->body.end)
			return true;
	}
	return false;
}

// adrp x16, PAGE; ldr x17, [x16, OFFSET]; perhaps after a landing pad.
static uint64_t slot_of_aarch64_stub(struct mp_str code, uint64_t address)
{
	for (size_t at = 0; at <= 4 && at + 8 <= code.size; at += 4) {
		uint32_t page = mp_load_u32(code.data + at), load = mp_load_u32(code.data + at + 4);
		if ((page & 0x9f00001f) == 0x90000010 && (load & 0xffc003ff) == 0xf9400211)
			return ((address + at) & ~(uint64_t)0xfff) +
				   (mp_sign_extended((page >> 5) << 2 | (page >> 29 & 3), 21) << 12) +
				   8 * (uint64_t)(load >> 10 & 0xfff);
	}
	return 0;
}

uint64_t mp_slot_of_stub(struct mp_call_finder *finder, uint64_t address)
{
	enum { X86_STUB_SIZE = 16 };
	if (finder->image->machine == MP_AARCH64)
		return slot_of_aarch64_stub(code_from(finder->image, address), address);
	struct mp_call_instruction first;
	finder->body = (struct mp_span){0};
	bool has_branch = mp_next_call(finder, &(struct mp_span){address, address + X86_STUB_SIZE}, &first);
	return has_branch && first.flow == MP_FLOW_INDIRECT_JUMP && first.kind == MP_THROUGH_SLOT ? first.target : 0;
}

bool mp_may_end_call(struct mp_call_finder *finder, uint64_t address)
{
	// Without prefixes, and the most usual first.
	static const uint8_t x86_sizes[] = {5, 2, 3, 6, 7, 4};
	if (!finder->decoder)
		return true;
	bool is_x86 = finder->image->machine == MP_X86_64;
	for (size_t i = 0; i < (is_x86 ? MP_COUNT(x86_sizes) : 1); i++) {
		size_t size = is_x86 ? x86_sizes[i] : 4;
		struct mp_str code = code_from(finder->image, is_x86 ? address + 1 - size : address - address % 4);
		if (code.size < size)
			continue;
		struct mp_instruction instruction = mp_decode(finder->decoder, (const uint8_t *)code.data, code.size);
		if (instruction.size == size && instruction.flow == MP_FLOW_CALL)
			return true;
	}
	return false;
}

void mp_call_finder_deinit(struct mp_call_finder *finder)
{
	mp_decoder_destroy(finder->decoder);
	finder->decoder = NULL;
}
