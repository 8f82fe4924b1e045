#include "binary/code/instruction.h"

#include "base/bytes.h"
#include "base/index.h"

#include <capstone/capstone.h>

enum { REMEMBERED_FORMS = 1 << 14 };

struct mp_decoder {
	enum mp_machine machine;
	csh capstone;
	cs_insn *scratch;
	uint64_t forms[REMEMBERED_FORMS]; // each with its size in the lowest 4 bits; a newcomer evicts
};

enum {
	X86_MAX_SIZE = 15,
	// The rules read from a copy that is padded with zeros at the end of the code, so only the resulting size needs a
	// check.
	X86_WINDOW = 32,
	ESCAPE = 0x0f,
	VEX2 = 0xc5,
	VEX3 = 0xc4,
	EVEX = 0x62,
	REX = 0x40,
	REX2 = 0xd5,
	XOP = 0x8f,
	AARCH64_SIZE = 4,
};

enum opcode_map { MAP_0F = 1, MAP_0F38 = 2, MAP_0F3A = 3, MAP_APX = 4, MAP_MSR = 7 };

// Each set is a literal, so this becomes a few comparisons.
__attribute__((always_inline)) static inline bool is_among(uint8_t byte, const char *set)
{
	bool is_member = false;
#pragma GCC unroll 16
	for (size_t i = 0; i < strlen(set); i++)
		is_member |= byte == (uint8_t)set[i];
	return is_member;
}

size_t mp_count_x86_prefixes(const uint8_t *bytes, size_t most)
{
	size_t count = 0;
	while (count < most &&
		   ((bytes[count] & 0xf0) == REX || is_among(bytes[count], "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3")))
		count++;
	return count;
}

static unsigned opcode_extension(uint8_t modrm)
{
	return (modrm >> 3) & 7;
}

// The ModRM byte, with the SIB byte and the displacement that it calls for.
static size_t operand_size(const uint8_t *modrm)
{
	unsigned mode = modrm[0] >> 6;
	if (mode == 3)
		return 1;
	bool has_sib = (modrm[0] & 7) == 4;
	unsigned base = modrm[has_sib] & 7;
	if (mode == 0)
		return 1 + has_sib + (base == 5 ? 4 : 0);
	return 1 + has_sib + (mode == 1 ? 1 : 4);
}

// APX gives EVEX forms to the integer instructions, which keep their immediates.
static size_t apx_immediate_size(const uint8_t *evex)
{
	uint8_t opcode = evex[4];
	bool is_test = opcode_extension(evex[5]) < 2;
	bool is_16_bit = (evex[2] & 0x83) == 0x01;
	if (is_among(opcode, "\x24\x2c\x6b\x80\x83\xc0\xc1") || (opcode == 0xf6 && is_test))
		return 1;
	if (opcode == 0x69 || opcode == 0x81 || (opcode == 0xf7 && is_test))
		return is_16_bit ? 2 : 4;
	return 0;
}

static size_t vector_size(const uint8_t *prefix, size_t prefix_size, unsigned map)
{
	enum { ZERO_UPPER = 0x77 };
	uint8_t opcode = prefix[prefix_size];
	if (map == MAP_0F && opcode == ZERO_UPPER)
		return prefix_size + 1;
	size_t size = prefix_size + 1 + operand_size(prefix + prefix_size + 1);
	switch (map) {
	case MAP_0F:
		return size + is_among(opcode, "\x70\x71\x72\x73\xc2\xc4\xc5\xc6");
	case MAP_0F3A:
		return size + 1;
	case MAP_APX:
		return size + apx_immediate_size(prefix);
	case MAP_MSR:
		return size + 4;
	default:
		return size;
	}
}

