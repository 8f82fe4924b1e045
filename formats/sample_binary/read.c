// Reads both binary formats of sample profiles: the header, and the sections that decode.c takes apart.
#include "formats/sample_binary/sample_binary.h"

#include "formats/sample_binary/checks.h"
#include "formats/sample_binary/layout.h"

#include <inttypes.h>

struct section {
	uint64_t type, flags;
	struct mp_cursor bytes;
};

static uint64_t magic_of(struct mp_str start)
{
	struct mp_cursor cursor = mp_cursor_over(start.data, start.size, NULL);
	return mp_take_uleb128(&cursor);
}

bool mp_extbinary_recognise(struct mp_str start)
{
	return magic_of(start) == MP_EXTBINARY_MAGIC;
}

bool mp_sample_binary_recognise(struct mp_str start)
{
	return magic_of(start) == MP_SAMPLE_BINARY_MAGIC;
}

// 0 for a section of an unknown type.
static uint64_t known_flags(uint64_t type)
{
	const uint64_t common = MP_SECTION_IS_COMPRESSED | MP_SECTION_HAS_NO_INLINEES;
	switch (type) {
	case MP_SUMMARY_SECTION:
		return common | MP_SUMMARY_IS_PARTIAL | MP_SUMMARY_HAS_CONTEXTS | MP_SUMMARY_IS_FLOW_SENSITIVE |
			   MP_SUMMARY_IS_PREINLINED | MP_SUMMARY_HAS_VTABLES;
	case MP_NAME_SECTION:
		return common | MP_NAMES_ARE_GUIDS | MP_NAMES_HAVE_FIXED_SIZE | MP_NAMES_HAVE_UNIQUE_SUFFIX;
	case MP_OFFSET_SECTION:
		return common | MP_OFFSETS_ARE_BY_CONTEXT;
	case MP_METADATA_SECTION:
		return common | MP_METADATA_HAS_CHECKSUMS | MP_METADATA_HAS_ATTRIBUTES;
	case MP_SYMBOL_SECTION:
	case MP_CONTEXT_SECTION:
	case MP_PROFILE_SECTION:
		return common;
	default:
		return 0;
	}
}

// They count even in an empty section.
static void apply_flags(struct mp_sample_decoder *decoder, const struct section *section)
{
	struct mp_samples *samples = &decoder->profile->samples;
	if (section->type == MP_SUMMARY_SECTION) {
		samples->is_partial |= (section->flags & MP_SUMMARY_IS_PARTIAL) != 0;
		samples->has_contexts |= (section->flags & MP_SUMMARY_HAS_CONTEXTS) != 0;
		samples->is_flow_sensitive |= (section->flags & MP_SUMMARY_IS_FLOW_SENSITIVE) != 0;
		samples->is_preinlined |= (section->flags & MP_SUMMARY_IS_PREINLINED) != 0;
		decoder->has_vtables |= (section->flags & MP_SUMMARY_HAS_VTABLES) != 0;
	} else if (section->type == MP_NAME_SECTION) {
		samples->has_unique_names |= (section->flags & MP_NAMES_HAVE_UNIQUE_SUFFIX) != 0;
	} else if (section->type == MP_METADATA_SECTION) {
		decoder->has_attributes |= (section->flags & MP_METADATA_HAS_ATTRIBUTES) != 0;
		samples->has_probes |= (section->flags & MP_METADATA_HAS_CHECKSUMS) != 0;
	}
}

static struct mp_error *decode_section(struct mp_sample_decoder *decoder, const struct section *section,
									   struct mp_cursor *cursor)
{
	switch (section->type) {
	case MP_SUMMARY_SECTION:
		return mp_decode_summary(decoder, cursor);
	case MP_NAME_SECTION:
		return mp_decode_names(decoder, cursor, section->flags);
	case MP_CONTEXT_SECTION:
		return mp_decode_contexts(decoder, cursor);
	case MP_OFFSET_SECTION:
		return mp_decode_offsets(decoder, cursor);
	case MP_PROFILE_SECTION:
		return mp_decode_nodes(decoder, cursor);
	case MP_SYMBOL_SECTION:
		return mp_decode_symbols(decoder, cursor);
	default:
		return mp_decode_metadata(decoder, cursor, section->flags);
	}
}

static struct mp_error *decode_whole_section(struct mp_sample_decoder *decoder, const struct section *section,
											 struct mp_cursor cursor)
{
	MP_TRY(decode_section(decoder, section, &cursor));
	if (mp_cursor_left(&cursor))
		return mp_fail(mp_cursor_place(&cursor), "%zu bytes are left at the end of a section; " MP_SAMPLE_REMEDY,
					   mp_cursor_left(&cursor));
	return NULL;
}

static struct mp_error *decode_compressed_section(struct mp_sample_decoder *decoder, const struct section *section)
{
	struct mp_cursor cursor = section->bytes;
	struct mp_place place = mp_cursor_place(&cursor);
	uint64_t plain_size = mp_take_uleb128(&cursor);
	struct mp_str packed = mp_take_str(&cursor, mp_take_uleb128(&cursor));
	MP_TRY(mp_cursor_error(&cursor));

