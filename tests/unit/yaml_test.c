// The fast path of the YAML reader: it equals libyaml, and what programs write does take it.
#include "formats/yaml/shortcuts.h"
#include "tests/unit/yaml_readers.h"
#include "tests/unit/yaml_speller.h"

enum { SPELLINGS = 400, MUTATIONS = 1500 };

static struct mp_yaml_read_options any_chunks(struct chance *chance)
{
	size_t chunk_bytes = (size_t)32 << any_below(chance, 8);
	return (struct mp_yaml_read_options){.threads = 2 + any_below(chance, 3), .chunk_bytes = chunk_bytes};
}

static void spell_any_file(struct chance *chance, struct mp_buffer *text, bool has_oddities)
{
	for (size_t documents = 1 + !any_below(chance, 5); documents; documents--)
		spell_any_document(chance, text, has_oddities);
}

TEST(every_spelling_reads_as_in_libyaml)
{
	for (uint64_t seed = 0; seed < SPELLINGS; seed++) {
		struct chance chance = {seed};
		MP_AUTO(mp_buffer) text = {0};
		spell_any_file(&chance, &text, seed % 2);
		if (compare_yaml_readers(mp_buffer_str(&text), any_chunks(&chance)) != BOTH_READ)
			fail_msg("they do not read the same at seed %" PRIu64, seed);
	}
}

// At the start of a document and at its end.
enum { LIBYAML_EVENTS_PER_DOCUMENT = 32 };

TEST(no_usual_spelling_needs_libyaml)
{
	for (uint64_t seed = 0; seed < SPELLINGS; seed++) {
		struct chance chance = {seed};
		MP_AUTO(mp_buffer) text = {0};
		MP_AUTO(mp_buffer) description = {0};
		struct mp_yaml_tally tally;
		struct mp_yaml_read_options options = {.threads = 2, .chunk_bytes = 2048, .tally = &tally};
		spell_any_document(&chance, &text, false);
		assert_true(describe_yaml(&description, mp_buffer_str(&text), options));
		assert_in_range(tally.libyaml_events, 1, LIBYAML_EVENTS_PER_DOCUMENT);
	}
}

static void read_dump(const char *name, struct mp_buffer *printed, struct mp_yaml_tally *tally)
{
	MP_AUTO(mp_buffer) path = {0};
	MP_AUTO(mp_input) input = {0};
	MP_AUTO(mp_profile) profile = {0};
	MP_AUTO(mp_log) log = {0};
	struct mp_yaml_read_options options = {.threads = 3, .chunk_bytes = 2048, .tally = tally};
	mp_printf(&path, "%s/heap/dumped/%s.yaml", getenv("MPCONV_FIXTURES"), name);
	assert_ok(mp_input_open(&input, mp_buffer_text(&path), NULL));
	assert_ok(mp_yaml_read(&profile, &input, options, &log));
	assert_ok(mp_yaml_write(printed, &profile, (struct mp_yaml_options){0}, NULL, &log));
}

TEST(what_python_writes_takes_the_fast_path)
{
	// A frame with an anchor is read key by key there, and once more at its first alias.
	enum { ANCHORS = 6 };
	static const char *const names[] = {"printed",        "pyyaml-block", "pyyaml-mixed",      "pyyaml-flow",
										"pyyaml-aliases", "ruamel-safe",  "ruamel-round-trip", "json"};
	MP_AUTO(mp_buffer) expected = {0};
	read_dump("printed", &expected, NULL);
	for (size_t i = 0; i < MP_COUNT(names); i++) {
		MP_AUTO(mp_buffer) printed = {0};
		struct mp_yaml_tally tally;
		read_dump(names[i], &printed, &tally);
		assert_string_equal(mp_buffer_text(&printed), mp_buffer_text(&expected));
		assert_in_range(tally.libyaml_events, 1, LIBYAML_EVENTS_PER_DOCUMENT);
		assert_int_equal(tally.frames_read_singly, strstr(names[i], "aliases") ? 2 * ANCHORS : 0);
	}
}

