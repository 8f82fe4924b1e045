libmpcore_a_SOURCES += \
	src/binary/batch.c \
	src/binary/batch.h \
	src/binary/binaries.c \
	src/binary/binaries.h \
	src/binary/calls.c \
	src/binary/calls.h \
	src/binary/debug_files.c \
	src/binary/debug_files.h \
	src/binary/entries.c \
	src/binary/entries.h \
	src/binary/image.c \
	src/binary/image.h \
	src/binary/line_table.c \
	src/binary/line_table.h \
	src/binary/pseudo_probes.c \
	src/binary/pseudo_probes.h \
	src/binary/ranges.c \
	src/binary/ranges.h \
	src/binary/symbol_map.c \
	src/binary/symbol_map.h \
	src/binary/symbolizer.c \
	src/binary/symbolizer.h \
	src/binary/units.c \
	src/binary/units.h
