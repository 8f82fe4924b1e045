#include "symbolize/modules.h"

#include <inttypes.h>

enum { PAGE_BYTES = 4096, MOST_LIBRARIES = 16 };

static uint64_t round_down(uint64_t value)
{
	return value - value % PAGE_BYTES;
}

// With no build id, only the shape of a segment is left to go by.
static bool has_shape(const struct mp_binary *binary, const struct mp_segment *segment,
					  const struct mp_mapping *mapping)
{
	if (!segment->is_code || !mapping->size)
		return false;
	if (!mapping->is_file_range)
		return !binary->build_id.size && segment->address == mapping->start && segment->memory_size == mapping->size;
	uint64_t end = round_down(segment->address + segment->memory_size + PAGE_BYTES - 1);
	// A debug file keeps the addresses of the segments, but not their offsets.
	return end - round_down(segment->address) == mapping->size &&
		   (!binary->has_code || round_down(segment->offset) == mapping->start);
}

static struct mp_error *match_by_shape(const struct mp_mapping *mapping, const struct mp_binaries *binaries,
									   struct mp_module_match *match)
{
	MP_EACH(binary, &binaries->list) {
		MP_EACH(segment, &(*binary)->segments) {
			if (!has_shape(*binary, segment, mapping) || match->binary == *binary)
				continue;
			if (match->binary)
				return mp_fail_as(
					MP_MISMATCH, MP_NOWHERE,
					"it has a module with no build id, which could be %s or %s; give --binary only the one "
					"that ran",
					match->binary->path, (*binary)->path);
			match->binary = *binary;
			match->start = mapping->is_file_range ? round_down(segment->address) : segment->address;
		}
	}
	return NULL;
}

static void put_build_id(struct mp_buffer *out, const struct mp_mapping *mapping)
{
	mp_put_hex_bytes(out, (const uint8_t *)mapping->build_id, mapping->build_id_size);
}

static void put_mapping(struct mp_buffer *out, const struct mp_mapping *mapping)
{
	if (mapping->build_id_size) {
		mp_put_text(out, "build id ");
		put_build_id(out, mapping);
	} else {
		mp_printf(out, "no build id and %" PRIu64 " bytes of code", mapping->size);
	}
}

// The loader lists the program first.
static void put_build_ids(struct mp_buffer *out, const struct mp_addresses *addresses)
{
	const struct mp_mapping *program = addresses->mappings.items;
	size_t libraries = 0;
	if (program->is_file_range) {
		mp_put_text(out, "raw versions 1 and 2 have no build ids, so the size of the code has to match");
		return;
	}
	mp_put_text(out, "the program that ran has ");
	put_mapping(out, program);
	MP_EACH(mapping, &addresses->mappings) {
		if (mapping == program || !mapping->build_id_size || libraries++ >= MOST_LIBRARIES)
			continue;
		mp_put_text(out, libraries == 1 ? ", and its libraries have " : " ");
		put_build_id(out, mapping);
	}
	if (libraries > MOST_LIBRARIES)
		mp_printf(out, " and %zu more", libraries - MOST_LIBRARIES);
}

static struct mp_error *refuse_binaries(const struct mp_addresses *addresses, const struct mp_binaries *binaries)
{
	if (!addresses->mappings.count)
		return mp_fail(MP_NOWHERE, "it lists no modules, so its addresses cannot be placed; repeat the run");
	const char *option = binaries && binaries->debug_option ? binaries->debug_option : "--binary";
	MP_AUTO(mp_buffer) wanted = {0};
	put_build_ids(&wanted, addresses);
	MP_TRY(mp_buffer_error(&wanted));
	if (!binaries || !binaries->list.count)
		return mp_fail_as(MP_BAD_REQUEST, MP_NOWHERE,
						  "a raw profile holds only addresses; name the program with %s (%s)", option,
						  mp_buffer_text(&wanted));

	MP_AUTO(mp_buffer) given = {0};
	mp_put_binaries(&given, binaries);
	MP_TRY(mp_buffer_error(&given));
	return mp_fail_as(MP_MISMATCH, MP_NOWHERE, "this profile is not of %s; give %s the very build that was run (%s)",
					  mp_buffer_text(&given), option, mp_buffer_text(&wanted));
}

struct mp_error *mp_match_modules(const struct mp_addresses *addresses, const struct mp_binaries *binaries,
								  mp_module_matches *matches)
{
	bool has_match = false;
	MP_TRY(MP_RESIZE(matches, addresses->mappings.count));
	for (size_t i = 0; binaries && i < matches->count; i++) {
		const struct mp_mapping *mapping = &addresses->mappings.items[i];
		struct mp_module_match *match = &matches->items[i];
		if (mapping->build_id_size)
			*match = (struct mp_module_match){mp_binaries_find(binaries, mp_mapping_build_id(mapping)), mapping->start};
		else
			MP_TRY(match_by_shape(mapping, binaries, match));
		has_match |= match->binary != NULL;
	}
	return has_match ? NULL : refuse_binaries(addresses, binaries);
}

struct mp_error *mp_check_modules(const struct mp_addresses *addresses, const struct mp_binaries *binaries,
								  const char *path, struct mp_log *log)
{
	MP_AUTO_FREE mp_module_matches matches = {0};
	MP_TRY(mp_error_locate(mp_match_modules(addresses, binaries, &matches), MP_FILE(path)));
	if (matches.items[0].binary || addresses->mappings.items[0].is_file_range)
		return NULL;
	MP_AUTO(mp_buffer) program = {0};
	put_mapping(&program, &addresses->mappings.items[0]);
	MP_TRY(mp_buffer_error(&program));
	return mp_warn(log, MP_RULE_PROGRAM_NOT_GIVEN, MP_FILE(path),
				   "only its libraries are among the binaries, so its stacks lack the program's frames; give --binary "
				   "the program too, which has %s",
				   mp_buffer_text(&program));
}
