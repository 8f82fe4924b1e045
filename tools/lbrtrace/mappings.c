/* Finds the file behind a code address. The emulated program shares the emulator's address
 * space, so /proc/self/maps names the file; its program headers give the segment. */
#include "lbrtrace.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PAGE 0x1000ULL

struct mapping *mappings;

struct region {
	uint64_t start, end, offset;
	char path[4096];
};

/* The first file-backed region that has this path or, given no path, holds this address. */
static bool find_region(const char *path, uint64_t address, struct region *region)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	if (!maps)
		fail("/proc/self/maps", "cannot be read");
	char line[sizeof region->path + 256];
	bool found = false;
	while (!found && fgets(line, sizeof line, maps)) {
		/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
		char *at, *name = strchr(line, '/');
		if (!name)
			continue;
		region->start = strtoull(line, &at, 16);
		region->end = strtoull(at + 1, &at, 16);
		region->offset = strtoull(at + strlen(" r-xp "), NULL, 16);
		snprintf(region->path, sizeof region->path, "%.*s", (int)strcspn(name, "\n"), name);
		found = path ? !strcmp(path, region->path) : region->start <= address && address < region->end;
	}
	fclose(maps);
	return found;
}

static void read_build_id(int fd, const Elf64_Phdr *notes, struct mapping *map)
{
	Elf64_Nhdr note;
	for (uint64_t at = notes->p_offset; at < notes->p_offset + notes->p_filesz;) {
		if (pread(fd, &note, sizeof note, (off_t)at) != sizeof note)
			return;
		at += sizeof note + (note.n_namesz + 3ULL) / 4 * 4;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz <= BUILD_ID_BYTES &&
			pread(fd, map->build_id, note.n_descsz, (off_t)at) > 0)
			map->build_id_size = (uint8_t)note.n_descsz;
		at += (note.n_descsz + 3ULL) / 4 * 4;
	}
}

/* The emulator loads low; move each file to where the kernel would have put it. */
static uint64_t slide_for(const Elf64_Ehdr *header, bool is_program)
{
	uint64_t emulator_base = options.aarch64 ? 0x5500000000 : 0x4000000000;
	uint64_t program_base = options.aarch64 ? 0xaaaaaaaa0000 : 0x555555554000;
	uint64_t library_base = options.aarch64 ? 0xffff80000000 : 0x7f3a00000000;
	uint64_t shuffle = options.seed * 40503 % 0x4000 * 0x10000;
	if (header->e_type != ET_DYN)
		return 0;
	return (is_program ? program_base : library_base) + shuffle - emulator_base;
}

static void describe(struct mapping *map, uint64_t address, uint64_t file_offset)
{
	Elf64_Ehdr header;
	int fd = open(map->path, O_RDONLY);
	if (fd < 0 || read(fd, &header, sizeof header) != sizeof header)
		fail(map->path, "cannot be read");
	for (unsigned i = 0; i < header.e_phnum; i++) {
		Elf64_Phdr part;
		if (pread(fd, &part, sizeof part, (off_t)(header.e_phoff + i * sizeof part)) != sizeof part)
			fail(map->path, "has truncated program headers");
		if (part.p_type == PT_NOTE)
			read_build_id(fd, &part, map);
		if (part.p_type == PT_LOAD && part.p_flags & PF_X && file_offset - part.p_offset < part.p_filesz) {
			map->offset = part.p_offset / PAGE * PAGE;
			map->start = address - (file_offset - map->offset);
			map->size = (part.p_offset + part.p_filesz + PAGE - 1) / PAGE * PAGE - map->offset;
		}
	}
	close(fd);
	if (map->size == 0)
		fail(map->path, "runs code outside its executable segments");
	map->slide = slide_for(&header, !strcmp(map->path, options.program));
}

const struct mapping *mapping_of(uint64_t address)
{
	for (const struct mapping *map = mappings; map; map = map->next)
		if (address - map->start < map->size)
			return map;

	struct region region;
	if (!find_region(NULL, address, &region))
		return NULL;
	struct mapping *map = calloc(1, sizeof *map);
	if (!map || !(map->path = strdup(region.path)))
		fail("mapping table", "out of memory");
	describe(map, address, region.offset + address - region.start);
	map->next = mappings;
	mappings = map;
	if (options.text_path)
		text_mapping(map);
	if (options.data_path)
		data_mapping(map);
	return map;
}

void announce_program(void)
{
	struct region region;
	if (!find_region(options.program, 0, &region))
		fail(options.program, "is not mapped");
	// NOLINTNEXTLINE(performance-no-int-to-ptr): the program lies in our own address space
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)region.start;
	mapping_of(header->e_entry + (header->e_type == ET_DYN ? region.start : 0));
}
