libmpcore_a_SOURCES += \
	src/ops/combiner.h \
	src/ops/frame_states.c \
	src/ops/frame_states.h \
	src/ops/freshness.c \
	src/ops/freshness.h \
	src/ops/heap_combiner.c \
	src/ops/inputs.c \
	src/ops/inputs.h \
	src/ops/load.c \
	src/ops/load.h \
	src/ops/load_view.c \
	src/ops/load_view.h \
	src/ops/merge.c \
	src/ops/merge.h \
	src/ops/modules.c \
	src/ops/modules.h \
	src/ops/naming.c \
	src/ops/naming.h \
	src/ops/ranking.c \
	src/ops/ranking.h \
	src/ops/sample_combiner.c \
	src/ops/save.c \
	src/ops/save.h \
	src/ops/spot_frames.c \
	src/ops/spot_frames.h \
	src/ops/symbolize.c \
	src/ops/symbolize.h
