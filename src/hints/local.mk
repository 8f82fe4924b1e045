libmpcore_a_SOURCES += \
	%D%/hints.c %D%/hints.h \
	%D%/needs.c %D%/needs.h
