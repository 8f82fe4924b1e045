# One non-recursive build. Each folder lists its own files in a local.mk.
AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/src -I$(srcdir) $(DEPENDENCY_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -fPIC -fvisibility=hidden $(WARNING_CFLAGS)
ARFLAGS = cr
core_libs = libmpcore.a $(DEPENDENCY_LIBS) -lm
# The default serves the unit tests and the fuzz targets.
LDADD = tests/fuzz/libreplay.a libmpapi.a $(core_libs) $(CMOCKA_LIBS)

# Everything below the public functions and the command line.
noinst_LIBRARIES = libmpcore.a
libmpcore_a_SOURCES =

bin_PROGRAMS = mpconv
mpconv_SOURCES =
mpconv_LDADD = $(core_libs)

check_PROGRAMS =
TESTS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = README.md CHANGELOG.md CONTRIBUTING.md docs scripts action.yml .pre-commit-hooks.yaml

include src/base/local.mk
include src/model/local.mk
include src/binary/local.mk
include formats/local.mk
include formats/bolt/local.mk
include formats/folded/local.mk
include formats/gcov/local.mk
include formats/html/local.mk
include formats/indexed/local.mk
include formats/perf/local.mk
include formats/pprof/local.mk
include formats/raw/local.mk
include formats/sample_binary/local.mk
include formats/sample_text/local.mk
include formats/unsymbolized/local.mk
include formats/yaml/local.mk
include src/symbolize/local.mk
include src/match/local.mk
include src/hints/local.mk
include src/edit/local.mk
include src/profgen/local.mk
include src/budgets/local.mk
include src/diff/local.mk
include src/verify/local.mk
include src/rebase/local.mk
include src/output/local.mk
include src/jobs/local.mk
include src/api/local.mk
include src/cli/local.mk
include src/cli/static.mk
include cmake/local.mk
include tests/local.mk
include tests/fuzz/local.mk
include bench/local.mk
include fleet/local.mk

print-lint-flags:
	@echo -I$(abs_builddir) -I$(abs_srcdir)/src -I$(abs_srcdir) $(filter-out -I$(srcdir) -I$(srcdir)/src,$(AM_CPPFLAGS)) $(AM_CFLAGS)
