#include "binary/dwarf/sections.h"

#include "binary/elf/compressed.h"

#include <inttypes.h>

#define BOTH(name) {name, name ".dwo"}

// The largest come first, so that threads which inflate them end together.
static const char *const names[MP_DWARF_SECTIONS][2] = {
	[MP_DEBUG_INFO] = BOTH(".debug_info"),         [MP_DEBUG_STR] = BOTH(".debug_str"),
	[MP_DEBUG_LINE] = BOTH(".debug_line"),         [MP_DEBUG_RNGLISTS] = BOTH(".debug_rnglists"),
	[MP_DEBUG_RANGES] = BOTH(".debug_ranges"),     [MP_DEBUG_STR_OFFSETS] = BOTH(".debug_str_offsets"),
	[MP_DEBUG_ABBREV] = BOTH(".debug_abbrev"),     [MP_DEBUG_ADDR] = BOTH(".debug_addr"),
	[MP_DEBUG_LINE_STR] = BOTH(".debug_line_str"), [MP_DEBUG_CU_INDEX] = {".debug_cu_index", ".debug_cu_index"},
};

const char *mp_section_name(const struct mp_dwarf_sections *sections, enum mp_dwarf_section section)
{
	return names[section][sections->is_split];
}

struct mp_error *mp_load_dwarf_sections(struct mp_dwarf_sections *sections, struct mp_image *image, bool is_split,
										unsigned threads)
{
	const char *wanted[MP_DWARF_SECTIONS];
	*sections = (struct mp_dwarf_sections){image->path, .is_split = is_split};
	for (unsigned i = 0; i < MP_DWARF_SECTIONS; i++)
		wanted[i] = mp_section_name(sections, i);
	MP_TRY(mp_inflate_sections(image, wanted, MP_DWARF_SECTIONS, threads));
	for (unsigned i = 0; i < MP_DWARF_SECTIONS; i++)
		sections->bytes[i] = mp_image_section_bytes(image, wanted[i]);
	return NULL;
}

bool mp_section_text(const struct mp_dwarf_sections *sections, enum mp_dwarf_section section, uint64_t offset,
					 struct mp_str *text)
{
	struct mp_str bytes = sections->bytes[section];
	if (offset >= bytes.size)
		return false;
	*text = (struct mp_str){bytes.data + offset, strnlen(bytes.data + offset, bytes.size - offset)};
	return text->size < bytes.size - offset;
}

MP_PRINTF(4, 0)
static struct mp_error *fail(struct mp_dwarf_place place, enum mp_error_kind kind, const char *remedy,
							 const char *format, va_list arguments)
{
	struct mp_error *cause = mp_vfail(MP_NOWHERE, format, arguments);
	if (mp_error_is_out_of_memory(cause))
		return cause;
	const struct mp_dwarf_sections *sections = place.sections;
	struct mp_error *error = mp_fail_as(kind, MP_FILE(sections->path), "the %s at offset 0x%" PRIx64 " of %s %s; %s",
										place.what, sections->starts[place.section] + place.offset,
										mp_section_name(sections, place.section), cause->cause, remedy);
	mp_error_destroy(cause);
	return error;
}

struct mp_error *mp_dwarf_damaged(struct mp_dwarf_place place, const char *cause, ...)
{
	va_list arguments;
	va_start(arguments, cause);
	struct mp_error *error =
		fail(place, MP_BAD_INPUT, "the debug information is damaged, so copy or link it again", cause, arguments);
	va_end(arguments);
	return error;
}

struct mp_error *mp_dwarf_unknown(struct mp_dwarf_place place, const char *cause, ...)
{
	va_list arguments;
	va_start(arguments, cause);
	struct mp_error *error =
		fail(place, MP_UNSUPPORTED, "copy or link it again or, if it is sound, build with plain -gdwarf-5", cause,
			 arguments);
	va_end(arguments);
	return error;
}
