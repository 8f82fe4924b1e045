libmpcore_a_SOURCES += \
	%D%/collisions.c %D%/collisions.h \
	%D%/fates.c %D%/fates.h \
	%D%/frames.c %D%/frames.h \
	%D%/heap.c \
	%D%/legs.c %D%/legs.h \
	%D%/names.c %D%/names.h \
	%D%/rebase.c %D%/rebase.h \
	%D%/sample_plan.c %D%/sample_plan.h \
	%D%/samples.c \
	%D%/seats.c %D%/seats.h \
	%D%/stacks.c %D%/stacks.h \
	%D%/symbol_list.c %D%/symbol_list.h
