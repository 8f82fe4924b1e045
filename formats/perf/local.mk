libmpcore_a_SOURCES += \
	%D%/batch.h \
	%D%/data.c %D%/data.h \
	%D%/data_choice.c \
	%D%/data_events.c \
	%D%/data_header.c \
	%D%/data_records.c \
	%D%/data_samples.c \
	%D%/halves.c %D%/halves.h \
	%D%/mappings.c %D%/mappings.h \
	%D%/processes.c %D%/processes.h \
	%D%/recording.c %D%/recording.h \
	%D%/scan.c %D%/scan.h \
	%D%/script.c %D%/script.h \
	%D%/script_mmap.c \
	%D%/script_repeats.c %D%/script_repeats.h \
	%D%/script_samples.c \
	%D%/summary.c %D%/summary.h \
	%D%/timeline.c %D%/timeline.h
EXTRA_DIST += formats/perf/README.md
