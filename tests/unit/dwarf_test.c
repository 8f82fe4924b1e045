// Entries as compilers seldom or never write them, and what is said of damaged ones.
#include "base/buffer.h"
#include "binary/dwarf/unit_index.h"
#include "support.h"

#define BYTES(literal) ((struct mp_str){(literal), sizeof(literal) - 1})

// Abbreviations: a code, a tag, whether there are children, and pairs of an attribute and a form.
#define ROOT "\x01\x11\x01\0\0"
#define FUNCTION(name_form) "\x02\x2e\x01\x11\x01\x12\x0b\x03" name_form "\0\0"
#define INLINED "\x03\x1d\x01\x11\x01\x12\x0b\x31\x11\x59\x21\x07\0\0"
#define ABSTRACT "\x04\x2e\0\x03\x08\0\0"
#define OTHER(form) "\x05\x34\0\x02" form "\0\0"
#define USUAL ROOT FUNCTION("\x08") INLINED ABSTRACT

// Entries. The root is at offset 0xb, and its first child at 0xc.
#define CODE(start, size) start "\0\0\0\0\0\0\0" size
#define MAIN "\x02" CODE("\x20", "\x20") "main\0"
#define END "\0"

struct program {
	struct mp_buffer info;
	struct mp_dwarf dwarf;
	struct mp_unit_code code;
	struct mp_unit_index index;
	struct mp_describer describer;
	struct mp_buffer answer;
};

static void program_deinit(struct program *program)
{
	mp_buffer_deinit(&program->answer);
	mp_describer_deinit(&program->describer);
	mp_unit_index_deinit(&program->index);
	mp_unit_code_deinit(&program->code);
	mp_dwarf_deinit(&program->dwarf);
	mp_buffer_deinit(&program->info);
	*program = (struct program){0};
}

static void put_unit(struct mp_buffer *info, unsigned version, struct mp_str entries)
{
	mp_put_u32(info, (uint32_t)(8 + entries.size));
	mp_put_integer(info, version, 2);
	mp_put_u32(info, 0);
	mp_put_char(info, 8);
	mp_put_char(info, 1);
	mp_put_str(info, entries);
}

static struct mp_error *read_info(struct program *program, struct mp_str abbreviations)
{
	struct mp_dwarf_file *file = &program->dwarf.main;
	file->sections = (struct mp_dwarf_sections){"app",
												{[MP_DEBUG_INFO] = mp_buffer_str(&program->info),
												 [MP_DEBUG_ABBREV] = abbreviations,
												 [MP_DEBUG_STR] = BYTES("main\0cut"),
												 [MP_DEBUG_RANGES] = BYTES("\x20\0\0\0\0\0\0\0\x30\0\0\0")}};
	MP_TRY(mp_read_units(file, 1));
	program->code = (struct mp_unit_code){&file->units.items[0], .code_start = 1};
	MP_TRY(mp_list_unit_code(&program->code, &program->dwarf));
	return mp_unit_index_open(&program->index, &program->code);
}

// Puts the frames in `answer`, as "inner:7 main:0".
static struct mp_error *look_up(struct program *program, uint64_t address)
{
	struct mp_unit_index *index = &program->index;
	uint32_t id;
	program->answer.size = 0;
	MP_TRY(mp_scope_at(index, address, &(uint64_t){UINT64_MAX}, &id));
	for (; id != MP_NO_ID; id = index->scopes.items[id].caller) {
		struct mp_source_frame frame;
		MP_TRY(mp_make_frame(index, &program->describer, id, mp_call_of(&index->scopes.items[id]), &frame));
		mp_printf(&program->answer, "%s%s:%u", program->answer.size ? " " : "", frame.function.name.data, frame.line);
	}
	return NULL;
}

static struct mp_error *read_unit(struct program *program, struct mp_str abbreviations, struct mp_str entries)
{
	program_deinit(program);
	put_unit(&program->info, 4, entries);
	MP_TRY(read_info(program, abbreviations));
	return look_up(program, 0x28);
}

static const char *frames_at(struct program *program, uint64_t address)
{
	assert_ok(look_up(program, address));
	return mp_buffer_text(&program->answer);
}

