libmpcore_a_SOURCES += \
	%D%/frame_states.c %D%/frame_states.h \
	%D%/inventory.c %D%/inventory.h
