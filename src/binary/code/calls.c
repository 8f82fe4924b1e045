#include "binary/code/calls.h"

#include "binary/code/instruction.h"

struct mp_error *mp_call_finder_open(struct mp_call_finder *finder, const struct mp_image *image)
{
	*finder = (struct mp_call_finder){image};
	bool is_readable = image->has_code && image->machine != MP_OTHER_MACHINE;
	return is_readable ? mp_decoder_create(image->machine, &finder->decoder) : NULL;
}

static struct mp_str code_from(const struct mp_image *image, uint64_t address)
{
	MP_EACH(section, &image->sections)
		if (section->is_code && address - section->address < section->bytes.size)
			return mp_str_after(section->bytes, address - section->address);
	return mp_str("");
}

bool mp_may_call(struct mp_call_finder *finder, uint64_t start, uint64_t end)
{
	struct mp_str code = code_from(finder->image, start);
	if (!finder->decoder || code.size < end - start)
		return true;
	for (size_t at = 0; at < end - start;) {
		const uint8_t *bytes = (const uint8_t *)code.data + at;
		struct mp_instruction instruction = mp_decode(finder->decoder, bytes, code.size - at);
		if (!instruction.size || (instruction.flow > MP_FLOW_CONDITIONAL && instruction.flow != MP_FLOW_RETURN))
			return true;
		// Code that is optimised for size makes tail calls with these.
		if (finder->image->machine == MP_X86_64 && instruction.flow == MP_FLOW_CONDITIONAL)
			return true;
		at += instruction.size;
	}
	return false;
}

bool mp_may_end_call(struct mp_call_finder *finder, uint64_t address)
{
	// Without prefixes, and the most usual first.
	static const uint8_t x86_sizes[] = {5, 2, 3, 6, 7, 4};
	if (!finder->decoder)
		return true;
	bool is_x86 = finder->image->machine == MP_X86_64;
	for (size_t i = 0; i < (is_x86 ? MP_COUNT(x86_sizes) : 1); i++) {
		size_t size = is_x86 ? x86_sizes[i] : 4;
		struct mp_str code = code_from(finder->image, is_x86 ? address + 1 - size : address - address % 4);
		if (code.size < size)
			continue;
		struct mp_instruction instruction = mp_decode(finder->decoder, (const uint8_t *)code.data, code.size);
		if (instruction.size == size && instruction.flow == MP_FLOW_CALL)
			return true;
	}
	return false;
}

void mp_call_finder_deinit(struct mp_call_finder *finder)
{
	mp_decoder_destroy(finder->decoder);
	finder->decoder = NULL;
}