TEST(an_odd_spot_costs_only_itself)
{
	static const char *const oddities[] = {"!!str f", "\"\\x66\"", "a name in\n        two lines", ">-\n        f",
										   "é"};
	enum { RECORDS = 100, EVENTS_PER_ODDITY = 8 };
	MP_AUTO(mp_buffer) text = {0};
	mp_put_text(&text, "%YAML 1.1\n---\nx-note: { [ any ]: thing }\nHeapProfileRecords:\n");
	for (size_t i = 1; i <= RECORDS * MP_COUNT(oddities); i++)
		mp_printf(&text,
				  "- GUID: %zu\n  CallSites:\n  - Frames:\n    - Function: %s\n      LineOffset: 1\n      Column: 2\n"
				  "      IsInlineFrame: false\n",
				  i, i % RECORDS == RECORDS / 2 ? oddities[i / RECORDS] : "f");
	struct mp_yaml_tally tally;
	struct mp_yaml_read_options options = {.threads = 2, .chunk_bytes = 2048, .tally = &tally};
	assert_int_equal(compare_yaml_readers(mp_buffer_str(&text), options), BOTH_READ);
	assert_in_range(tally.libyaml_events, 1, LIBYAML_EVENTS_PER_DOCUMENT + EVENTS_PER_ODDITY * MP_COUNT(oddities));
	assert_in_range(tally.frames_read_singly, 1, MP_COUNT(oddities) + 2);
}

#define FRAME "{ Function: f, LineOffset: 1, Column: 2, IsInlineFrame: false }"

TEST(no_shortcut_is_sought_in_a_comment)
{
	static const char text[512] = "# - " FRAME "\n# - " FRAME "\r  - " FRAME " # [ " FRAME " ]\n- GUID: g";
	MP_AUTO(mp_yaml_spellings) spellings = {0};
	MP_AUTO(mp_yaml_shortcuts) shortcuts = {&spellings};
	assert_ok(mp_yaml_spellings_init(&spellings, 1024, 1));
	mp_yaml_shortcuts_reset(&shortcuts, text + strlen(text));
	assert_ok(mp_yaml_find_shortcuts(&shortcuts, mp_str(text)));
	assert_int_equal(shortcuts.list.count, 1);
	assert_ptr_equal(shortcuts.list.items[0].premise.start, strchr(strchr(text, '\r'), '{'));
	assert_int_equal(shortcuts.list.items[0].premise.list_column, 2);
}

static void mutate(struct chance *chance, struct mp_buffer *text)
{
	static const char *const additions[] = {"",      " ",    "  ", "\n",   "\r",    "\t",    "0",    "7",  "f",
											"x",     ",",    "# ", "#",    "-",     "- ",    ":",    ": ", "'",
											"\"",    "{",    "}",  "[",    "]",     "_",     "é",    "? ", "| ",
											"&id0 ", "*id0", "! ", "<<: ", "x-a: ", "---\n", "...\n"};
	MP_AUTO(mp_buffer) old = {0};
	MP_SWAP(old, *text);
	size_t at = any_below(chance, old.size + 1);
	struct mp_str rest = mp_str_after(mp_buffer_str(&old), at);
	bool is_at_line = any_below(chance, 2);
	if (is_at_line)
		mp_str_line(&rest);
	mp_put_bytes(text, old.data, old.size - rest.size);
	if (is_at_line && any_below(chance, 2)) {
		struct mp_str line = mp_str_line(&rest);
		for (size_t copies = (size_t)2 * any_below(chance, 2); copies; copies--)
			mp_printf(text, "%.*s\n", MP_SHOW(line));
	} else {
		size_t dropped = any_below(chance, 20) ? any_below(chance, 2) : rest.size;
		mp_put_text(text, additions[any_below(chance, MP_COUNT(additions))]);
		rest = mp_str_after(rest, MP_MIN(dropped, rest.size));
	}
	mp_put_str(text, rest);
}

TEST(mutated_text_is_read_or_refused_as_in_libyaml)
{
	size_t verdicts[READERS_DIFFER + 1] = {0};
	for (uint64_t seed = 0; seed < MUTATIONS; seed++) {
		struct chance chance = {seed};
		MP_AUTO(mp_buffer) text = {0};
		spell_any_file(&chance, &text, seed % 4 == 0);
		for (size_t count = 1 + (seed % 3 == 0); count; count--)
			mutate(&chance, &text);
		enum yaml_verdict verdict = compare_yaml_readers(mp_buffer_str(&text), any_chunks(&chance));
		if (verdict == READERS_DIFFER)
			fail_msg("they differ at seed %" PRIu64, seed);
		verdicts[verdict]++;
	}
	assert_true(verdicts[BOTH_READ] > MUTATIONS / 20 && verdicts[BOTH_REFUSE] > MUTATIONS / 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_reads_as_in_libyaml),
		cmocka_unit_test(no_usual_spelling_needs_libyaml),
		cmocka_unit_test(what_python_writes_takes_the_fast_path),
		cmocka_unit_test(an_odd_spot_costs_only_itself),
		cmocka_unit_test(no_shortcut_is_sought_in_a_comment),
		cmocka_unit_test(mutated_text_is_read_or_refused_as_in_libyaml),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
