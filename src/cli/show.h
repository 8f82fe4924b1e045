// What the parts of `show` share.
#ifndef MP_CLI_SHOW_H
#define MP_CLI_SHOW_H

#include "base/table.h"
#include "jobs/view_inputs.h"
#include "model/view/ranking.h"

struct mp_show {
	struct mp_view view;
	struct mp_input_facts facts;
	size_t file_count;
	const char *path; // of the first
	struct mp_thresholds thresholds;

	bool is_filtered;
	mp_u32_vec contexts;             // all that pass the filter, the first `top` ranked
	mp_groups functions, call_paths; // of those, for a sampled kind

	size_t top;    // rows of each list
	size_t frames; // of each stack in a table; 0 for whole stacks
	bool has_color;
};

struct mp_subtotal {
	size_t contexts;
	uint64_t weight;
};

struct mp_subtotal mp_selected_total(const struct mp_show *show);
struct mp_subtotal mp_class_total(const struct mp_view *view, enum mp_heat heat);

/** What the file is and what it adds up to. */
MP_MUST_USE struct mp_error *mp_put_facts(struct mp_buffer *out, const struct mp_show *show);
MP_MUST_USE struct mp_error *mp_json_facts(struct mp_json *json, const struct mp_show *show);

/** The ranked lists. */
MP_MUST_USE struct mp_error *mp_put_rankings(struct mp_buffer *out, const struct mp_show *show);
/** One context in full, with the reason for its class. */
MP_MUST_USE struct mp_error *mp_put_explanation(struct mp_buffer *out, const struct mp_show *show,
												mp_context_id context);
MP_MUST_USE struct mp_error *mp_put_show_json(struct mp_buffer *out, const struct mp_show *show);

#endif
