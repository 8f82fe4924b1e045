AM_DEFAULT_SOURCE_EXT = .c
AM_TESTS_ENVIRONMENT = export MPCONV='$(abs_builddir)/mpconv' MPCONV_FIXTURES='$(abs_srcdir)/fixtures' \
	MPCONV_CC='$(CC) $(CFLAGS)' PYTEST='$(PYTEST)';

if HAVE_CMOCKA
# Each is one cmocka program, built from the .c file of its name.
unit_tests = \
	tests/unit/dwarf_test \
	tests/unit/line_table_test \
	tests/unit/heap_formats_test \
	tests/unit/yaml_test \
	tests/unit/heap_merge_test \
	tests/unit/cpu_quota_test \
	tests/unit/stacks_test \
	tests/unit/view_test \
	tests/unit/perf_test \
	tests/unit/samples_test \
	tests/unit/library_test \
	tests/unit/gates_test \
	tests/unit/rebase_test \
	tests/unit/out_of_memory_test \
	tests/unit/generators_test \
	tests/unit/machine_code_test \
	tests/unit/match_test \
	tests/unit/text_pairs_test \
	tests/unit/recursion_test \
	tests/unit/base_test

check_PROGRAMS += $(unit_tests)
TESTS += $(unit_tests)
else
TESTS += tests/no-cmocka
endif

# What the end-to-end tests run besides mpconv.
check_PROGRAMS += tests/tools/symbolize

TESTS += tests/run-e2e
EXTRA_DIST += tests/unit/support.h tests/unit/library_support.h tests/unit/loading.h tests/unit/yaml_readers.h
EXTRA_DIST += tests/unit/yaml_speller.h
EXTRA_DIST += tests/e2e fixtures tools/lbrtrace tests/run-e2e tests/no-cmocka
