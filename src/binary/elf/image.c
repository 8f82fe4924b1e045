#include "binary/elf/image.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// libelf's error numbers are private, so errno tells a want of memory from damage. Each public function clears it.
static struct mp_error *damaged(const struct mp_image *image, const char *part)
{
	if (errno == ENOMEM)
		return mp_out_of_memory();
	return mp_fail(MP_FILE(image->path), "cannot read %s; the binary is cut short or damaged, so copy or link it again",
				   part);
}

static bool lies_in_file(const struct mp_image *image, uint64_t offset, uint64_t size)
{
	return mp_saturating_add(offset, size) <= image->file.size;
}

static struct mp_error *not_elf(const struct mp_image *image)
{
	return mp_fail_as(MP_MISMATCH, MP_FILE(image->path),
					  "this is not an ELF file (COFF and Mach-O are not read); give the "
					  "executable or shared library itself, not compressed");
}

// A mapping that cannot be written may be larger than the machine's memory.
static struct mp_error *map_descriptor(struct mp_image *image, int fd)
{
	struct stat status;
	if (fstat(fd, &status) != 0)
		return mp_fail_errno(image->path, "open", errno);
	if (!S_ISREG(status.st_mode))
		return mp_fail(MP_FILE(image->path), "a binary must be a regular file; save it to one");
	if (status.st_size < EI_NIDENT)
		return not_elf(image);
	void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes == MAP_FAILED)
		return mp_fail_errno(image->path, "map", errno);
	image->file = (struct mp_str){bytes, (size_t)status.st_size};
	return NULL;
}

static struct mp_error *map_file(struct mp_image *image)
{
	int fd = open(image->path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (fd < 0)
		return mp_fail_errno(image->path, "open", errno);
	struct mp_error *error = map_descriptor(image, fd);
	close(fd);
	MP_TRY(error);

	elf_version(EV_CURRENT);
	image->elf = elf_memory((char *)image->file.data, image->file.size);
	if (!image->elf)
		return damaged(image, "the ELF header");
	return elf_kind(image->elf) == ELF_K_ELF ? NULL : not_elf(image);
}

static struct mp_error *read_header(struct mp_image *image, bool is_linked)
{
	GElf_Ehdr header;
	if (!gelf_getehdr(image->elf, &header))
		return damaged(image, "the ELF header");
	if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
		return mp_fail_as(MP_UNSUPPORTED, MP_FILE(image->path),
						  "only 64-bit little-endian binaries are supported, and this is not one");
	if (is_linked && header.e_type != ET_EXEC && header.e_type != ET_DYN)
		return mp_fail_as(MP_MISMATCH, MP_FILE(image->path),
						  "this ELF file is not a linked program; give the executable or shared library that ran");
	if (!lies_in_file(image, header.e_shoff, (uint64_t)header.e_shnum * sizeof(Elf64_Shdr)))
		return damaged(image, "the section headers");
	image->is_position_independent = header.e_type == ET_DYN;
	if (header.e_machine == EM_X86_64)
		image->machine = MP_X86_64;
	if (header.e_machine == EM_AARCH64)
		image->machine = MP_AARCH64;
	return NULL;
}

static struct mp_error *find_build_id(struct mp_image *image, Elf_Data *notes)
{
	if (!notes && errno == ENOMEM)
		return mp_out_of_memory();
	GElf_Nhdr note;
	size_t name, contents;
	for (size_t at = 0; notes && !image->build_id.size && (at = gelf_getnote(notes, at, &note, &name, &contents));) {
		const char *bytes = notes->d_buf;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof("GNU") && !memcmp(bytes + name, "GNU", 4))
			image->build_id = (struct mp_str){bytes + contents, note.n_descsz};
	}
	return NULL;
}

static struct mp_error *read_section(struct mp_image *image, size_t index, size_t names)
{
	GElf_Shdr header;
	Elf_Scn *handle = elf_getscn(image->elf, index);
	if (!gelf_getshdr(handle, &header))
		return damaged(image, "the section headers");
	struct mp_section section = {
		.name = elf_strptr(image->elf, names, header.sh_name),
		.address = header.sh_addr,
		.size = header.sh_size,
		.is_loaded = header.sh_flags & SHF_ALLOC,
		.is_code = header.sh_flags & SHF_EXECINSTR,
		.is_compressed = header.sh_flags & SHF_COMPRESSED,
	};
	if (!section.name)
		return damaged(image, "the names of the sections");
	if (header.sh_type != SHT_NOBITS && header.sh_type != SHT_NULL) {
		if (!lies_in_file(image, header.sh_offset, header.sh_size))
			return damaged(image, section.name);
		section.bytes = (struct mp_str){image->file.data + header.sh_offset, header.sh_size};
	}
	if (header.sh_type == SHT_NOTE)
		MP_TRY(find_build_id(image, elf_getdata(handle, NULL)));
	image->has_code |= section.is_code && section.bytes.size;
	return MP_PUSH(&image->sections, section);
}

