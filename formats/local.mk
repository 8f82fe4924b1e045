libmpcore_a_SOURCES += \
	%D%/load_options.h \
	%D%/recognition.c %D%/recognition.h \
	%D%/registry.c %D%/registry.h
