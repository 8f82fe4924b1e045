libmpcore_a_SOURCES += \
	formats/sample_binary/decode.c \
	formats/sample_binary/decode.h \
	formats/sample_binary/encode.c \
	formats/sample_binary/encode.h \
	formats/sample_binary/layout.h \
	formats/sample_binary/read.c \
	formats/sample_binary/sample_binary.h \
	formats/sample_binary/write.c
EXTRA_DIST += formats/sample_binary/README.md
