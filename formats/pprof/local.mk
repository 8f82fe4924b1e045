libmpcore_a_SOURCES += \
	formats/pprof/pprof.c \
	formats/pprof/pprof.h
EXTRA_DIST += formats/pprof/README.md
