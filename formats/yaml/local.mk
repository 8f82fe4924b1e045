libmpcore_a_SOURCES += \
	%D%/builder.c %D%/builder.h \
	%D%/chunks.c %D%/chunks.h \
	%D%/compact.c %D%/compact.h \
	%D%/counter_runs.c \
	%D%/data_shapes.c \
	%D%/events.c %D%/events.h \
	%D%/frame_runs.c \
	%D%/heap_shapes.c \
	%D%/layout.h \
	%D%/nodes.c %D%/nodes.h \
	%D%/pairs.h \
	%D%/parser.c %D%/parser.h \
	%D%/printed.h \
	%D%/read.c \
	%D%/recogniser.c %D%/recogniser.h \
	%D%/relay.c %D%/relay.h \
	%D%/scalars.c %D%/scalars.h \
	%D%/schema.c \
	%D%/shapes.h \
	%D%/shortcuts.c %D%/shortcuts.h \
	%D%/site_runs.c \
	%D%/spellings.c %D%/spellings.h \
	%D%/tokens.c %D%/tokens.h \
	%D%/write.c %D%/write_data.c %D%/write_records.c \
	%D%/yaml.h
EXTRA_DIST += formats/yaml/README.md
