// A part of a profile: so many contexts, with so many bytes or samples.
#ifndef MP_MODEL_VIEW_SHARE_H
#define MP_MODEL_VIEW_SHARE_H

#include "model/view/view.h"

struct mp_share {
	uint64_t contexts, weight, cold_weight;
};

static inline struct mp_share mp_share_of_context(const struct mp_view *view, mp_context_id context)
{
	uint64_t weight = mp_context_value(view, context, MP_WEIGHT);
	return (struct mp_share){1, weight, mp_context_heat(view, context) == MP_COLD ? weight : 0};
}

static inline void mp_add_share(struct mp_share *sum, struct mp_share more)
{
	sum->contexts += more.contexts;
	sum->weight = mp_saturating_add(sum->weight, more.weight);
	sum->cold_weight = mp_saturating_add(sum->cold_weight, more.cold_weight);
}

/** Into an open object, as docs/json.md describes a share. */
static inline void mp_json_share_members(struct mp_json *json, const struct mp_view_kind *kind, struct mp_share share)
{
	mp_json_u64(json, "contexts", share.contexts);
	mp_json_u64(json, kind->values[MP_WEIGHT].name, share.weight);
	if (kind->has_classes)
		mp_json_u64(json, "cold_bytes", share.cold_weight);
}

#endif