	MP_AUTO(mp_buffer) plain = {0};
	MP_TRY(mp_error_locate(mp_check_expansion(plain_size, packed.size), place));
	MP_TRY(mp_error_locate(mp_inflate(&plain, MP_ZLIB, packed, plain_size), place));
	struct mp_error *error = decode_whole_section(decoder, section, mp_cursor_over(plain.data, plain.size, place.path));
	if (!error || mp_error_is_out_of_memory(error))
		return error;
	struct mp_error *located = mp_fail_as(error->kind, place, "at byte %" PRIu64 " of this compressed section, %s",
										  error->place.at, error->cause);
	mp_error_destroy(error);
	return located;
}

static struct mp_error *read_section(struct mp_sample_decoder *decoder, const struct section *section,
									 struct mp_log *log)
{
	struct mp_place place = mp_cursor_place(&section->bytes);
	uint64_t known = known_flags(section->type);
	if (known && (section->flags & ~known))
		return mp_fail_as(MP_UNSUPPORTED, place,
						  "the section of type %" PRIu64 " has the unknown flag %d, which may change what its bytes "
						  "mean; upgrade mpconv, or write the profile as text with the llvm-profdata of its release",
						  section->type, __builtin_ctzll(section->flags & ~known));
	apply_flags(decoder, section);
	if (!mp_cursor_left(&section->bytes))
		return NULL;
	if (!known) {
		decoder->profile->samples.has_unknown_section = true;
		return mp_warn(log, MP_RULE_SAMPLE_UNKNOWN_SECTION, place,
					   "a section of the unknown type %" PRIu64 " is not read; a newer mpconv may know it",
					   section->type);
	}
	if (section->flags & MP_SECTION_IS_COMPRESSED)
		MP_TRY(decode_compressed_section(decoder, section));
	else
		MP_TRY(decode_whole_section(decoder, section, section->bytes));
	return section->type == MP_PROFILE_SECTION ? mp_check_node_offsets(decoder, place, log) : NULL;
}

static struct mp_error *read_sections(struct mp_sample_decoder *decoder, struct mp_cursor *table, struct mp_log *log)
{
	struct mp_cursor file = *table;
	size_t unclaimed = mp_cursor_left(table), end = 0;
	for (size_t left = mp_take_count(table, MP_SECTION_HEADER_BYTES, "sections"); left; left--) {
		struct mp_place place = mp_cursor_place(table);
		struct section section;
		section.type = mp_take_u64(table);
		section.flags = mp_take_u64(table);
		mp_cursor_seek(&file, mp_take_u64(table), "a section");
		section.bytes = mp_take_part(&file, mp_take_u64(table));
		MP_TRY(mp_cursor_error(&file));
		end = MP_MAX(end, mp_cursor_offset(&file));
		// Otherwise a small file could have the same bytes read any number of times.
		if (__builtin_sub_overflow(unclaimed, mp_cursor_left(&section.bytes), &unclaimed))
			return mp_fail(place, "sections overlap; " MP_SAMPLE_REMEDY);
		MP_TRY(read_section(decoder, &section, log));
	}
	MP_TRY(mp_cursor_error(table));
	mp_cursor_seek(&file, MP_MAX(end, mp_cursor_offset(table)), "the end");
	MP_TRY(mp_cursor_check_end(&file, log));
	// The offsets that are left may be those of a section that was not read.
	return decoder->profile->samples.has_unknown_section ? NULL
														 : mp_check_node_offsets(decoder, MP_FILE(table->path), log);
}

static struct mp_error *read_old_format(struct mp_sample_decoder *decoder, struct mp_cursor *cursor)
{
	MP_TRY(mp_decode_summary(decoder, cursor));
	MP_TRY(mp_decode_names(decoder, cursor, 0));
	return mp_decode_nodes(decoder, cursor);
}

struct mp_error *mp_sample_binary_read(struct mp_profile *profile, struct mp_input *input, struct mp_log *log)
{
	MP_AUTO(mp_sample_decoder) decoder = {.profile = profile};
	profile->kind = MP_SAMPLE_PROFILE;
	MP_TRY(mp_input_fill_all(input));
	struct mp_cursor cursor = mp_cursor_over(input->window.data, input->window.size, input->path);
	uint64_t magic = mp_take_uleb128(&cursor);
	struct mp_place place = mp_cursor_place(&cursor);
	uint64_t version = mp_take_uleb128(&cursor);
	MP_TRY(mp_cursor_error(&cursor));
	if (version < MP_SAMPLE_VERSION || version > MP_NEWEST_SAMPLE_VERSION)
		return mp_fail_as(MP_UNSUPPORTED, place,
						  "this sample profile has version %" PRIu64 ", and mpconv reads %d and %d; write it as text "
						  "with the llvm-profdata of its release",
						  version, MP_SAMPLE_VERSION, MP_NEWEST_SAMPLE_VERSION);
	profile->origin.version = (uint32_t)version;
	MP_TRY(magic == MP_EXTBINARY_MAGIC ? read_sections(&decoder, &cursor, log) : read_old_format(&decoder, &cursor));
	return mp_check_sample_summary(&decoder, MP_FILE(input->path), log);
}
