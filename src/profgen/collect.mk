libmpcore_a_SOURCES += \
	%D%/collect.h \
	%D%/recursion.c \
	%D%/recursion.h
