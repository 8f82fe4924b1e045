libmpcore_a_SOURCES += \
	formats/yaml/builder.c \
	formats/yaml/builder.h \
	formats/yaml/data_shapes.c \
	formats/yaml/events.c \
	formats/yaml/events.h \
	formats/yaml/heap_shapes.c \
	formats/yaml/nodes.c \
	formats/yaml/nodes.h \
	formats/yaml/parser.c \
	formats/yaml/parser.h \
	formats/yaml/read.c \
	formats/yaml/recogniser.c \
	formats/yaml/recogniser.h \
	formats/yaml/scalars.c \
	formats/yaml/scalars.h \
	formats/yaml/shapes.h \
	formats/yaml/write.c \
	formats/yaml/yaml.h
EXTRA_DIST += formats/yaml/README.md
