libmpcore_a_SOURCES += \
	%D%/blame.c %D%/blame.h \
	%D%/causes.c %D%/causes.h \
	%D%/diff.c %D%/diff.h \
	%D%/entries.c %D%/entries.h \
	%D%/exact.c %D%/exact.h \
	%D%/expectation.c %D%/expectation.h \
	%D%/facts.c %D%/facts.h \
	%D%/flips.c \
	%D%/gate.c %D%/gate.h \
	%D%/leftovers.c \
	%D%/match.c %D%/match.h \
	%D%/paths.c \
	%D%/places.c \
	%D%/runs.c %D%/runs.h \
	%D%/scale.c \
	%D%/significance.c %D%/significance.h \
	%D%/spread.c %D%/spread.h \
	%D%/tally.h \
	%D%/votes.c %D%/votes.h