TEST(a_value_of_every_form_is_passed_over)
{
	static const struct {
		const char *form;
		struct mp_str value;
	} cases[] = {
		{"\x03", {"\x02\0ab", 4}},
		{"\x04", {"\x01\0\0\0a", 5}},
		{"\x08", {"text", 5}},
		{"\x09", {"\x81\0a", 3}},
		{"\x0a", {"\x02\0\0", 3}},
		{"\x0d", {"\xff\x7f", 2}},
		{"\x0f", {"\x80\x80\x01", 3}},
		{"\x10", {"\0\0\0\0", 4}},
		{"\x16", {"\x16\x05\0\0", 4}},
		{"\x18", {"\x01\0", 2}},
		{"\x19", {"", 0}},
		{"\x1e", {"0123456789abcdef", 16}},
		{"\x27", {"\0\0\0", 3}},
		{"\x81\x40", {"\x01\0\0\0\0", 5}},
		{"\xa0\x3e", {"\0\0\0\0", 4}},
		{"\x0f", {"\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01", 10}},
	};
	for (size_t i = 0; i < MP_COUNT(cases); i++) {
		MP_AUTO(program) program = {0};
		MP_AUTO(mp_buffer) abbreviations = {0}, entries = {0};
		mp_put_str(&abbreviations, BYTES(USUAL "\x05\x34\0\x02"));
		mp_put_text(&abbreviations, cases[i].form);
		mp_put_str(&abbreviations, BYTES("\0\0"));
		// The second is near the end of the unit, where entries are read in another way.
		for (int copy = 0; copy < 2; copy++) {
			mp_put_char(&entries, 5);
			mp_put_str(&entries, cases[i].value);
			mp_put_str(&entries, copy ? BYTES(END) : BYTES(MAIN END));
		}
		assert_ok(read_unit(&program, mp_buffer_str(&abbreviations), mp_buffer_str(&entries)));
		assert_string_equal(frames_at(&program, 0x28), "main:0");
	}
}

TEST(codes_need_not_count_up_and_a_form_may_be_named_in_the_entry)
{
	MP_AUTO(program) program = {0};
	assert_ok(read_unit(&program, BYTES("\x80\x80\x01\x2e\0\x11\x01\x12\x0b\x03\x16\0\0" ROOT),
						BYTES("\x80\x80\x01" CODE("\x20", "\x20") "\x0e\x01\0\0\0" END)));
	assert_string_equal(frames_at(&program, 0x28), "ain:0");
}

TEST(what_is_inlined_belongs_to_the_nearest_function)
{
#define INNER(start) "\x03" CODE(start, "\x04") "\x0c"
	MP_AUTO(program) program = {0};
	assert_ok(
		read_unit(&program, BYTES(USUAL),
				  BYTES("\x04inner\0" MAIN INNER("\x24") INNER("\x26") END END      //
						"\x02" CODE("\x50", "\x10") "local\0" INNER("\x54") END END //
						"\x02" CODE("\0", "\x40") "discarded\0" INNER("\x30") END END INNER("\x38") END END END)));
	assert_string_equal(frames_at(&program, 0x20), "main:0");
	assert_string_equal(frames_at(&program, 0x24), "inner:7 main:0");
	assert_string_equal(frames_at(&program, 0x26), "inner:7 inner:7 main:0");
	assert_string_equal(frames_at(&program, 0x30), "main:0");
	assert_string_equal(frames_at(&program, 0x38), "inner:7 main:0");
	assert_string_equal(frames_at(&program, 0x40), "");
	assert_string_equal(frames_at(&program, 0x54), "inner:7 local:0");
}

