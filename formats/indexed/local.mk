libmpcore_a_SOURCES += \
	formats/indexed/annex.c \
	formats/indexed/annex.h \
	formats/indexed/container.c \
	formats/indexed/damage.h \
	formats/indexed/data_access.c \
	formats/indexed/data_access.h \
	formats/indexed/hash_table.c \
	formats/indexed/hash_table.h \
	formats/indexed/ids.c \
	formats/indexed/ids.h \
	formats/indexed/indexed.h \
	formats/indexed/section.h \
	formats/indexed/section_read.c \
	formats/indexed/section_write.c \
	formats/indexed/stack_array.h \
	formats/indexed/stack_array_read.c \
	formats/indexed/stack_array_write.c \
	formats/indexed/target.c \
	formats/indexed/target.h
EXTRA_DIST += formats/indexed/README.md
