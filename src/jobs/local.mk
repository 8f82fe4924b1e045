libmpcore_a_SOURCES += \
	%D%/combiner.h \
	%D%/counter_combiner.c \
	%D%/heap_combiner.c \
	%D%/inputs.c %D%/inputs.h \
	%D%/load.c %D%/load.h \
	%D%/load_view.c %D%/load_view.h \
	%D%/merge.c %D%/merge.h \
	%D%/sample_combiner.c \
	%D%/save.c %D%/save.h \
	%D%/verify.c %D%/verify.h \
	%D%/view_inputs.c %D%/view_inputs.h
