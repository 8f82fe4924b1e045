libmpcore_a_SOURCES += \
	%D%/edit.c %D%/edit.h \
	%D%/name_filter.c %D%/name_filter.h \
	%D%/name_lists.c %D%/name_lists.h \
	%D%/rename.c %D%/rename.h
