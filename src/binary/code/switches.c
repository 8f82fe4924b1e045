#include "binary/code/switches.h"

#include "base/bytes.h"

/** A case is at `base` plus an entry times 2 to the `shift`. `most_entries` does not bound whole addresses. */
struct jump_table {
	uint64_t address, base, most_entries;
	unsigned width, shift;
	bool is_signed;
};

// It reads the code in the order of its addresses, which mostly meets a table's address before its use.
struct search {
	const struct mp_code *code;
	uint64_t start, end; // of the symbol
	uint64_t entries_left;
	mp_case_vec *cases;
	uint64_t addresses[32];  // by register: the last that was put in it
	struct jump_table table; // its width is 0 until an entry is loaded
};

static struct mp_error *read_table(struct search *search, uint64_t jump)
{
	struct jump_table table = search->table;
	struct mp_str bytes = mp_image_bytes_from(search->code->image, table.address, false);
	bool has_addresses = table.width == 8;
	uint64_t count = MP_MIN(bytes.size / table.width, has_addresses ? UINT64_MAX : table.most_entries);
	for (uint64_t i = 0; i < count && search->entries_left; i++, search->entries_left--) {
		uint64_t entry = mp_load(bytes.data + i * table.width, table.width);
		if (has_addresses && !entry)
			entry = mp_image_relocated_word(search->code->image, table.address + i * table.width);
		uint64_t target =
			table.base + ((table.is_signed ? mp_sign_extended(entry, 8 * table.width) : entry) << table.shift);
		if (!mp_code_at(search->code, target).size)
			break;
		// GCC moves cold cases to a symbol of their own.
		if (search->start <= target && target < search->end)
			MP_TRY(MP_PUSH(search->cases, (struct mp_case){jump, target}));
	}
	return NULL;
}

// lea TABLE(%rip), BASE; movslq (BASE, INDEX, 4), TO; add BASE, TO; jmp *TO. Or the entries are whole addresses.
static void follow_x86(struct search *search, const struct mp_code_reader *reader)
{
	enum { ADDRESS = 0x8d, LOAD_SIGNED = 0x63, LOAD = 0x8b, INDIRECT = 0xff, AT_RIP = 0x05, WITH_INDEX = 0x04 };
	const uint8_t *end = reader->bytes + reader->instruction.size;
	const uint8_t *opcode = reader->bytes + mp_count_x86_prefixes(reader->bytes, reader->instruction.size - 1);
	if (end - opcode < 3)
		return;
	unsigned rex = opcode > reader->bytes && (opcode[-1] & 0xf0) == 0x40 ? opcode[-1] : 0;
	uint64_t offset = end - opcode >= 6 ? mp_sign_extended(mp_load_u32(end - 4), 32) : 0;
	if (opcode[0] == ADDRESS && (opcode[1] & 0xc7) == AT_RIP)
		search->addresses[(rex & 4) << 1 | (opcode[1] >> 3 & 7)] = reader->next + offset;
	if (opcode[1] >= 0xc0 || (opcode[1] & 7) != WITH_INDEX)
		return;
	bool lacks_base = opcode[1] < 0x40 && (opcode[2] & 7) == 5;
	uint64_t address = lacks_base ? offset : search->addresses[(rex & 1) << 3 | (opcode[2] & 7)];
	unsigned width = 1U << (opcode[2] >> 6);
	if (opcode[0] == LOAD_SIGNED && width == 4)
		search->table = (struct jump_table){address, address, UINT64_MAX, width, .is_signed = true};
	else if ((opcode[0] == LOAD || opcode[0] == INDIRECT) && width == 8)
		search->table = (struct jump_table){address, .width = width};
}

// cmp INDEX, #LAST; adr BASE; ldrb or ldrh ENTRY, [TABLE, INDEX]; add TO, BASE, ENTRY times 4; br TO.
// Or the entries are whole addresses, as for a computed goto.
static void follow_aarch64(struct search *search, const struct mp_code_reader *reader)
{
	struct jump_table *table = &search->table;
	uint32_t word = mp_load_u32(reader->bytes), immediate = word >> 10 & 0xfff;
	uint64_t *result = &search->addresses[word & 31], operand = search->addresses[word >> 5 & 31];
	uint64_t distance = mp_sign_extended((word >> 5) << 2 | (word >> 29 & 3), 21);
	if ((word & 0x9f000000) == 0x90000000) { // adrp
		*result = (reader->address & ~(uint64_t)0xfff) + (distance << 12);
	} else if ((word & 0x9f000000) == 0x10000000) { // adr
		*result = reader->address + distance;
	} else if ((word & 0xffc00000) == 0x91000000) { // add of a number
		*result = operand + immediate;
	} else if ((word & 0x7fc0001f) == 0x7100001f) { // cmp
		table->most_entries = immediate + 1;
	} else if ((word & 0xbfe00c00) == 0x38600800) { // ldrb, ldrh
		table->address = operand;
		table->width = 1 + (word >> 30);
	} else if ((word & 0xffe01c00) == 0xf8601800 && !table->shift) { // ldr, by an index times 8
		*table = (struct jump_table){operand, 0, table->most_entries, 8};
	} else if ((word & 0xffe0fc00) == 0x8b000800 || (word & 0xffe0dc00) == 0x8b208800) { // clang's add, and GCC's
		*table = (struct jump_table){table->address, operand, table->most_entries, table->width, 2, word >> 21 & 1};
	}
}

struct mp_error *mp_list_cases(const struct mp_code *code, size_t symbol, mp_case_vec *cases)
{
	// So that time follows the size of the code, whatever its tables hold.
	enum { LEAST_ENTRIES = 4096, ENTRIES_PER_BYTE = 4 };
	struct mp_code_reader reader = mp_read_symbol(code, symbol);
	struct search search = {code, reader.next, reader.end,
							LEAST_ENTRIES + ENTRIES_PER_BYTE * (reader.end - reader.next), cases};
	while (mp_read_instruction(&reader)) {
		(code->image->machine == MP_AARCH64 ? follow_aarch64 : follow_x86)(&search, &reader);
		if (reader.instruction.flow == MP_FLOW_INDIRECT_JUMP && search.table.width)
			MP_TRY(read_table(&search, reader.address));
		if (reader.instruction.flow >= MP_FLOW_INDIRECT_JUMP)
			search.table.width = search.table.shift = 0;
	}
	return NULL;
}
