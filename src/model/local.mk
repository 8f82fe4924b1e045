libmpcore_a_SOURCES += \
	src/model/counters.c \
	src/model/counters.h \
	src/model/data_access.c \
	src/model/data_access.h \
	src/model/heap.c \
	src/model/heap.h \
	src/model/heat.c \
	src/model/heat.h \
	src/model/limits.h \
	src/model/metrics.c \
	src/model/metrics.h \
	src/model/names.c \
	src/model/names.h \
	src/model/profile.c \
	src/model/profile.h \
	src/model/sample_merge.c \
	src/model/sample_merge.h \
	src/model/sample_order.c \
	src/model/sample_order.h \
	src/model/sample_summary.c \
	src/model/sample_summary.h \
	src/model/sample_table.c \
	src/model/sample_table.h \
	src/model/samples.c \
	src/model/samples.h \
	src/model/stacks.c \
	src/model/stacks.h
