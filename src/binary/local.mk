libmpcore_a_SOURCES += \
	%D%/binaries.c %D%/binaries.h \
	%D%/code/blocks.c %D%/code/blocks.h \
	%D%/code/calls.c %D%/code/calls.h \
	%D%/code/code.c %D%/code/code.h \
	%D%/code/fit.c %D%/code/fit.h \
	%D%/code/instruction.c %D%/code/instruction.h \
	%D%/code/linkage_names.c %D%/code/linkage_names.h \
	%D%/code/switches.c %D%/code/switches.h \
	%D%/dwarf/abbreviations.c %D%/dwarf/abbreviations.h \
	%D%/dwarf/batch.c %D%/dwarf/batch.h \
	%D%/dwarf/class_lines.c %D%/dwarf/class_lines.h \
	%D%/dwarf/compilers.c %D%/dwarf/compilers.h \
	%D%/dwarf/constants.h \
	%D%/dwarf/declarations.c %D%/dwarf/declarations.h \
	%D%/dwarf/dwarf.c %D%/dwarf/dwarf.h \
	%D%/dwarf/entries.c %D%/dwarf/entries.h \
	%D%/dwarf/forms.c %D%/dwarf/forms.def %D%/dwarf/forms.h \
	%D%/dwarf/line_header.c \
	%D%/dwarf/line_rows.c \
	%D%/dwarf/line_table.h \
	%D%/dwarf/look_up.h \
	%D%/dwarf/package.c %D%/dwarf/package.h \
	%D%/dwarf/range_lists.c %D%/dwarf/range_lists.h \
	%D%/dwarf/sections.c %D%/dwarf/sections.h \
	%D%/dwarf/split.c %D%/dwarf/split.h \
	%D%/dwarf/survey.c %D%/dwarf/survey.h \
	%D%/dwarf/symbolizer.c %D%/dwarf/symbolizer.h \
	%D%/dwarf/unit_code.c %D%/dwarf/unit_code.h \
	%D%/dwarf/unit_index.c %D%/dwarf/unit_index.h \
	%D%/dwarf/units.c %D%/dwarf/units.h \
	%D%/dwarf/values.c %D%/dwarf/values.h \
	%D%/elf/compressed.c %D%/elf/compressed.h \
	%D%/elf/debug_files.c %D%/elf/debug_files.h \
	%D%/elf/file_search.c %D%/elf/file_search.h \
	%D%/elf/image.c %D%/elf/image.h \
	%D%/elf/symbol_map.c %D%/elf/symbol_map.h \
	%D%/pseudo_probes.c %D%/pseudo_probes.h \
	%D%/ranges.c %D%/ranges.h
