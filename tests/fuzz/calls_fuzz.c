// The search for calls, on any bytes as the code of either machine.
#include "binary/code/calls.h"
#include "tests/fuzz/fuzz.h"

const char fuzz_seeds[] = "profgen/relay-lines";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	enum { START = 0x1000 };
	struct mp_section text = {".text", START, size, {(const char *)data, size}, .is_loaded = true, .is_code = true};
	for (enum mp_machine machine = MP_X86_64; machine <= MP_AARCH64; machine++) {
		const struct mp_image image = {.machine = machine, .has_code = true, .sections = {&text, 1}};
		MP_AUTO(mp_call_finder) finder = {0};
		struct mp_call_instruction call;
		fuzz_require(fuzz_succeeds(mp_call_finder_open(&finder, &image)));
		for (struct mp_span code = {START, START + size}; code.start < code.end; code.start++) {
			finder.body = (struct mp_span){START, START + size / 2};
			if (mp_next_call(&finder, &code, &call) && call.kind == MP_TO_ADDRESS)
				mp_slot_of_stub(&finder, call.target);
			fuzz_require(code.start <= code.end);
		}
	}
	return 0;
}
