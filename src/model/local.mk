libmpcore_a_SOURCES += \
	%D%/counters.c \
	%D%/counters.h \
	%D%/data_access.c \
	%D%/data_access.h \
	%D%/heap.c \
	%D%/heap.h \
	%D%/heat.c \
	%D%/heat.h \
	%D%/limits.h \
	%D%/metrics.c \
	%D%/metrics.h \
	%D%/names.c \
	%D%/names.h \
	%D%/profile.c \
	%D%/profile.h \
	%D%/stacks.c \
	%D%/stacks.h
