libmpcore_a_SOURCES += \
	%D%/heap.c %D%/heap.h \
	%D%/losses.c %D%/losses.h \
	%D%/modules.c %D%/modules.h \
	%D%/naming.c %D%/naming.h \
	%D%/recorded_code.c %D%/recorded_code.h \
	%D%/recording.c %D%/recording.h \
	%D%/recording_names.c \
	%D%/recording_stacks.c %D%/recording_stacks.h \
	%D%/spot_frames.c %D%/spot_frames.h
