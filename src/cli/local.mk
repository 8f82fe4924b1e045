mpconv_SOURCES += \
	src/cli/binaries.c \
	src/cli/binaries.h \
	src/cli/commands.c \
	src/cli/commands.h \
	src/cli/convert.c \
	src/cli/help.c \
	src/cli/help.h \
	src/cli/main.c \
	src/cli/options.c \
	src/cli/options.h \
	src/cli/progress.c \
	src/cli/progress.h \
	src/cli/reading.c \
	src/cli/reading.h \
	src/cli/response_files.c \
	src/cli/response_files.h \
	src/cli/session.c \
	src/cli/session.h \
	src/cli/writing.c \
	src/cli/writing.h
