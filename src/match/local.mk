libmpcore_a_SOURCES += \
	%D%/alignment.c %D%/alignment.h \
	%D%/allocators.c %D%/allocators.h \
	%D%/binary_inventory.c \
	%D%/builds.c %D%/builds.h \
	%D%/call_pairs.c \
	%D%/frame_states.c %D%/frame_states.h \
	%D%/gaps.c %D%/gaps.h \
	%D%/helpers.c %D%/helpers.h \
	%D%/inventory.c %D%/inventory.h \
	%D%/kinship.c %D%/kinship.h \
	%D%/lambdas.c %D%/lambdas.h \
	%D%/line_moves.c %D%/line_moves.h \
	%D%/lines.c %D%/lines.h \
	%D%/lookalikes.c %D%/lookalikes.h \
	%D%/pairer.c %D%/pairer.h \
	%D%/pairing.c %D%/pairing.h \
	%D%/pairs_by_calls.c \
	%D%/pairs_by_name.c \
	%D%/probe_pairs.c %D%/probe_pairs.h \
	%D%/profile_inventory.c \
	%D%/respelling.c %D%/respelling.h \
	%D%/route_costs.c %D%/route_costs.h \
	%D%/routes.c %D%/routes.h \
	%D%/shifts.c %D%/shifts.h \
	%D%/sources.c %D%/sources.h \
	%D%/text_pairs.c %D%/text_pairs.h \
	%D%/texts.c %D%/texts.h \
	%D%/tokens.c %D%/tokens.h \
	%D%/traffic.c %D%/traffic.h