// New instructions keep arriving in these encodings, where capstone refuses or misreads them, but their length follows
// from their form. Returns 0 for any other encoding.
static size_t size_by_rule(const uint8_t *opcode)
{
	switch (opcode[0]) {
	case VEX2:
		return vector_size(opcode, 2, MAP_0F);
	case VEX3:
		return vector_size(opcode, 3, opcode[1] & 0x1f);
	case EVEX:
		return vector_size(opcode, 4, opcode[1] & 0x07);
	case ESCAPE:
		if (opcode[1] == 0x38 || opcode[1] == 0x3a)
			return 3 + operand_size(opcode + 3) + (opcode[1] == 0x3a);
		// System instructions, hints, fences and the traps ud0 and ud1.
		if (is_among(opcode[1], "\x01\x0d\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f\xae\xb9\xc7\xff"))
			return 2 + operand_size(opcode + 2);
		return 0;
	default:
		return 0;
	}
}

static enum mp_flow x86_flow(const uint8_t *opcode)
{
	if (opcode[0] == 0xe8)
		return MP_FLOW_CALL;
	if (opcode[0] == 0xe9 || opcode[0] == 0xeb)
		return MP_FLOW_DIRECT_JUMP;
	if (is_among(opcode[0], "\xc2\xc3\xca\xcb\xcf"))
		return MP_FLOW_RETURN;
	bool is_escaped = opcode[0] == ESCAPE;
	if ((opcode[0] & 0xf0) == 0x70 || (opcode[0] & 0xfc) == 0xe0 || (is_escaped && (opcode[1] & 0xf0) == 0x80))
		return MP_FLOW_CONDITIONAL;
	if (is_escaped ? is_among(opcode[1], "\x05\x07\x0b\x34\xb9\xff") : is_among(opcode[0], "\xcc\xcd\xf1\xf4"))
		return MP_FLOW_TRAP;
	unsigned extension = opcode[0] == 0xff ? opcode_extension(opcode[1]) : 0;
	if (extension == 2 || extension == 3)
		return MP_FLOW_CALL;
	return extension == 4 || extension == 5 ? MP_FLOW_INDIRECT_JUMP : MP_FLOW_STRAIGHT;
}

// Rewrites REX2, which capstone does not know, as REX and perhaps an escape. Returns how many bytes that saved.
static size_t rewrite_rex2(uint8_t *prefix)
{
	uint8_t payload = prefix[1];
	prefix[0] = REX | (payload & 0x0f);
	if (payload & 0x80) {
		prefix[1] = ESCAPE;
		return 0;
	}
	memmove(prefix + 1, prefix + 2, X86_MAX_SIZE);
	return 1;
}

static size_t size_by_capstone(struct mp_decoder *decoder, const uint8_t *bytes)
{
	size_t left = X86_MAX_SIZE;
	uint64_t address = 0;
	return cs_disasm_iter(decoder->capstone, &bytes, &left, &address, decoder->scratch) ? decoder->scratch->size : 0;
}

// Capstone is slow, as it prints whatever it decodes. But a length depends only on the bytes up to ModRM and on whether
// a SIB byte lacks a base, and a program has few such forms.
static size_t size_by_capstone_cached(struct mp_decoder *decoder, const uint8_t *bytes, size_t prefixes)
{
	const uint8_t *opcode = bytes + prefixes;
	size_t form_size = prefixes + (opcode[0] == ESCAPE) + 2;
	bool is_3dnow = opcode[0] == ESCAPE && opcode[1] == ESCAPE;
	if (form_size > 7 || opcode[0] == XOP || is_3dnow)
		return size_by_capstone(decoder, bytes);

	bool lacks_base = (bytes[form_size - 1] & 0xc7) == 4 && (bytes[form_size] & 7) == 5;
	uint64_t form = mp_load(bytes, form_size) << 8 | form_size << 5 | (uint64_t)lacks_base << 4;
	uint64_t *known = &decoder->forms[mp_hash_u64(form) % REMEMBERED_FORMS];
	if (*known >> 4 != form >> 4)
		*known = form | size_by_capstone(decoder, bytes);
	return *known & 0x0f;
}

static struct mp_instruction decode_x86(struct mp_decoder *decoder, const uint8_t *bytes, size_t available)
{
	if (bytes[0] == MP_LOCK_PREFIX)
		return (struct mp_instruction){1, MP_FLOW_STRAIGHT};

