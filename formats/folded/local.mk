libmpcore_a_SOURCES += \
	%D%/folded.c %D%/folded.h
EXTRA_DIST += formats/folded/README.md
