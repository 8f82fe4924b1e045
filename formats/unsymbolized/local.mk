libmpcore_a_SOURCES += \
	formats/unsymbolized/read.c \
	formats/unsymbolized/unsymbolized.h \
	formats/unsymbolized/write.c
EXTRA_DIST += formats/unsymbolized/README.md
