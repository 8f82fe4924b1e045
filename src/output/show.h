// What `show` says. The facts are gathered once, and the formats only lay them out.
#ifndef MP_OUTPUT_SHOW_H
#define MP_OUTPUT_SHOW_H

#include "base/table.h"
#include "model/profile.h"
#include "model/view/ranking.h"
#include "symbolize/recording.h"

struct mp_subtotal {
	size_t contexts;
	uint64_t weight;
	uint64_t samples; // where the weight is one of events
};

/** Set the first group of fields, and gather the rest. */
struct mp_show {
	const struct mp_view *view;                 // finished
	const struct mp_profile *profile;           // NULL unless the input is one profile
	const struct mp_recording_facts *recording; // NULL unless the inputs are recordings
	size_t file_count;
	const char *path; // of the first; NULL if it is not from a file
	struct mp_thresholds thresholds;
	struct mp_context_filter filter;
	const char *order; // the name of a value, "live", "inclusive", or "" for the weight
	size_t top;        // rows of each list
	size_t frames;     // of each stack in a table; 0 for whole stacks
	bool has_color;

	uint64_t readers; // a bit for each clang release that reads the heap profile as it stands
	double density;   // of the sample profile
	struct mp_subtotal classes[MP_HOT + 1], selected;
	double live_bytes;     // of a heap profile
	uint32_t ranked_value; // as mp_rank_contexts takes it
	bool is_filtered, is_by_inclusive;
	mp_u32_vec contexts;             // all that pass the filter, the first `top` ranked
	mp_u64_vec ids;                  // clang's, of those first contexts of a heap profile
	mp_groups functions, call_paths; // of all that pass, for a sampled kind
};

MP_MUST_USE struct mp_error *mp_show_gather(struct mp_show *show);
/** Only what the head says, which needs no filter, order or top. */
MP_MUST_USE struct mp_error *mp_show_gather_head(struct mp_show *show);
void mp_show_deinit(struct mp_show *show);

MP_MUST_USE struct mp_error *mp_put_show_text(struct mp_buffer *out, const struct mp_show *show);
void mp_put_show_json(struct mp_buffer *out, const struct mp_show *show);
/** `top` counts its rows, which are functions. */
MP_MUST_USE struct mp_error *mp_put_show_csv(struct mp_buffer *out, const struct mp_show *show, size_t top);

/** The page ranks for itself, so only the head need be gathered. It opens with the amount `value`. `title` may be
 * NULL. */
MP_MUST_USE struct mp_error *mp_put_show_html(struct mp_buffer *out, const struct mp_show *show, size_t value,
											  const char *title, const struct mp_log *log);

/** Why a context has its class. */
struct mp_class_reasons {
	bool lives_long, is_seldom_used;
	bool has_discordant_sites; // so its means do not give its class
};

struct mp_class_reasons mp_class_reasons_of(const struct mp_show *show, mp_context_id context);
/** "on average: too short to be cold, which takes at least 200 s", to follow the lifetime. */
void mp_put_lifetime_reason(struct mp_buffer *out, const struct mp_thresholds *thresholds, bool lives_long);
/** The like, to follow the density. */
void mp_put_density_reason(struct mp_buffer *out, const struct mp_thresholds *thresholds, bool is_seldom_used);
extern const char mp_discordant_sites_reason[];
/** A row of a label and a fact, on what makes a context cold or hot. */
void mp_add_class_thresholds(struct mp_table *table, const struct mp_thresholds *thresholds);
/** "on average, over a run of 4.5 s", to follow the live bytes. */
void mp_put_live_basis(struct mp_buffer *out, const struct mp_view *view);

// The parts of the text.
/** Rows of a label and a fact. */
void mp_add_show_head(struct mp_table *table, const struct mp_show *show);
MP_MUST_USE struct mp_error *mp_put_rankings(struct mp_buffer *out, const struct mp_show *show);
/** The first context in full, with the reason for its class. */
MP_MUST_USE struct mp_error *mp_put_explanation(struct mp_buffer *out, const struct mp_show *show);

#endif
