// The sections of one file that symbolizing reads, and the errors that point into them.
#ifndef MP_BINARY_DWARF_SECTIONS_H
#define MP_BINARY_DWARF_SECTIONS_H

#include "binary/elf/image.h"

enum mp_dwarf_section {
	MP_DEBUG_INFO,
	MP_DEBUG_STR,
	MP_DEBUG_LINE,
	MP_DEBUG_RNGLISTS,
	MP_DEBUG_RANGES,
	MP_DEBUG_STR_OFFSETS,
	MP_DEBUG_ABBREV,
	MP_DEBUG_ADDR,
	MP_DEBUG_LINE_STR,
	MP_DEBUG_CU_INDEX,
	MP_DWARF_SECTIONS
};

struct mp_dwarf_sections {
	const char *path;
	struct mp_str bytes[MP_DWARF_SECTIONS];
	uint64_t starts[MP_DWARF_SECTIONS]; // where those bytes begin, if they are one unit's share of a package
	bool is_split;                      // the names end in .dwo
};

/** Takes the first section of each name, and inflates it in the image if it is compressed. */
MP_MUST_USE struct mp_error *mp_load_dwarf_sections(struct mp_dwarf_sections *sections, struct mp_image *image,
													bool is_split, unsigned threads);

static inline struct mp_cursor mp_section_cursor(const struct mp_dwarf_sections *sections,
												 enum mp_dwarf_section section, uint64_t offset)
{
	struct mp_cursor cursor = mp_cursor_over(sections->bytes[section].data, sections->bytes[section].size, NULL);
	mp_take_bytes(&cursor, offset);
	return cursor;
}

/** Sets `text` and returns true if a string starts there and ends within the section. */
bool mp_section_text(const struct mp_dwarf_sections *sections, enum mp_dwarf_section section, uint64_t offset,
					 struct mp_str *text);
const char *mp_section_name(const struct mp_dwarf_sections *sections, enum mp_dwarf_section section);

/** Something that a message is about. */
struct mp_dwarf_place {
	const struct mp_dwarf_sections *sections;
	enum mp_dwarf_section section;
	const char *what; // "entry"
	uint64_t offset;
};

/** "FILE: the entry at offset 0x2a of .debug_info ", the cause, and the remedy. */
MP_MAKES_ERROR MP_PRINTF(2, 3) struct mp_error *mp_dwarf_damaged(struct mp_dwarf_place place, const char *cause, ...);
/** The same for what a later compiler may have written. */
MP_MAKES_ERROR MP_PRINTF(2, 3) struct mp_error *mp_dwarf_unknown(struct mp_dwarf_place place, const char *cause, ...);

#endif
