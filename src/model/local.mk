libmpcore_a_SOURCES += \
	%D%/account.c %D%/account.h \
	%D%/heap/addresses.c %D%/heap/addresses.h \
	%D%/heap/advice.c %D%/heap/advice.h \
	%D%/heap/canonical.c %D%/heap/canonical.h \
	%D%/heap/columns.c %D%/heap/columns.h \
	%D%/heap/copies.c %D%/heap/copies.h \
	%D%/heap/data_access.c %D%/heap/data_access.h \
	%D%/heap/data_access_merge.c %D%/heap/data_access_merge.h \
	%D%/heap/heat.c %D%/heap/heat.h \
	%D%/heap/holders.c %D%/heap/holders.h \
	%D%/heap/ids.c %D%/heap/ids.h \
	%D%/heap/merge.c %D%/heap/merge.h \
	%D%/heap/merge_records.c %D%/heap/merge_records.h \
	%D%/heap/metrics.c %D%/heap/metrics.h \
	%D%/heap/records.c %D%/heap/records.h \
	%D%/heap/releases.c %D%/heap/releases.h \
	%D%/heap/rewrite.c %D%/heap/rewrite.h \
	%D%/kind.c %D%/kind.h \
	%D%/limits.h \
	%D%/names.c %D%/names.h \
	%D%/profile.c %D%/profile.h \
	%D%/sample/checksums.c %D%/sample/checksums.h \
	%D%/sample/context_text.c %D%/sample/context_text.h \
	%D%/sample/counters.c %D%/sample/counters.h \
	%D%/sample/counts.h \
	%D%/sample/discriminator.c %D%/sample/discriminator.h \
	%D%/sample/line_ends.h \
	%D%/sample/flatten.c %D%/sample/flatten.h \
	%D%/sample/merge.c %D%/sample/merge.h \
	%D%/sample/nodes.c %D%/sample/nodes.h \
	%D%/sample/order.c %D%/sample/order.h \
	%D%/sample/relabel.c %D%/sample/relabel.h \
	%D%/sample/rewrite.c %D%/sample/rewrite.h \
	%D%/sample/samples.c %D%/sample/samples.h \
	%D%/sample/sum.c %D%/sample/sum.h \
	%D%/sample/summary.c %D%/sample/summary.h \
	%D%/sample/table.c %D%/sample/table.h \
	%D%/stack_batch.c %D%/stack_batch.h \
	%D%/stack_order.c %D%/stack_order.h \
	%D%/stacks.c %D%/stacks.h \
	%D%/tallies.c %D%/tallies.h \
	%D%/view/heap_view.c \
	%D%/view/labels.c %D%/view/labels.h \
	%D%/view/labels_apart.c \
	%D%/view/libraries.c %D%/view/libraries.h \
	%D%/view/live.c %D%/view/live.h \
	%D%/view/namesakes.c %D%/view/namesakes.h \
	%D%/view/periods.c %D%/view/periods.h \
	%D%/view/profile_view.c %D%/view/profile_view.h \
	%D%/view/ranking.c %D%/view/ranking.h \
	%D%/view/sample_view.c \
	%D%/view/selection.c %D%/view/selection.h \
	%D%/view/share.h \
	%D%/view/view.c %D%/view/view.h
