libmpcore_a_SOURCES += \
	formats/sample_text/read.c \
	formats/sample_text/sample_text.h \
	formats/sample_text/words.c \
	formats/sample_text/words.h \
	formats/sample_text/write.c
EXTRA_DIST += formats/sample_text/README.md