static struct mp_error *read_sections(struct mp_image *image)
{
	size_t count, names;
	if (elf_getshdrnum(image->elf, &count) != 0 || elf_getshdrstrndx(image->elf, &names) != 0)
		return damaged(image, "the section headers");
	for (size_t i = 0; i < count; i++)
		MP_TRY(read_section(image, i, names));
	return NULL;
}

static struct mp_error *read_segments(struct mp_image *image)
{
	size_t count;
	if (elf_getphdrnum(image->elf, &count) != 0)
		return damaged(image, "the program headers");
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr header;
		if (!gelf_getphdr(image->elf, (int)i, &header))
			return damaged(image, "the program headers");
		// Some ways of stripping leave no sections at all.
		if (header.p_type == PT_NOTE && !image->sections.count)
			MP_TRY(
				find_build_id(image, elf_getdata_rawchunk(image->elf, header.p_offset, header.p_filesz, ELF_T_NHDR)));
		struct mp_segment segment = {header.p_vaddr, header.p_memsz, header.p_offset, header.p_filesz,
									 .is_code = header.p_flags & PF_X};
		if (header.p_type == PT_LOAD)
			MP_TRY(MP_PUSH(&image->segments, segment));
	}
	return NULL;
}

static struct mp_error *open_image(struct mp_image *image, const char *path, bool is_linked)
{
	*image = (struct mp_image){.path = strdup(path)};
	if (!image->path)
		return mp_out_of_memory();
	errno = 0;
	MP_TRY(map_file(image));
	MP_TRY(read_header(image, is_linked));
	MP_TRY(read_sections(image));
	return is_linked ? read_segments(image) : NULL;
}

struct mp_error *mp_image_open(struct mp_image *image, const char *path)
{
	return open_image(image, path, true);
}

struct mp_error *mp_image_open_object(struct mp_image *image, const char *path)
{
	return open_image(image, path, false);
}

void mp_image_deinit(struct mp_image *image)
{
	elf_end(image->elf);
	if (image->file.size)
		munmap((void *)image->file.data, image->file.size);
	MP_EACH(section, &image->sections)
		mp_buffer_deinit(&section->inflated);
	MP_VEC_FREE(&image->sections);
	MP_VEC_FREE(&image->segments);
	free(image->path);
	*image = (struct mp_image){0};
}

void mp_image_release(const struct mp_image *image, struct mp_str bytes)
{
	size_t offset = (uintptr_t)bytes.data - (uintptr_t)image->file.data, page = (size_t)sysconf(_SC_PAGESIZE);
	if (offset < image->file.size && bytes.size >= page)
		madvise((char *)bytes.data - offset % page, bytes.size + offset % page, MADV_DONTNEED);
}

const struct mp_section *mp_image_section(const struct mp_image *image, const char *name)
{
	MP_EACH(section, &image->sections)
		if (strcmp(section->name, name) == 0)
			return section;
	return NULL;
}

struct mp_str mp_image_section_bytes(const struct mp_image *image, const char *name)
{
	const struct mp_section *section = mp_image_section(image, name);
	return section ? section->bytes : mp_str("");
}

struct mp_str mp_image_bytes_from(const struct mp_image *image, uint64_t address, bool is_code)
{
	MP_EACH(section, &image->sections)
		if ((is_code ? section->is_code : section->is_loaded) && address - section->address < section->bytes.size)
			return mp_str_after(section->bytes, address - section->address);
	return mp_str("");
}

struct mp_cursor mp_image_section_cursor(const struct mp_image *image, const char *name)
{
	struct mp_str bytes = mp_image_section_bytes(image, name);
	struct mp_cursor cursor = mp_cursor_over(bytes.data, bytes.size, image->path);
	// The bytes of an inflated section lie outside the file.
	if (bytes.size && (uintptr_t)bytes.data - (uintptr_t)image->file.data < image->file.size)
		cursor.origin = (const uint8_t *)image->file.data;
	return cursor;
}

bool mp_image_has_dwarf(const struct mp_image *image)
{
	return mp_image_section_bytes(image, ".debug_info").size > 0;
}

static struct mp_error *read_symbols(const struct mp_image *image, Elf_Scn *table, size_t names, mp_symbol_vec *symbols)
{
	Elf_Data *entries = elf_getdata(table, NULL);
	Elf_Data *long_indexes = NULL;
	int long_index_section = image->sections.count >= SHN_LORESERVE ? elf_scnshndx(table) : 0;
	if (long_index_section > 0)
		long_indexes = elf_getdata(elf_getscn(image->elf, long_index_section), NULL);
	if (!entries)
		return damaged(image, "the symbol table");

