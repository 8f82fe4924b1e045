libmpcore_a_SOURCES += \
	%D%/edit.c %D%/edit.h
