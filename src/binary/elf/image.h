// An ELF executable, shared library or debug file, mapped into memory. Whatever it hands out lives as long as it does.
#ifndef MP_BINARY_ELF_IMAGE_H
#define MP_BINARY_ELF_IMAGE_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/vec.h"

enum mp_machine { MP_OTHER_MACHINE, MP_X86_64, MP_AARCH64 };

struct mp_section {
	const char *name;
	uint64_t address, size;
	struct mp_str bytes; // empty if the file does not hold them, as for .bss or the code of a debug file
	bool is_loaded, is_code;
	bool is_compressed;        // until compressed.h is asked for it
	struct mp_buffer inflated; // then holds the bytes
};

/** A PT_LOAD entry. */
struct mp_segment {
	uint64_t address, memory_size;
	uint64_t offset, file_size;
	bool is_code;
};

typedef MP_VEC(struct mp_segment) mp_segment_vec;

struct mp_symbol {
	const char *name;
	uint64_t address, size;
	const char *file; // the source of a local symbol; or NULL
	uint32_t section; // an index into the image's sections
	bool is_function; // or the resolver of an indirect one
	bool is_global, is_weak;
};

typedef MP_VEC(struct mp_symbol) mp_symbol_vec;

struct mp_image {
	char *path;
	enum mp_machine machine;
	bool is_position_independent;
	bool has_code;                      // false for a separate debug file
	struct mp_str build_id;             // bytes, not hex; empty if there is none
	struct mp_str file;                 // all of it
	MP_VEC(struct mp_section) sections; // by their ELF index
	mp_segment_vec segments;            // in the order of the header

	struct Elf *elf;
};

/** Takes 64-bit little-endian files that are linked. Release the image after a failure too. */
MP_MUST_USE struct mp_error *mp_image_open(struct mp_image *image, const char *path);
/** Takes those that are not linked too, and reads no segments. */
MP_MUST_USE struct mp_error *mp_image_open_object(struct mp_image *image, const char *path);
void mp_image_deinit(struct mp_image *image);
/** Lets the pages with these bytes go from memory, if they are the file's. They come back when they are read. */
void mp_image_release(const struct mp_image *image, struct mp_str bytes);

/** The first section of that name, or NULL. */
const struct mp_section *mp_image_section(const struct mp_image *image, const char *name);
/** Its bytes; empty if there is no such section. */
struct mp_str mp_image_section_bytes(const struct mp_image *image, const char *name);
/** From `address` to the end of the loaded section, or the section of code, that has it; empty if none does. */
struct mp_str mp_image_bytes_from(const struct mp_image *image, uint64_t address, bool is_code);
/** A cursor over a section's bytes, whose errors give offsets in the file or, once it is inflated, in the section. */
struct mp_cursor mp_image_section_cursor(const struct mp_image *image, const char *name);
bool mp_image_has_dwarf(const struct mp_image *image);

enum mp_symbol_table { MP_SYMTAB, MP_DYNSYM };

/** Appends, in the table's order, the symbols that are defined in a section, but not those that stand for one. */
MP_MUST_USE struct mp_error *mp_image_symbols(const struct mp_image *image, enum mp_symbol_table table,
											  mp_symbol_vec *symbols);

/** A word that the dynamic linker fills with the address of a symbol. */
struct mp_import {
	uint64_t slot;
	const char *name;
};

typedef MP_VEC(struct mp_import) mp_import_vec;

/** Appends the slots of the global offset table. */
MP_MUST_USE struct mp_error *mp_image_imports(const struct mp_image *image, mp_import_vec *imports);

/** The address that the dynamic linker moves by the load bias and puts in the word at `slot`, or 0. lld, unlike other
 * linkers, leaves such a word empty in the file. */
uint64_t mp_image_relocated_word(const struct mp_image *image, uint64_t slot);

#endif
