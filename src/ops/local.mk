libmpcore_a_SOURCES += \
	src/ops/inputs.c \
	src/ops/inputs.h \
	src/ops/load.c \
	src/ops/load.h \
	src/ops/load_view.c \
	src/ops/load_view.h \
	src/ops/naming.c \
	src/ops/naming.h \
	src/ops/ranking.c \
	src/ops/ranking.h \
	src/ops/save.c \
	src/ops/save.h
