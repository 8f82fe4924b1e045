libmpcore_a_SOURCES += \
	%D%/pprof.c %D%/pprof.h
EXTRA_DIST += formats/pprof/README.md
