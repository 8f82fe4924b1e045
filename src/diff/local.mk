libmpcore_a_SOURCES += \
	%D%/align.c \
	%D%/blame.c %D%/blame.h \
	%D%/diff.c %D%/diff.h \
	%D%/exact.c %D%/exact.h \
	%D%/facts.c %D%/facts.h \
	%D%/flips.c \
	%D%/groups.c %D%/groups.h \
	%D%/leftovers.c \
	%D%/match.c %D%/match.h \
	%D%/renames.c \
	%D%/runs.c %D%/runs.h \
	%D%/significance.c %D%/significance.h \
	%D%/tally.c %D%/tally.h
