libmpcore_a_SOURCES += \
	%D%/checks.h \
	%D%/freshness.c %D%/freshness.h \
	%D%/freshness_checks.c \
	%D%/heap_checks.c \
	%D%/recording_checks.c \
	%D%/sample_checks.c \
	%D%/site_checks.c \
	%D%/verify.c %D%/verify.h
