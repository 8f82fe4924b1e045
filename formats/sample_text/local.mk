libmpcore_a_SOURCES += \
	%D%/names.c %D%/names.h \
	%D%/read.c \
	%D%/sample_text.h \
	%D%/words.c %D%/words.h \
	%D%/write.c
EXTRA_DIST += formats/sample_text/README.md
