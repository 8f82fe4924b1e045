// Writes both binary formats of sample profiles: the header, and the sections that encode.c makes.
#include "formats/sample_binary/sample_binary.h"

#include "formats/sample_binary/encode.h"
#include "formats/sample_binary/layout.h"

#include <inttypes.h>

enum { COMPRESSION_LEVEL = 9 };

struct section {
	enum mp_sample_section type;
	size_t table_row;
	mp_encode_part *encode;
	enum mp_root_choice choice;
};

// In the order of the file. The table lists them in the order for reading, which has the offsets before the nodes.
static const struct section usual_layout[] = {
	{MP_SUMMARY_SECTION, 0, mp_encode_summary},   {MP_NAME_SECTION, 1, mp_encode_names},
	{MP_CONTEXT_SECTION, 2, mp_encode_contexts},  {MP_PROFILE_SECTION, 4, mp_encode_nodes},
	{MP_SYMBOL_SECTION, 5, mp_encode_symbols},    {MP_OFFSET_SECTION, 3, mp_encode_offsets},
	{MP_METADATA_SECTION, 6, mp_encode_metadata},
};

static const struct section split_layout[] = {
	{MP_SUMMARY_SECTION, 0, mp_encode_summary},
	{MP_NAME_SECTION, 1, mp_encode_names},
	{MP_PROFILE_SECTION, 3, mp_encode_nodes, MP_ROOTS_WITH_INLINEES},
	{MP_OFFSET_SECTION, 2, mp_encode_offsets, MP_ROOTS_WITH_INLINEES},
	{MP_PROFILE_SECTION, 5, mp_encode_nodes, MP_ROOTS_WITHOUT_INLINEES},
	{MP_OFFSET_SECTION, 4, mp_encode_offsets, MP_ROOTS_WITHOUT_INLINEES},
	{MP_SYMBOL_SECTION, 6, mp_encode_symbols},
	{MP_METADATA_SECTION, 7, mp_encode_metadata},
};

static uint64_t flag_if(bool condition, uint64_t flag)
{
	return condition ? flag : 0;
}

static uint64_t flags_of(const struct mp_sample_encoder *encoder, enum mp_sample_section type)
{
	const struct mp_samples *samples = &encoder->profile->samples;
	switch (type) {
	case MP_SUMMARY_SECTION:
		return flag_if(samples->is_partial, MP_SUMMARY_IS_PARTIAL) |
			   flag_if(samples->has_contexts, MP_SUMMARY_HAS_CONTEXTS) |
			   flag_if(samples->is_flow_sensitive, MP_SUMMARY_IS_FLOW_SENSITIVE) |
			   flag_if(samples->is_preinlined, MP_SUMMARY_IS_PREINLINED) |
			   flag_if(encoder->writes_vtables, MP_SUMMARY_HAS_VTABLES);
	case MP_NAME_SECTION:
		// Without the last flag, clang cuts that suffix off a function's name before it looks the function up.
		return flag_if(encoder->writes_guids, MP_NAMES_ARE_GUIDS | MP_NAMES_HAVE_FIXED_SIZE) |
			   flag_if(encoder->has_unique_suffix, MP_NAMES_HAVE_UNIQUE_SUFFIX);
	case MP_OFFSET_SECTION:
		return flag_if(samples->has_contexts, MP_OFFSETS_ARE_BY_CONTEXT);
	case MP_METADATA_SECTION:
		return flag_if(samples->has_probes, MP_METADATA_HAS_CHECKSUMS) |
			   flag_if(mp_stores_attributes(encoder), MP_METADATA_HAS_ATTRIBUTES);
	default:
		return 0;
	}
}

static struct mp_error *put_compressed(struct mp_sample_encoder *encoder, struct mp_buffer *out, mp_encode_part *encode)
{
	MP_AUTO(mp_buffer) plain = {0};
	MP_AUTO(mp_buffer) packed = {0};
	MP_TRY(encode(encoder, &plain));
	MP_TRY(mp_buffer_error(&plain));
	if (!plain.size)
		return NULL;
	MP_TRY(mp_deflate(&packed, MP_ZLIB, COMPRESSION_LEVEL, mp_buffer_str(&plain)));
	mp_put_uleb128(out, plain.size);
	mp_put_uleb128(out, packed.size);
	mp_put_str(out, mp_buffer_str(&packed));
	return NULL;
}

