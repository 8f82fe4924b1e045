libmpcore_a_SOURCES += \
	%D%/binaries.c %D%/binaries.h \
	%D%/code/calls.c %D%/code/calls.h \
	%D%/code/code.c %D%/code/code.h \
	%D%/code/fit.c %D%/code/fit.h \
	%D%/code/instruction.c %D%/code/instruction.h \
	%D%/dwarf/batch.c %D%/dwarf/batch.h \
	%D%/dwarf/entries.c %D%/dwarf/entries.h \
	%D%/dwarf/line_table.c %D%/dwarf/line_table.h \
	%D%/dwarf/symbolizer.c %D%/dwarf/symbolizer.h \
	%D%/dwarf/units.c %D%/dwarf/units.h \
	%D%/elf/debug_files.c %D%/elf/debug_files.h \
	%D%/elf/image.c %D%/elf/image.h \
	%D%/elf/symbol_map.c %D%/elf/symbol_map.h \
	%D%/pseudo_probes.c %D%/pseudo_probes.h \
	%D%/ranges.c %D%/ranges.h
