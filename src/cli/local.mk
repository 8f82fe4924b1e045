mpconv_SOURCES += \
	src/cli/binaries.c \
	src/cli/binaries.h \
	src/cli/commands.c \
	src/cli/commands.h \
	src/cli/completion.c \
	src/cli/convert.c \
	src/cli/convert.h \
	src/cli/diff.c \
	src/cli/generate.c \
	src/cli/generate.h \
	src/cli/help.c \
	src/cli/help.h \
	src/cli/main.c \
	src/cli/manual.c \
	src/cli/merge.c \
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
	src/cli/show.c \
	src/cli/show.h \
	src/cli/show_facts.c \
	src/cli/show_json.c \
	src/cli/show_text.c \
	src/cli/thresholds.c \
	src/cli/thresholds.h \
	src/cli/verify.c \
	src/cli/verify.h \
	src/cli/verify_ci.c \
	src/cli/verify_json.c \
	src/cli/verify_text.c \
	src/cli/writing.c \
	src/cli/writing.h

# Made by the program itself, from its tables of options.
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
nodist_man1_MANS = mpconv.1
bashcompletion_DATA = completion/mpconv
zshcompletion_DATA = completion/_mpconv
CLEANFILES += mpconv.1 completion/mpconv completion/_mpconv

generate = $(AM_V_GEN)$(MKDIR_P) $(@D) && ./mpconv generate $(1) >$@.new && mv $@.new $@
mpconv.1: mpconv
	$(call generate,man)
completion/mpconv: mpconv
	$(call generate,bash)
completion/_mpconv: mpconv
	$(call generate,zsh)
