libmpcore_a_SOURCES += \
	%D%/fates.c %D%/fates.h \
	%D%/heap.c \
	%D%/rebase.c %D%/rebase.h \
	%D%/sample_plan.c %D%/sample_plan.h \
	%D%/samples.c \
	%D%/seats.c %D%/seats.h \
	%D%/symbol_list.c %D%/symbol_list.h
