libmpcore_a_SOURCES += \
	%D%/early_inlining.c %D%/early_inlining.h \
	%D%/hints.c %D%/hints.h \
	%D%/needs.c %D%/needs.h \
	%D%/prediction.c %D%/prediction.h
