mpconv_SOURCES += \
	%D%/arguments.c %D%/arguments.h \
	%D%/commands.c %D%/commands.h \
	%D%/completion.c \
	%D%/convert.c \
	%D%/diff.c \
	%D%/edit.c \
	%D%/finishing.c \
	%D%/generate.c \
	%D%/help.c %D%/help.h \
	%D%/job.c %D%/job.h \
	%D%/main.c \
	%D%/manual.c \
	%D%/merge.c \
	%D%/optimisers.c %D%/optimisers.h \
	%D%/options.c %D%/options.h \
	%D%/profgen.c \
	%D%/profgen_all.c %D%/profgen_all.h \
	%D%/profgen_job.c %D%/profgen_job.h \
	%D%/profgen_options.c %D%/profgen_options.h \
	%D%/progress.c %D%/progress.h \
	%D%/reading.c %D%/reading.h \
	%D%/rebase.c \
	%D%/reports.c %D%/reports.h \
	%D%/reshaping.c %D%/reshaping.h \
	%D%/response_files.c %D%/response_files.h \
	%D%/scopes.c %D%/scopes.h \
	%D%/session.c %D%/session.h \
	%D%/show.c \
	%D%/thresholds.c %D%/thresholds.h \
	%D%/verify.c \
	%D%/writing.c %D%/writing.h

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
