libmpcore_a_SOURCES += \
	formats/folded/folded.c \
	formats/folded/folded.h
EXTRA_DIST += formats/folded/README.md
