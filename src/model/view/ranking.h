// Choosing, grouping and ordering the contexts of a view. No order depends on how the profile was stored.
#ifndef MP_MODEL_VIEW_RANKING_H
#define MP_MODEL_VIEW_RANKING_H

#include "model/view/view.h"

/** All zeros chooses every context. */
struct mp_context_filter {
	const char *function; // a part of the symbol or demangled name of any frame
	int heat_plus_one;
	const char *id; // clang's context id: its first digits in hex after "0x", or all of it in decimal
};

/** Appends the contexts that pass. */
MP_MUST_USE struct mp_error *mp_select_contexts(const struct mp_view *view, const struct mp_context_filter *filter,
												mp_u32_vec *contexts);
/** Whether the first comes before the second, by weight. */
bool mp_outranks(const struct mp_view *view, mp_context_id first, mp_context_id second);
/** In place of a value, for the bytes that are alive on average. */
enum { MP_BY_LIVE_BYTES = MP_MAX_VALUES };
/** Puts the first `top` in place, by a falling value, or by its mean over the allocations if it is no amount. */
void mp_rank_contexts(const struct mp_view *view, size_t value, size_t top, mp_u32_vec *contexts);

/** A function, or a function under one path of calls. */
struct mp_group {
	mp_context_id context; // one of those in which it occurs,
	uint32_t level;        // and where
	uint64_t own;          // the weight of the contexts whose leaf it is
	uint64_t inclusive;    // of those that have it anywhere, each once
};

typedef MP_VEC(struct mp_group) mp_groups;

enum mp_grouping { MP_BY_FUNCTION, MP_BY_CALL_PATH };

/** Fills `groups`, which must be empty, by falling own or inclusive weight. */
MP_MUST_USE struct mp_error *mp_group_contexts(const struct mp_view *view, const mp_u32_vec *contexts,
											   enum mp_grouping grouping, bool ranks_inclusive, mp_groups *groups);

#endif
