libmpcore_a_SOURCES += \
	%D%/collect.c %D%/collect.h \
	%D%/compare.c %D%/compare.h \
	%D%/destination.c %D%/destination.h \
	%D%/families.c %D%/families.h \
	%D%/inputs.c %D%/inputs.h \
	%D%/merge.c %D%/merge.h \
	%D%/profile_folder.c %D%/profile_folder.h \
	%D%/reshape.c %D%/reshape.h \
	%D%/save.c %D%/save.h \
	%D%/size_limit.c %D%/size_limit.h \
	%D%/source.c %D%/source.h \
	%D%/sum.c %D%/sum.h \
	%D%/verify.c %D%/verify.h
