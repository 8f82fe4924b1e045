libmpcore_a_SOURCES += \
	formats/raw/dump.c \
	formats/raw/dump.h \
	formats/raw/raw.h \
	formats/raw/read.c \
	formats/raw/runs.c \
	formats/raw/runs.h \
	formats/raw/segments.c \
	formats/raw/segments.h
EXTRA_DIST += formats/raw/README.md
