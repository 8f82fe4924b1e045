libmpcore_a_SOURCES += \
	%D%/freshness.c %D%/freshness.h \
	%D%/freshness_checks.c %D%/freshness_checks.h \
	%D%/heap_checks.c %D%/heap_checks.h \
	%D%/recording_checks.c %D%/recording_checks.h \
	%D%/sample_checks.c %D%/sample_checks.h \
	%D%/verify.c %D%/verify.h
