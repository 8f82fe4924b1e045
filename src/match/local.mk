libmpcore_a_SOURCES += \
	%D%/frame_states.c %D%/frame_states.h
