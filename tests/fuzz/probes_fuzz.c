// The pseudo-probe sections. An input is the size of the descriptors in two bytes, the descriptors, and the records.
#include "binary/pseudo_probes.h"
#include "tests/fuzz/fuzz.h"

const char fuzz_seeds[] = "profgen/*.probes";

static void check_probe(const struct mp_pseudo_probes *probes, const struct mp_pseudo_probe *probe)
{
	fuzz_require(mp_probes_between(probes, probe->address, probe->address).count > 0);
	fuzz_require(!probe->is_call || mp_call_probe_at(probes, probe->address));
}

static void check_record(const struct mp_pseudo_probes *probes, uint32_t id)
{
	const struct mp_probe_record *record = &probes->records.items[id];
	fuzz_require(id < record->end && record->end <= probes->records.count);
	fuzz_require(mp_probe_descriptor_of(probes, record->guid));
	fuzz_require(!record->site || record->parent != MP_NO_ID);
	if (record->parent != MP_NO_ID)
		fuzz_require(record->parent < id && record->end <= probes->records.items[record->parent].end);
	for (uint32_t i = 0; i < record->probe_count; i++)
		fuzz_require(probes->probes.items[record->first_probe + i].record == id);
	if (record->probe_count)
		check_probe(probes, &probes->probes.items[record->first_probe]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	MP_AUTO(mp_pseudo_probes) probes = {0};
	MP_AUTO(mp_probe_filter) filter = {0};
	struct mp_cursor input = mp_cursor_over(data, size, "input");
	struct mp_cursor descriptors = mp_take_part(&input, mp_take_u16(&input));
	if (!mp_cursor_ok(&input) || !fuzz_succeeds(mp_read_probe_descriptors(&probes, descriptors)))
		return 0;

	for (size_t i = 0; i < probes.guids.list.count; i++) {
		if (i % 4 == 3)
			continue; // a function that was not sampled
		fuzz_require(fuzz_succeeds(mp_keys_add(&filter.kept, probes.guids.list.items[i], NULL)));
		fuzz_require(fuzz_succeeds(mp_keys_add(&filter.symbols, probes.guids.list.items[i], NULL)));
		fuzz_require(fuzz_succeeds(MP_PUSH(&filter.symbol_addresses, 0x1000 * i)));
	}
	if (fuzz_succeeds(mp_read_probe_records(&probes, input, &filter)))
		for (uint32_t id = 0; id < probes.records.count; id++)
			check_record(&probes, id);
	return 0;
}
