libmpcore_a_SOURCES += \
	%D%/read.c \
	%D%/unsymbolized.h \
	%D%/write.c
EXTRA_DIST += formats/unsymbolized/README.md
