libmpcore_a_SOURCES += \
	%D%/blocks.c %D%/blocks.h \
	%D%/dump.c %D%/dump.h \
	%D%/raw.h \
	%D%/read.c \
	%D%/runs.c %D%/runs.h \
	%D%/segments.c %D%/segments.h
EXTRA_DIST += formats/raw/README.md