TEST(damage_is_named_by_section_offset_and_form)
{
#define REFUSES(abbreviations, entries, message) \
	assert_fails(read_unit(&program, BYTES(abbreviations), BYTES(entries)), "app: the " message)
#define CALLS(origin) MAIN "\x03" CODE("\x28", "\x04") origin END END END
	MP_AUTO(program) program = {0};
	REFUSES(USUAL OTHER("\x7e"), "\x05\0" MAIN END END,
			"entry at offset 0xc of .debug_info has a value of the unknown form 0x7e");
	REFUSES(USUAL OTHER("\0"), "\x05\0" MAIN END END,
			"entry at offset 0xc of .debug_info has a value of the unknown form 0x0");
	REFUSES(USUAL, "\x09" MAIN END END,
			"entry at offset 0xc of .debug_info has the abbreviation 9, which .debug_abbrev");
	REFUSES(USUAL OTHER("\x0a"), "\x05\x7f" MAIN END END, "entry at offset 0xc of .debug_info runs past the end");
	REFUSES(USUAL ABSTRACT, MAIN END END, "table at offset 0x0 of .debug_abbrev has the abbreviation 4 twice");
	REFUSES(ROOT "\x02\x2e", MAIN END END, "table at offset 0x0 of .debug_abbrev runs past its end");
	REFUSES(ROOT FUNCTION("\x0e"), "\x02" CODE("\x20", "\x20") "\x05\0\0\0" END END,
			"entry at offset 0xc of .debug_info has the value 0x5 of the form DW_FORM_strp, which points outside "
			".debug_str");
	REFUSES(ROOT FUNCTION("\x25"), "\x02" CODE("\x20", "\x20") "\0" END END,
			"entry at offset 0xc of .debug_info has the value 0x0 of the form DW_FORM_strx1, which points outside "
			".debug_str_offsets");
	REFUSES(ROOT FUNCTION("\x0b"), "\x02" CODE("\x20", "\x20") "\0" END END,
			"entry at offset 0xc of .debug_info gives a name in the form 0xb (DW_FORM_data1)");
	REFUSES(ROOT FUNCTION("\x1d"), "\x02" CODE("\x20", "\x20") "\0\0\0\0" END END,
			"entry at offset 0xc of .debug_info has a value of the form DW_FORM_strp_sup, but no .gnu_debugaltlink");
	REFUSES(
		USUAL, CALLS("\x7f"),
		"entry at offset 0x1b of .debug_info has the value 0x7f of the form DW_FORM_ref1, which points outside its");
	REFUSES(USUAL, CALLS("\x0b"), "entry at offset 0xb of .debug_info is referred to as a function, and is none");
	REFUSES(USUAL, CALLS("\x1b"), "entry at offset 0x1b of .debug_info is in a circle of references");
	REFUSES(USUAL, END MAIN END END, "unit at offset 0x0 of .debug_info goes on after its last entry");
	REFUSES(USUAL, MAIN, "unit at offset 0x0 of .debug_info ends inside an entry's children");
	REFUSES(ROOT "\x02\x2e\0\x55\x17\0\0", "\x02\0\0\0\0" END, "list at offset 0x0 of .debug_ranges runs past the end");
	REFUSES(ROOT "\x02\x2e\0\x55\x17\0\0", "\x02\x40\0\0\0" END,
			"entry at offset 0xc of .debug_info has the value 0x40 of the form DW_FORM_sec_offset, which points "
			"outside .debug_ranges");
}

TEST(a_damaged_header_is_named)
{
	MP_AUTO(program) program = {0};
	put_unit(&program.info, 6, BYTES(END));
	assert_fails(read_info(&program, BYTES(USUAL)), "the unit at offset 0x0 of .debug_info has version 6");
	program.info.data[0]++;
	assert_fails(read_info(&program, BYTES(USUAL)), "the unit at offset 0x0 of .debug_info runs past its end");
}

TEST(functions_nest_up_to_a_limit)
{
	for (unsigned depth = 256; depth <= 257; depth++) {
		MP_AUTO(program) program = {0};
		MP_AUTO(mp_buffer) entries = {0};
		for (unsigned i = 0; i < depth; i++)
			mp_put_str(&entries, BYTES(MAIN));
		for (unsigned i = 0; i <= depth; i++)
			mp_put_char(&entries, 0);
		if (depth == 256)
			assert_ok(read_unit(&program, BYTES(USUAL), mp_buffer_str(&entries)));
		else
			assert_fails(read_unit(&program, BYTES(USUAL), mp_buffer_str(&entries)), "the limit of 256");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_value_of_every_form_is_passed_over),
		cmocka_unit_test(codes_need_not_count_up_and_a_form_may_be_named_in_the_entry),
		cmocka_unit_test(what_is_inlined_belongs_to_the_nearest_function),
		cmocka_unit_test(damage_is_named_by_section_offset_and_form),
		cmocka_unit_test(a_damaged_header_is_named),
		cmocka_unit_test(functions_nest_up_to_a_limit),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
