#include "formats/raw/raw.h"
#include "model/heap/merge.h"
#include "symbolize/heap.h"
#include "tests/fuzz/fuzz.h"

const char fuzz_seeds[] = "raw/*.memprofraw";

static bool read_addresses(struct mp_addresses *addresses, struct mp_str bytes)
{
	MP_AUTO(mp_log) log = {0};
	MP_AUTO(mp_input) input = {0};
	return fuzz_succeeds(mp_input_open_memory(&input, "input", bytes)) &&
		   fuzz_succeeds(mp_raw_read(addresses, &input, (struct mp_raw_options){.keeps_histograms = true}, &log));
}

// One for a version with build ids, and one for a version without.
static void add_binaries(struct mp_binaries *binaries)
{
	static const char *const names[] = {"pantry-22", "pantry-14"};
	for (size_t i = 0; i < MP_COUNT(names); i++) {
		MP_AUTO(mp_buffer) path = {0};
		mp_printf(&path, "%s/raw/bin/%s", getenv("MPCONV_FIXTURES"), names[i]);
		fuzz_require(fuzz_succeeds(mp_binaries_add(binaries, mp_buffer_text(&path))));
	}
}

// Whatever its counters, a merged profile is refused or fits a file.
static bool merge_and_save(struct mp_buffer *file, const struct mp_addresses *addresses,
						   struct mp_symbolize_options options)
{
	MP_AUTO(mp_log) log = {0};
	MP_AUTO(mp_addresses) sum = {0};
	MP_AUTO(mp_profile) symbolized = {0};
	MP_AUTO(mp_profile) merged = {0};
	MP_AUTO(mp_heap_merger) merger = {0};
	fuzz_require(fuzz_succeeds(mp_addresses_add(&sum, addresses, 3)));
	if (!fuzz_succeeds(mp_symbolize_heap(&symbolized, &sum, options, &log)))
		return false;
	fuzz_require(
		fuzz_succeeds((options.adds_up ? mp_heap_merger_take_last : mp_heap_merger_take)(&merger, &symbolized)));
	if (!fuzz_succeeds(mp_heap_merger_finish(&merger, &merged, 1, &log)))
		return false;
	fuzz_require(fuzz_save(file, &merged, MP_FORMAT_INDEXED));
	return true;
}

static void merge_both_ways(const struct mp_addresses *addresses, struct mp_binaries *binaries)
{
	MP_AUTO(mp_buffer) by_merger = {0};
	MP_AUTO(mp_buffer) by_symbolizer = {0};
	if (merge_and_save(&by_merger, addresses, (struct mp_symbolize_options){binaries, 1}) &&
		merge_and_save(&by_symbolizer, addresses, (struct mp_symbolize_options){binaries, 1, .adds_up = true}))
		fuzz_require(mp_str_equal(mp_buffer_str(&by_merger), mp_buffer_str(&by_symbolizer)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct mp_str bytes = {(const char *)data, size};
	MP_AUTO(mp_profile) audited = {0};
	MP_AUTO(mp_addresses) addresses = {0};
	MP_AUTO(mp_binaries) binaries = {0};
	if (!mp_raw_recognise(bytes))
		return 0;
	fuzz_load(&audited, bytes, &(struct mp_load_options){0}, true);
	if (!read_addresses(&addresses, bytes))
		return 0;
	add_binaries(&binaries);
	fuzz_round_trip(bytes, &(struct mp_load_options){.binaries = &binaries}, MP_FORMAT_INDEXED);
	merge_both_ways(&addresses, &binaries);
	return 0;
}
