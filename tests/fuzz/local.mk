# In `make check` a fuzz target gets its main from this library, by way of the default LDADD.
check_LIBRARIES = tests/fuzz/libreplay.a
tests_fuzz_libreplay_a_SOURCES = tests/fuzz/replay.c tests/fuzz/fuzz.h

fuzz_targets =
fuzz_targets += tests/fuzz/sample_text_fuzz tests/fuzz/extbinary_fuzz tests/fuzz/gcov_fuzz
fuzz_targets += tests/fuzz/yaml_fuzz tests/fuzz/indexed_fuzz tests/fuzz/annex_fuzz
fuzz_targets += tests/fuzz/raw_fuzz
fuzz_targets += tests/fuzz/perf_data_fuzz tests/fuzz/perf_script_fuzz tests/fuzz/unsymbolized_fuzz
EXTRA_DIST += tests/fuzz/recording.h
fuzz_targets += tests/fuzz/verify_fuzz
fuzz_targets += tests/fuzz/dwarf_fuzz tests/fuzz/line_table_fuzz
fuzz_targets += tests/fuzz/probes_fuzz
fuzz_targets += tests/fuzz/calls_fuzz tests/fuzz/tokens_fuzz
fuzz_targets += tests/fuzz/budgets_fuzz tests/fuzz/words_fuzz tests/fuzz/name_lists_fuzz

check_PROGRAMS += $(fuzz_targets)
TESTS += $(fuzz_targets)
EXTRA_DIST += tests/fuzz/README.md

print-libs:
	@echo $(DEPENDENCY_LIBS) -lm
