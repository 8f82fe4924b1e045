libmpcore_a_SOURCES += \
	formats/registry.c \
	formats/registry.h
