libmpcore_a_SOURCES += \
	%D%/checks.c %D%/checks.h \
	%D%/decode.c %D%/decode.h \
	%D%/encode.c %D%/encode.h \
	%D%/layout.h \
	%D%/read.c \
	%D%/sample_binary.h \
	%D%/write.c
EXTRA_DIST += formats/sample_binary/README.md
