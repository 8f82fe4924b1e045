libmpcore_a_SOURCES += \
	%D%/gcov.h \
	%D%/layout.h \
	%D%/look_ups.c %D%/look_ups.h \
	%D%/read.c \
	%D%/write.c
EXTRA_DIST += formats/gcov/README.md
