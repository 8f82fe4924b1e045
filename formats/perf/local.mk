libmpcore_a_SOURCES += \
	formats/perf/batch.h \
	formats/perf/data.c \
	formats/perf/data.h \
	formats/perf/data_events.c \
	formats/perf/data_header.c \
	formats/perf/data_records.c \
	formats/perf/data_samples.c \
	formats/perf/mappings.c \
	formats/perf/mappings.h \
	formats/perf/processes.c \
	formats/perf/processes.h \
	formats/perf/recording.c \
	formats/perf/recording.h \
	formats/perf/scan.c \
	formats/perf/scan.h \
	formats/perf/script.c \
	formats/perf/script.h \
	formats/perf/script_mmap.c \
	formats/perf/script_repeats.c \
	formats/perf/script_repeats.h \
	formats/perf/script_samples.c \
	formats/perf/summary.c \
	formats/perf/summary.h \
	formats/perf/timeline.c \
	formats/perf/timeline.h
EXTRA_DIST += formats/perf/README.md
