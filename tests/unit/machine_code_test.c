// Instruction lengths and the pseudo-probe sections, on made-up bytes.
#include "base/buffer.h"
#include "binary/code/instruction.h"
#include "binary/pseudo_probes.h"
#include "model/limits.h"
#include "tests/unit/support.h"

struct example {
	struct mp_str bytes;
	enum mp_flow flow;
};

#define BYTES(text) ((struct mp_str){text, sizeof(text) - 1})

static void check_examples(enum mp_machine machine, const struct example *examples, size_t count)
{
	struct mp_decoder *decoder;
	assert_ok(mp_decoder_create(machine, &decoder));
	for (size_t i = 0; i < count; i++) {
		uint8_t followed[32];
		memset(followed, 0x90, sizeof(followed));
		memcpy(followed, examples[i].bytes.data, examples[i].bytes.size);
		struct mp_instruction instruction = mp_decode(decoder, followed, sizeof(followed));
		if (instruction.size != examples[i].bytes.size || instruction.flow != examples[i].flow)
			fail_msg("example %zu has size %d and flow %d", i, instruction.size, instruction.flow);
		assert_int_equal(mp_decode(decoder, followed, examples[i].bytes.size - 1).size, 0);
	}
	mp_decoder_destroy(decoder);
}

TEST(x86_lengths_hold_where_capstone_fails)
{
	const struct example examples[] = {
		{BYTES("\xc5\xfb\x93\xc0")},                             // kmovd %k0, %eax
		{BYTES("\xc5\xf8\x77")},                                 // vzeroupper
		{BYTES("\xc5\xf9\x70\xc0\x1b")},                         // vpshufd $27, %xmm0, %xmm0
		{BYTES("\x62\xf3\x7d\x48\x25\x44\x24\x01\xca")},         // vpternlogd $202, 64(%rsp), %zmm0, %zmm0
		{BYTES("\x62\xf5\x7c\x48\x59\x05\x01\x02\x03\x04")},     // vmulph x(%rip), %zmm0, %zmm0
		{BYTES("\x62\xf4\xfc\x18\x81\xc1\x70\x11\x01\x00")},     // add $70000, %rcx, %rax
		{BYTES("\x62\xf4\x7d\x18\x81\xc1\xf4\x01")},             // add $500, %cx, %ax
		{BYTES("\xd5\x48\x8b\x47\x08")},                         // mov 8(%rdi), %r16
		{BYTES("\xd5\xc8\xaf\xc1")},                             // imul %rcx, %r16
		{BYTES("\x67\x0f\xb9\x40\x16"), MP_FLOW_TRAP},           // ud1 22(%eax), %eax
		{BYTES("\xf3\x48\x0f\x1e\xc8")},                         // rdsspq %rax
		{BYTES("\x66\x0f\x3a\xce\xc1\x07")},                     // gf2p8affineqb $7, %xmm1, %xmm0
		{BYTES("\x66\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00")}, // padding
		{BYTES("\xf0")},                                         // lock, which stands on its own
	};
	check_examples(MP_X86_64, examples, MP_COUNT(examples));
}

TEST(x86_branches_are_known_behind_any_prefix)
{
	const struct example examples[] = {
		{BYTES("\x66\x66\x48\xe8\x01\x02\x03\x04"), MP_FLOW_CALL},
		{BYTES("\x41\xff\x14\x24"), MP_FLOW_CALL},
		{BYTES("\xd5\x10\xff\xd0"), MP_FLOW_CALL},
		{BYTES("\xf3\xc3"), MP_FLOW_RETURN},
		{BYTES("\xf2\xe9\x01\x02\x03\x04"), MP_FLOW_DIRECT_JUMP},
		{BYTES("\x3e\xff\xe0"), MP_FLOW_INDIRECT_JUMP},
		{BYTES("\x74\x05"), MP_FLOW_CONDITIONAL},
		{BYTES("\x3e\x0f\x85\x01\x02\x03\x04"), MP_FLOW_CONDITIONAL},
		{BYTES("\x67\xe3\x05"), MP_FLOW_CONDITIONAL},
		{BYTES("\x0f\x05"), MP_FLOW_TRAP},
		{BYTES("\xff\xc0"), MP_FLOW_STRAIGHT},
	};
	check_examples(MP_X86_64, examples, MP_COUNT(examples));
}

