libmpcore_a_SOURCES += \
	formats/sample_text/sample_text.h \
	formats/sample_text/write.c
