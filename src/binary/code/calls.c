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

// Code that is optimised for size makes tail calls with these.
static bool is_x86_conditional_jump(const uint8_t *bytes, size_t size)
{
	return (bytes[0] & 0xf0) == 0x70 || (size > 1 && bytes[0] == 0x0f && (bytes[1] & 0xf0) == 0x80);
}

bool mp_may_call(struct mp_call_finder *finder, uint64_t start, uint64_t end)
{
	struct mp_str code = code_from(finder->image, start);
	if (!finder->decoder || code.size < end - start)
		return true;
	for (size_t at = 0; at < end - start;) {
		const uint8_t *bytes = (const uint8_t *)code.data + at;
		struct mp_instruction instruction = mp_decode(finder->decoder, bytes, code.size - at);
		if (!instruction.size || (instruction.flow != MP_FLOW_STRAIGHT && instruction.flow != MP_FLOW_RETURN))
			return true;
		if (finder->image->machine == MP_X86_64 && is_x86_conditional_jump(bytes, instruction.size))
			return true;
		at += instruction.size;
	}
	return false;
}

void mp_call_finder_deinit(struct mp_call_finder *finder)
{
	mp_decoder_destroy(finder->decoder);
	finder->decoder = NULL;
}