	uint8_t window[X86_WINDOW] = {0};
	// A copy of a fixed size needs no call.
	if (available >= X86_WINDOW)
		memcpy(window, bytes, X86_WINDOW);
	else
		memcpy(window, bytes, available);
	available = MP_MIN(available, X86_MAX_SIZE);
	size_t prefixes = mp_count_x86_prefixes(window, X86_MAX_SIZE);
	size_t saved = 0;
	if (window[prefixes] == REX2)
		saved = rewrite_rex2(window + prefixes++);

	size_t size = size_by_rule(window + prefixes);
	size = size ? prefixes + size : size_by_capstone_cached(decoder, window, prefixes);
	if (!size || size + saved > available)
		return (struct mp_instruction){0};
	return (struct mp_instruction){(uint8_t)(size + saved), x86_flow(window + prefixes)};
}

// Every word is one instruction, and the masks take in the forms with pointer authentication, which capstone 4 lacks.
static enum mp_flow aarch64_flow(uint32_t word)
{
	static const struct {
		uint32_t mask, bits;
		enum mp_flow flow;
	} forms[] = {
		{0xfc000000, 0x14000000, MP_FLOW_DIRECT_JUMP},   // b
		{0xfc000000, 0x94000000, MP_FLOW_CALL},          // bl
		{0xfefff000, 0xd61f0000, MP_FLOW_INDIRECT_JUMP}, // br
		{0xfefff000, 0xd63f0000, MP_FLOW_CALL},          // blr
		{0xfffff000, 0xd65f0000, MP_FLOW_RETURN},        // ret
		{0xfffff000, 0xd69f0000, MP_FLOW_RETURN},        // eret
		{0xff000000, 0x54000000, MP_FLOW_CONDITIONAL},   // b.cond
		{0x7c000000, 0x34000000, MP_FLOW_CONDITIONAL},   // cbz, cbnz, tbz, tbnz
		{0xff000000, 0xd4000000, MP_FLOW_TRAP},          // svc, brk, hlt
		{0xffff0000, 0x00000000, MP_FLOW_TRAP},          // udf
	};
	for (size_t i = 0; i < MP_COUNT(forms); i++)
		if ((word & forms[i].mask) == forms[i].bits)
			return forms[i].flow;
	return MP_FLOW_STRAIGHT;
}

struct mp_instruction mp_decode(struct mp_decoder *decoder, const uint8_t *bytes, size_t size)
{
	if (size < mp_decoder_alignment(decoder))
		return (struct mp_instruction){0};
	if (decoder->machine == MP_AARCH64)
		return (struct mp_instruction){AARCH64_SIZE, aarch64_flow(mp_load_u32(bytes))};
	return decode_x86(decoder, bytes, size);
}

size_t mp_forward_distance(const uint8_t *bytes, struct mp_instruction instruction)
{
	enum { SHORT_JUMP_SIZE = 2, NEAR_JUMP_SIZE = 5, NEAR_JUMP = 0xe9 };
	if (instruction.flow != MP_FLOW_DIRECT_JUMP)
		return 0;
	if (instruction.size == SHORT_JUMP_SIZE)
		return bytes[1] <= INT8_MAX ? bytes[1] : 0;
	bool is_near = instruction.size == NEAR_JUMP_SIZE && bytes[0] == NEAR_JUMP;
	return is_near && mp_load_u32(bytes + 1) <= INT32_MAX ? mp_load_u32(bytes + 1) : 0;
}