TEST(aarch64_branches_are_known_with_pointer_authentication)
{
	const struct example examples[] = {
		{BYTES("\x01\x00\x00\x94"), MP_FLOW_CALL},          // bl
		{BYTES("\x00\x01\x3f\xd6"), MP_FLOW_CALL},          // blr x8
		{BYTES("\x09\x09\x3f\xd7"), MP_FLOW_CALL},          // blraa x8, x9
		{BYTES("\xc0\x03\x5f\xd6"), MP_FLOW_RETURN},        // ret
		{BYTES("\xff\x0b\x5f\xd6"), MP_FLOW_RETURN},        // retaa
		{BYTES("\x01\x00\x00\x14"), MP_FLOW_DIRECT_JUMP},   // b
		{BYTES("\x00\x02\x1f\xd6"), MP_FLOW_INDIRECT_JUMP}, // br x16
		{BYTES("\x20\x00\x00\x54"), MP_FLOW_CONDITIONAL},   // b.eq
		{BYTES("\x20\x00\x00\xb5"), MP_FLOW_CONDITIONAL},   // cbnz
		{BYTES("\x20\x00\x00\x36"), MP_FLOW_CONDITIONAL},   // tbz
		{BYTES("\x01\x00\x00\xd4"), MP_FLOW_TRAP},          // svc
		{BYTES("\x1f\x20\x03\xd5"), MP_FLOW_STRAIGHT},      // nop
	};
	check_examples(MP_AARCH64, examples, MP_COUNT(examples));
	struct mp_decoder *decoder;
	assert_fails(mp_decoder_create(MP_OTHER_MACHINE, &decoder), "neither x86-64 nor AArch64");
}

TEST(no_bytes_decode_past_their_end)
{
	static const uint8_t starts[] = {0x62, 0xc4, 0xc5, 0xd5, 0x0f, 0x66, 0x48};
	struct chance chance = {1};
	struct mp_decoder *decoder;
	assert_ok(mp_decoder_create(MP_X86_64, &decoder));
	for (int round = 0; round < 20000; round++) {
		size_t size = 1 + any_below(&chance, 20), leading = any_below(&chance, 2) ? 1 : any_below(&chance, size);
		MP_AUTO_FREE uint8_t *bytes = NULL;
		assert_ok(MP_ALLOCATE(&bytes, size));
		for (size_t i = 0; i < size; i++)
			bytes[i] = i < leading ? starts[any_below(&chance, sizeof(starts))] : (uint8_t)any_u64(&chance);
		assert_in_range(mp_decode(decoder, bytes, size).size, 0, MP_MIN(size, 15));
	}
	mp_decoder_destroy(decoder);
}

TEST(a_remembered_form_has_the_length_that_a_fresh_decoder_finds)
{
	static const uint8_t starts[] = {0x0f, 0x66, 0x48, 0xf3, 0x67};
	struct chance chance = {4};
	struct mp_decoder *used, *fresh;
	assert_ok(mp_decoder_create(MP_X86_64, &used));
	for (int round = 0; round < 3000; round++) {
		uint8_t bytes[16];
		size_t leading = any_below(&chance, 3);
		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = i < leading ? starts[any_below(&chance, sizeof(starts))] : (uint8_t)any_u64(&chance);
		if (round % 2)
			bytes[leading + 1] = (bytes[leading + 1] & 0x38) | 4; // as ModRM, this calls for a SIB byte
		mp_decode(used, bytes, sizeof(bytes));
		for (size_t i = leading + 2; i < sizeof(bytes); i++)
			bytes[i] = (uint8_t)any_u64(&chance);
		assert_ok(mp_decoder_create(MP_X86_64, &fresh));
		assert_int_equal(mp_decode(used, bytes, sizeof(bytes)).size, mp_decode(fresh, bytes, sizeof(bytes)).size);
		mp_decoder_destroy(fresh);
	}
	mp_decoder_destroy(used);
}

enum { OUTER = 11, INNER = 22, UNSAMPLED = 33, OUTER_COLD = 44 };
enum { BLOCK = 0x80, CALL = 0x82, SENTINEL = 0x20, WITH_DISCRIMINATOR = 0x40 };

static void put_record(struct mp_buffer *section, uint64_t guid, unsigned probes, unsigned inlinees)
{
	mp_put_u64(section, guid);
	mp_put_uleb128(section, probes);
	mp_put_uleb128(section, inlinees);
}

static void put_probe(struct mp_buffer *section, unsigned index, unsigned kind, uint64_t address)
{
	mp_put_uleb128(section, index);
	mp_put_integer(section, kind, 1);
	mp_put_integer(section, address, kind & BLOCK ? 1 : 8);
}

static struct mp_error *read_records(struct mp_pseudo_probes *probes, const struct mp_buffer *section)
{
	MP_AUTO(mp_buffer) descriptors = {0};
	for (uint64_t guid = OUTER; guid <= INNER; guid += INNER - OUTER) {
		mp_put_u64(&descriptors, guid);
		mp_put_u64(&descriptors, guid * 100);
		mp_put_text(&descriptors, "\4name");
	}
	assert_ok(mp_read_probe_descriptors(probes, mp_cursor_over(descriptors.data, descriptors.size, "app")));
	MP_AUTO(mp_probe_filter) filter = {0};
	assert_ok(mp_keys_add(&filter.kept, OUTER, NULL));
	assert_ok(mp_keys_add(&filter.symbols, OUTER, NULL));
	assert_ok(mp_keys_add(&filter.symbols, OUTER_COLD, NULL));
	assert_ok(MP_APPEND(&filter.symbol_addresses, ((uint64_t[]){0x1000, 0x5000}), 2));
	return mp_read_probe_records(probes, mp_cursor_over(section->data, section->size, "app"), &filter);
}