	GElf_Sym entry;
	Elf32_Word long_index;
	const char *file = NULL;
	for (int i = 0; gelf_getsymshndx(entries, long_indexes, i, &entry, &long_index); i++) {
		unsigned type = GELF_ST_TYPE(entry.st_info), binding = GELF_ST_BIND(entry.st_info);
		if (type == STT_FILE)
			file = elf_strptr(image->elf, names, entry.st_name);
		if (type == STT_SECTION || entry.st_shndx == SHN_UNDEF ||
			(entry.st_shndx >= SHN_LORESERVE && entry.st_shndx != SHN_XINDEX))
			continue;
		struct mp_symbol symbol = {
			.name = elf_strptr(image->elf, names, entry.st_name),
			.address = entry.st_value,
			.size = entry.st_size,
			.file = binding == STB_LOCAL ? file : NULL,
			.section = entry.st_shndx == SHN_XINDEX ? long_index : entry.st_shndx,
			.is_function = type == STT_FUNC || type == STT_GNU_IFUNC,
			.is_global = binding == STB_GLOBAL,
			.is_weak = binding == STB_WEAK,
		};
		if (!symbol.name || symbol.section >= image->sections.count)
			return damaged(image, "the symbol table");
		MP_TRY(MP_PUSH(symbols, symbol));
	}
	return NULL;
}

struct mp_error *mp_image_symbols(const struct mp_image *image, enum mp_symbol_table table, mp_symbol_vec *symbols)
{
	errno = 0;
	for (Elf_Scn *handle = NULL; (handle = elf_nextscn(image->elf, handle));) {
		GElf_Shdr header;
		if (gelf_getshdr(handle, &header) && header.sh_type == (table == MP_SYMTAB ? SHT_SYMTAB : SHT_DYNSYM))
			return read_symbols(image, handle, header.sh_link, symbols);
	}
	return NULL;
}

static bool fills_a_slot(const struct mp_image *image, uint64_t type)
{
	return image->machine == MP_AARCH64 ? type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT
										: type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
}

static struct mp_error *read_imports(const struct mp_image *image, Elf_Scn *handle, Elf_Scn *table, size_t names,
									 mp_import_vec *imports)
{
	Elf_Data *relocations = elf_getdata(handle, NULL), *symbols = elf_getdata(table, NULL);
	GElf_Rela relocation;
	for (int i = 0; relocations && gelf_getrela(relocations, i, &relocation); i++) {
		GElf_Sym symbol;
		if (!fills_a_slot(image, GELF_R_TYPE(relocation.r_info)))
			continue;
		bool has_symbol = gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol);
		const char *name = has_symbol ? elf_strptr(image->elf, names, symbol.st_name) : NULL;
		if (!name)
			return damaged(image, "the symbol of a relocation");
		MP_TRY(MP_PUSH(imports, (struct mp_import){relocation.r_offset, name}));
	}
	return relocations ? NULL : damaged(image, "the relocations");
}

struct mp_error *mp_image_imports(const struct mp_image *image, mp_import_vec *imports)
{
	errno = 0;
	for (Elf_Scn *handle = NULL; (handle = elf_nextscn(image->elf, handle));) {
		GElf_Shdr header, linked;
		if (!gelf_getshdr(handle, &header) || header.sh_type != SHT_RELA)
			continue;
		Elf_Scn *table = elf_getscn(image->elf, header.sh_link);
		if (table && gelf_getshdr(table, &linked) && linked.sh_type == SHT_DYNSYM)
			MP_TRY(read_imports(image, handle, table, linked.sh_link, imports));
	}
	return NULL;
}

// Linkers put these relocations first, in the order of their slots.
uint64_t mp_image_relocated_word(const struct mp_image *image, uint64_t slot)
{
	struct mp_str bytes = mp_image_section_bytes(image, ".rela.dyn");
	struct relocation {
		uint8_t slot[8], kind[8], address[8];
	};
	struct {
		const struct relocation *items;
		size_t count;
	} all = {(const struct relocation *)bytes.data, bytes.size / sizeof(struct relocation)};
	uint64_t relative = image->machine == MP_AARCH64 ? R_AARCH64_RELATIVE : R_X86_64_RELATIVE;
	size_t at = MP_COUNT_LEADING(one, &all, mp_load_u64(one->kind) == relative && mp_load_u64(one->slot) < slot);
	bool is_found =
		at < all.count && mp_load_u64(all.items[at].kind) == relative && mp_load_u64(all.items[at].slot) == slot;
	return is_found ? mp_load_u64(all.items[at].address) : 0;
}