static struct mp_error *put_sections(struct mp_sample_encoder *encoder, struct mp_buffer *file,
									 const struct mp_extbinary_options *options)
{
	const struct section *sections = options->splits ? split_layout : usual_layout;
	size_t count = options->splits ? MP_COUNT(split_layout) : MP_COUNT(usual_layout);
	bool compresses = options->compresses;
	mp_put_u64(file, count);
	size_t table = file->size;
	mp_put_repeated(file, '\0', count * MP_SECTION_HEADER_BYTES);
	for (size_t i = 0; i < count; i++) {
		size_t start = file->size, row = table + sections[i].table_row * MP_SECTION_HEADER_BYTES;
		encoder->choice = sections[i].choice;
		MP_TRY(compresses ? put_compressed(encoder, file, sections[i].encode) : sections[i].encode(encoder, file));
		mp_patch_u64(file, row, sections[i].type);
		mp_patch_u64(file, row + 8,
					 flags_of(encoder, sections[i].type) | flag_if(compresses, MP_SECTION_IS_COMPRESSED) |
						 flag_if(encoder->choice == MP_ROOTS_WITHOUT_INLINEES, MP_SECTION_HAS_NO_INLINEES));
		mp_patch_u64(file, row + 16, start);
		mp_patch_u64(file, row + 24, file->size - start);
	}
	return mp_buffer_error(file);
}

static struct mp_error *report_extbinary_losses(const struct mp_sample_encoder *encoder,
												const struct mp_extbinary_options *options, struct mp_log *log)
{
	if (encoder->has_named && encoder->has_unnamed && !options->uses_md5)
		MP_TRY(mp_warn(log, MP_RULE_EXTBINARY_DROPS_NAMES, MP_NOWHERE,
					   "some functions are known only by their MD5, so the output names all of them that way; give "
					   "the binaries that were profiled to keep the names"));
	if (encoder->has_vtables)
		MP_TRY(mp_note(log, MP_RULE_EXTBINARY_HAS_VTABLES, MP_NOWHERE, "only LLVM 22 and later read vtable counts"));
	return NULL;
}

struct mp_error *mp_check_extbinary_options(const struct mp_extbinary_options *options)
{
	if (!options->version || (options->version >= MP_SAMPLE_VERSION && options->version <= MP_NEWEST_SAMPLE_VERSION))
		return NULL;
	return mp_refuse("a sample profile of version %" PRIu64 " cannot be written; give %d or %d", options->version,
					 MP_SAMPLE_VERSION, MP_NEWEST_SAMPLE_VERSION);
}

struct mp_error *mp_extbinary_write(struct mp_buffer *out, const struct mp_profile *profile,
									const struct mp_extbinary_options *options, struct mp_log *log)
{
	MP_TRY(mp_check_extbinary_options(options));
	if (options->splits && profile->samples.has_contexts)
		return mp_refuse(
			"--split-layout cannot apply to a profile with call paths, since that layout has no section for them; "
			"leave it out, or add --convert-sample-profile-layout=nest");
	MP_AUTO(mp_sample_encoder) encoder = {0};
	MP_TRY(mp_sample_encoder_init(&encoder, profile));
	encoder.writes_guids = options->uses_md5 || encoder.has_unnamed;
	encoder.writes_vtables = encoder.has_vtables;
	MP_TRY(report_extbinary_losses(&encoder, options, log));

	// In memory first, since the table comes before the sections that it measures.
	MP_AUTO(mp_buffer) file = {0};
	mp_put_uleb128(&file, MP_EXTBINARY_MAGIC);
	mp_put_uleb128(&file, options->version ? options->version : MP_SAMPLE_VERSION);
	MP_TRY(put_sections(&encoder, &file, options));
	mp_put_str(out, mp_buffer_str(&file));
	return mp_buffer_error(out);
}

struct mp_error *mp_sample_binary_write(struct mp_buffer *out, const struct mp_profile *profile, struct mp_log *log)
{
	const struct mp_samples *samples = &profile->samples;
	MP_AUTO(mp_sample_encoder) encoder = {0};
	MP_TRY(mp_sample_encoder_init(&encoder, profile));
	if (samples->has_probes || samples->has_contexts || encoder.has_unnamed)
		return mp_fail(MP_NOWHERE, "the old binary format cannot hold probes, contexts or MD5 names; write extbinary");
	if (encoder.has_attributes || encoder.has_vtables || samples->is_flow_sensitive || samples->is_partial ||
		samples->is_preinlined || samples->symbols.list.count)
		MP_TRY(mp_warn(log, MP_RULE_BINARY_DROPS_METADATA, MP_NOWHERE,
					   "the old binary format drops attributes, flags, vtable counts and the symbol list; write "
					   "extbinary to keep them"));
	mp_put_uleb128(out, MP_SAMPLE_BINARY_MAGIC);
	mp_put_uleb128(out, MP_SAMPLE_VERSION);
	MP_TRY(mp_encode_summary(&encoder, out));
	MP_TRY(mp_encode_names(&encoder, out));
	MP_TRY(mp_encode_nodes(&encoder, out));
	return mp_buffer_error(out);
}