TEST(probe_addresses_follow_symbols_sentinels_and_inlinees)
{
	MP_AUTO(mp_buffer) section = {0};
	put_record(&section, UNSAMPLED, 1, 0);
	put_probe(&section, 1, BLOCK, 9);
	put_record(&section, OUTER, 1, 1);
	put_probe(&section, 1, BLOCK, 6);
	mp_put_uleb128(&section, 7);
	put_record(&section, INNER, 1, 0);
	put_probe(&section, 2, CALL | WITH_DISCRIMINATOR, 0x7e); // 2 back
	mp_put_uleb128(&section, 300);
	put_record(&section, OUTER, 2, 0);
	put_probe(&section, 0, SENTINEL, OUTER_COLD);
	put_probe(&section, 3, BLOCK, 1);

	MP_AUTO(mp_pseudo_probes) probes = {0};
	assert_ok(read_records(&probes, &section));
	assert_int_equal(probes.probes.count, 3);
	assert_int_equal(mp_probes_between(&probes, 0x1004, 0x1006).count, 2);
	assert_int_equal(mp_probes_between(&probes, 0x5001, 0x5001).count, 1);
	assert_null(mp_call_probe_at(&probes, 0x1006));
	const struct mp_pseudo_probe *call = mp_call_probe_at(&probes, 0x1004);
	assert_int_equal(call->discriminator, 300);

	const struct mp_probe_record *inlinee = &probes.records.items[call->record],
								 *caller = &probes.records.items[inlinee->parent];
	assert_true(call->index == 2 && inlinee->guid == INNER);
	assert_true(inlinee->site == 7 && caller->guid == OUTER);
	assert_int_equal(caller->parent, MP_NO_ID);
}

TEST(probes_inlined_past_the_limit_are_refused)
{
	MP_AUTO(mp_buffer) section = {0};
	MP_AUTO(mp_pseudo_probes) probes = {0};
	for (unsigned level = 0; level < 2 * MP_MAX_INLINE_DEPTH; level++) {
		put_record(&section, OUTER, 0, 1);
		mp_put_uleb128(&section, 5);
	}
	assert_fails(read_records(&probes, &section), "more than 4000 deep");
}

TEST(the_deepest_records_keep_their_sites_known_or_not)
{
	enum { DEPTH = MP_MAX_INLINE_DEPTH };
	MP_AUTO(mp_buffer) section = {0};
	put_record(&section, OUTER, 0, 1);
	for (unsigned level = 1; level <= DEPTH; level++) {
		mp_put_uleb128(&section, level == DEPTH - 1 ? 0 : 5);
		put_record(&section, INNER, level == DEPTH, level < DEPTH);
	}
	put_probe(&section, 1, BLOCK, 0);

	MP_AUTO(mp_pseudo_probes) probes = {0};
	assert_ok(read_records(&probes, &section));
	const struct mp_probe_record *records = probes.records.items;
	assert_int_equal(probes.probes.items[0].record, DEPTH);
	assert_true(records[DEPTH].site == 5 && records[DEPTH].parent == DEPTH - 1);
	assert_true(records[DEPTH - 1].site == 0 && records[DEPTH - 1].parent == DEPTH - 2);
}

TEST(damaged_probe_records_are_refused_with_their_place)
{
	MP_AUTO(mp_pseudo_probes) probes = {0};
	MP_AUTO(mp_buffer) section = {0};
	put_record(&section, OUTER, 0, 1);
	assert_fails(read_records(&probes, &section), "inlined functions");
}

TEST(a_record_without_a_descriptor_is_left_out_with_its_inlinees)
{
	MP_AUTO(mp_pseudo_probes) probes = {0};
	MP_AUTO(mp_buffer) section = {0};
	put_record(&section, OUTER, 1, 1);
	put_probe(&section, 1, BLOCK, 0);
	mp_put_uleb128(&section, 1);
	put_record(&section, UNSAMPLED, 0, 1);
	mp_put_uleb128(&section, 2);
	put_record(&section, INNER, 1, 0);
	put_probe(&section, 1, BLOCK, 8);
	assert_ok(read_records(&probes, &section));
	assert_int_equal(probes.records.count, 1);
	assert_int_equal(probes.probes.count, 1);
	assert_int_equal(probes.undescribed.count, 1);
	assert_int_equal(probes.undescribed.items[0], 0x1008);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(x86_lengths_hold_where_capstone_fails),
		cmocka_unit_test(x86_branches_are_known_behind_any_prefix),
		cmocka_unit_test(aarch64_branches_are_known_with_pointer_authentication),
		cmocka_unit_test(no_bytes_decode_past_their_end),
		cmocka_unit_test(a_remembered_form_has_the_length_that_a_fresh_decoder_finds),
		cmocka_unit_test(probe_addresses_follow_symbols_sentinels_and_inlinees),
		cmocka_unit_test(a_record_without_a_descriptor_is_left_out_with_its_inlinees),
		cmocka_unit_test(probes_inlined_past_the_limit_are_refused),
		cmocka_unit_test(the_deepest_records_keep_their_sites_known_or_not),
		cmocka_unit_test(damaged_probe_records_are_refused_with_their_place),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
