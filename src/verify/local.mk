libmpcore_a_SOURCES += \
	%D%/build_checks.c \
	%D%/checks.h \
	%D%/freshness.c %D%/freshness.h \
	%D%/heap_checks.c \
	%D%/losses.c %D%/losses.h \
	%D%/muting.c %D%/muting.h \
	%D%/rebase_advice.c \
	%D%/recording_checks.c \
	%D%/sample_checks.c \
	%D%/site_checks.c \
	%D%/verify.c %D%/verify.h
