libmpcore_a_SOURCES += \
	%D%/arena.c %D%/arena.h \
	%D%/blake3.c \
	%D%/buffer.c %D%/buffer.h \
	%D%/bytes.h \
	%D%/clock.h \
	%D%/compiler.h \
	%D%/compress.c %D%/compress.h \
	%D%/cpu_quota.c %D%/cpu_quota.h \
	%D%/cursor.c %D%/cursor.h \
	%D%/demangle.c %D%/demangle.h \
	%D%/directory.c %D%/directory.h \
	%D%/error.c %D%/error.h \
	%D%/escape.c %D%/escape.h \
	%D%/file_tree.c %D%/file_tree.h \
	%D%/hash.c %D%/hash.h \
	%D%/identity.h \
	%D%/in_order.c %D%/in_order.h \
	%D%/index.c %D%/index.h \
	%D%/input.c %D%/input.h \
	%D%/json.c %D%/json.h \
	%D%/keyed.c %D%/keyed.h \
	%D%/log.c %D%/log.h \
	%D%/output.c %D%/output.h \
	%D%/parallel.c %D%/parallel.h \
	%D%/paths.c %D%/paths.h \
	%D%/replacement.c %D%/replacement.h \
	%D%/repository.c %D%/repository.h \
	%D%/rules.c %D%/rules.def %D%/rules.h \
	%D%/sorted.c %D%/sorted.h \
	%D%/str.c %D%/str.h \
	%D%/strings.c %D%/strings.h \
	%D%/table.c %D%/table.h \
	%D%/units.c %D%/units.h \
	%D%/vec.c %D%/vec.h \
	%D%/words.c %D%/words.h
