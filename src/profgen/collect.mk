# From recordings to address counters.
if PROFGEN
libmpcore_a_SOURCES += \
	src/profgen/code_cache.c \
	src/profgen/code_cache.h \
	src/profgen/collect.c \
	src/profgen/collect.h \
	src/profgen/outcomes.c \
	src/profgen/outcomes.h \
	src/profgen/recursion.c \
	src/profgen/recursion.h \
	src/profgen/unwinder.c \
	src/profgen/unwinder.h \
	src/profgen/unwinder_contexts.c
endif