uint64_t mp_direct_target(enum mp_machine machine, const uint8_t *bytes, struct mp_instruction instruction,
						  uint64_t address)
{
	enum { X86_INDIRECT = 0xff };
	enum mp_flow flow = instruction.flow;
	if (flow != MP_FLOW_CONDITIONAL && flow != MP_FLOW_DIRECT_JUMP && flow != MP_FLOW_CALL)
		return 0;
	if (machine == MP_AARCH64) {
		uint32_t word = mp_load_u32(bytes);
		bool tests_bit = (word & 0x7e000000) == 0x36000000, is_to_register = word >> 25 == 0x6b;
		if (flow == MP_FLOW_CONDITIONAL)
			return address + AARCH64_SIZE * mp_sign_extended(word >> 5, tests_bit ? 14 : 19);
		return is_to_register ? 0 : address + AARCH64_SIZE * mp_sign_extended(word, 26);
	}
	const uint8_t *opcode = bytes + mp_count_x86_prefixes(bytes, instruction.size - 1), *end = bytes + instruction.size;
	uint64_t distance = end - opcode > 4 ? mp_sign_extended(mp_load_u32(end - 4), 32) : mp_sign_extended(end[-1], 8);
	return opcode[0] == X86_INDIRECT ? 0 : address + instruction.size + distance;
}

bool mp_is_padding(enum mp_machine machine, const uint8_t *bytes, struct mp_instruction instruction)
{
	enum { NOP = 0x90, LONG_NOP = 0x1f, BREAKPOINT = 0xcc };
	if (machine == MP_AARCH64)
		return instruction.flow == MP_FLOW_TRAP || mp_load_u32(bytes) == 0xd503201f;
	size_t prefixes = mp_count_x86_prefixes(bytes, instruction.size - 1);
	return bytes[prefixes] == NOP || bytes[prefixes] == BREAKPOINT ||
		   (bytes[prefixes] == ESCAPE && bytes[prefixes + 1] == LONG_NOP);
}

bool mp_sets_frame_pointer(enum mp_machine machine, const uint8_t *bytes, struct mp_instruction instruction)
{
	if (machine == MP_AARCH64)
		return (mp_load_u32(bytes) & 0xffc003ff) == 0x910003fd;            // add x29, sp, #N
	return instruction.size == 3 && memcmp(bytes, "\x48\x89\xe5", 3) == 0; // mov %rsp, %rbp
}

bool mp_restores_frame_pointer(enum mp_machine machine, const uint8_t *bytes, struct mp_instruction instruction)
{
	enum { POP_RBP = 0x5d, LEAVE = 0xc9 };
	if (machine == MP_AARCH64)
		return (mp_load_u32(bytes) & 0xfe407fff) == 0xa8407bfd; // ldp x29, x30, [sp...
	return instruction.size == 1 && (bytes[0] == POP_RBP || bytes[0] == LEAVE);
}

size_t mp_decoder_alignment(const struct mp_decoder *decoder)
{
	return decoder->machine == MP_AARCH64 ? AARCH64_SIZE : 1;
}

static struct mp_error *open_capstone(struct mp_decoder *decoder)
{
	cs_err status = cs_open(CS_ARCH_X86, CS_MODE_64, &decoder->capstone);
	if (status == CS_ERR_MEM)
		return mp_out_of_memory();
	if (status != CS_ERR_OK)
		return mp_fail(MP_NOWHERE, "capstone cannot decode x86-64 (%s); install a build of it that can",
					   cs_strerror(status));
	decoder->scratch = cs_malloc(decoder->capstone);
	return decoder->scratch ? NULL : mp_out_of_memory();
}

struct mp_error *mp_decoder_create(enum mp_machine machine, struct mp_decoder **decoder)
{
	if (machine == MP_OTHER_MACHINE)
		return mp_fail(MP_NOWHERE, "the code is neither x86-64 nor AArch64; use llvm-profgen for this binary");
	MP_TRY(MP_ALLOCATE(decoder, 1));
	(*decoder)->machine = machine;
	struct mp_error *error = machine == MP_X86_64 ? open_capstone(*decoder) : NULL;
	if (error) {
		mp_decoder_destroy(*decoder);
		*decoder = NULL;
	}
	return error;
}

void mp_decoder_destroy(struct mp_decoder *decoder)
{
	if (!decoder)
		return;
	if (decoder->scratch)
		cs_free(decoder->scratch, 1);
	if (decoder->capstone)
		cs_close(&decoder->capstone);
	free(decoder);
}
