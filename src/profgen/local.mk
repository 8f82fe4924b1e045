libmpcore_a_SOURCES += \
	%D%/booking.c %D%/booking.h \
	%D%/books.c %D%/books.h \
	%D%/call_order.c %D%/call_order.h \
	%D%/code_cache.c %D%/code_cache.h \
	%D%/cold_contexts.c %D%/cold_contexts.h \
	%D%/collect.c %D%/collect.h \
	%D%/context_builder.c %D%/context_builder.h \
	%D%/context_lists.c %D%/context_lists.h \
	%D%/context_tree.c %D%/context_tree.h \
	%D%/coverage.c %D%/coverage.h \
	%D%/estimate.c %D%/estimate.h \
	%D%/finish.c %D%/finish.h \
	%D%/flow.c %D%/flow.h \
	%D%/functions.c %D%/functions.h \
	%D%/generate.c %D%/generate.h \
	%D%/generators.h \
	%D%/line_contexts.c \
	%D%/llvm_habits.h \
	%D%/nesting.c %D%/nesting.h \
	%D%/outcomes.c %D%/outcomes.h \
	%D%/pass.c %D%/pass.h \
	%D%/plain_generator.c \
	%D%/preinliner.c %D%/preinliner.h \
	%D%/probe_callers.c %D%/probe_callers.h \
	%D%/probe_contexts.c \
	%D%/program.c %D%/program.h \
	%D%/program_open.c \
	%D%/promotion.c %D%/promotion.h \
	%D%/recent_counts.h \
	%D%/recursion.c %D%/recursion.h \
	%D%/regions.c %D%/regions.h \
	%D%/roll_call.c %D%/roll_call.h \
	%D%/roster.c %D%/roster.h \
	%D%/routing.c %D%/routing.h \
	%D%/size_tracker.c %D%/size_tracker.h \
	%D%/source_rows.c %D%/source_rows.h \
	%D%/tail_calls.c %D%/tail_calls.h \
	%D%/translator.c %D%/translator.h \
	%D%/unwinder.c %D%/unwinder.h \
	%D%/unwinder_callers.c \
	%D%/unwinder_contexts.c \
	%D%/unwinder_pointers.c \
	%D%/weighing.c %D%/weighing.h
