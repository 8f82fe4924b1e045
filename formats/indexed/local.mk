libmpcore_a_SOURCES += \
	%D%/annex.c %D%/annex.h \
	%D%/container.c \
	%D%/counters.c %D%/counters.h \
	%D%/damage.h \
	%D%/data_access.c %D%/data_access.h \
	%D%/hash_table.c %D%/hash_table.h \
	%D%/indexed.h \
	%D%/section.h \
	%D%/section_read.c \
	%D%/section_write.c \
	%D%/stack_array.h \
	%D%/stack_array_read.c \
	%D%/stack_array_write.c \
	%D%/target.c %D%/target.h
EXTRA_DIST += formats/indexed/README.md
