libmpcore_a_SOURCES += \
	%D%/fates.c %D%/fates.h \
	%D%/heap.c \
	%D%/rebase.c %D%/rebase.h \
	%D%/samples.c
