// The program's functions, and its code as blocks.
#include "walk.h"

#include <capstone/capstone.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { BLOCK_SLOTS = 1 << 22, SMALLEST_ROOT = 256 };
#define SLIDE 0x555555554000

struct function {
	uint64_t start, end;
};

Elf64_Phdr text;
struct mapping program, *mappings;
uint32_t *roots, dispatchers[DISPATCHERS];
size_t root_count;

static const uint8_t *file;
static struct function *functions;
static size_t function_count, block_count;
static struct block *blocks;
static csh capstone;
static cs_insn *instruction;

static int by_start(const void *left, const void *right)
{
	const struct function *a = left, *b = right;
	return a->start != b->start ? (a->start > b->start) - (a->start < b->start) : (a->end > b->end) - (a->end < b->end);
}

static void read_functions(const Elf64_Shdr *table, const char *names)
{
	const Elf64_Sym *symbols = (const void *)(file + table->sh_offset);
	size_t count = table->sh_size / sizeof *symbols;
	functions = allocate(count, sizeof *functions);
	roots = allocate(count, sizeof *roots);
	for (const Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++) {
		if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_value - text.p_vaddr >= text.p_filesz ||
			!symbol->st_size)
			continue;
		const char *name = names + symbol->st_name;
		functions[function_count++] = (struct function){symbol->st_value, symbol->st_value + symbol->st_size};
		if (symbol->st_size >= SMALLEST_ROOT && !strstr(name, ".cold") && !strstr(name, "_GLOBAL__") &&
			!strstr(name, "static_initialization"))
			roots[root_count++] = (uint32_t)symbol->st_value;
	}
	qsort(functions, function_count, sizeof *functions, by_start);
}

static const struct function *function_at(uint64_t address)
{
	size_t low = 0, high = function_count;
	while (low < high)
		if (functions[(low + high) / 2].start <= address)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	return low && address < functions[low - 1].end ? &functions[low - 1] : NULL;
}

static enum ending ending_of(const cs_insn *decoded, uint32_t *target)
{
	bool is_direct = !strncmp(decoded->op_str, "0x", 2);
	*target = is_direct ? (uint32_t)strtoull(decoded->op_str, NULL, 16) : 0;
	bool leaves = is_direct ? !function_at(*target) : strstr(decoded->op_str, "rip") != NULL;
	switch (decoded->id) {
	case X86_INS_CALL:
		return leaves ? LIBRARY_CALL : is_direct ? CALL : INDIRECT_CALL;
	case X86_INS_JMP:
		return leaves ? DEAD_END : is_direct ? JUMP : INDIRECT_JUMP;
	case X86_INS_RET:
		return RETURN;
	case X86_INS_UD2:
	case X86_INS_HLT:
	case X86_INS_INT3:
		return DEAD_END;
	default:
		return decoded->mnemonic[0] == 'j' ? CONDITIONAL : UNDECODED;
	}
}

const struct block *block_at(uint32_t start)
{
	struct block *block;
	for (uint64_t slot = mix(start, 0); (block = &blocks[slot % BLOCK_SLOTS])->ending; slot++)
		if (block->start == start)
			return block;
	if (++block_count > (size_t)BLOCK_SLOTS / 10 * 9)
		fail("blocks", "too many");
	const struct function *function = function_at(start);
	const uint8_t *code = file + text.p_offset + (start - text.p_vaddr);
	size_t left = function ? function->end - start : 0;
	uint64_t address = start;
	block->start = start;
	while (!block->ending) {
		block->last = (uint32_t)address;
		bool is_decoded = cs_disasm_iter(capstone, &code, &left, &address, instruction);
		block->ending = is_decoded ? ending_of(instruction, &block->target) : DEAD_END;
	}
	block->next = (uint32_t)address;
	block->ends_function = !left;
	block->target_is_local = function && block->target >= function->start && block->target < function->end;
	return block;
}

static void find_dispatchers(void)
{
	for (size_t found = 0, tries = 0; found < DISPATCHERS; tries++) {
		const struct block *block = block_at(roots[mix(tries, 1) % root_count]);
		while (block->ending != DEAD_END && block->ending != INDIRECT_CALL && !block->ends_function)
			block = block_at(block->next);
		if (block->ending == INDIRECT_CALL && !block->ends_function)
			dispatchers[found++] = block->next;
	}
}

void open_program(const char *path)
{
	struct stat status;
	int fd = open(path, O_RDONLY);
	if (fd < 0 || fstat(fd, &status) ||
		(file = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)) == MAP_FAILED)
		fail(path, strerror(errno));
	const Elf64_Ehdr *header = (const void *)file;
	const Elf64_Phdr *segments = (const void *)(file + header->e_phoff);
	const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);
	for (int i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD && segments[i].p_flags & PF_X)
			text = segments[i];
	uint64_t before = text.p_vaddr % 4096;
	program = (struct mapping){(char *)path, text.p_vaddr - before, (before + text.p_memsz + 4095) / 4096 * 4096,
							   text.p_offset - before, header->e_type == ET_DYN ? SLIDE : 0};
	for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
		const Elf64_Nhdr *note = (const void *)(file + section->sh_offset);
		if (section->sh_type == SHT_SYMTAB)
			read_functions(section, (const char *)file + sections[section->sh_link].sh_offset);
		if (section->sh_type == SHT_NOTE && note->n_type == NT_GNU_BUILD_ID && note->n_descsz <= BUILD_ID_BYTES)
			memcpy(program.build_id, (const char *)(note + 1) + 4, program.build_id_size = note->n_descsz);
	}
	if (!root_count || !program.build_id_size)
		fail(path, "needs a symbol table and a build id");
	mappings = &program;
	blocks = allocate(BLOCK_SLOTS, sizeof *blocks);
	if (cs_open(CS_ARCH_X86, CS_MODE_64, &capstone) || !(instruction = cs_malloc(capstone)))
		fail("capstone", "cannot decode x86-64");
	find_dispatchers();
}
