// The call tree of a report, by function, cut down to what a page can hold.
#ifndef MP_FORMATS_HTML_FLAME_H
#define MP_FORMATS_HTML_FLAME_H

#include "base/json.h"
#include "model/view/labels.h"

/** The first value is the width, and is never negative. The page gives the others their meaning. */
enum { MP_FLAME_VALUES = 6 };

struct mp_flame_leaf {
	uint32_t node; // MP_NO_ID for an empty stack
	bool is_cut;   // its stack went on below the node
	double values[MP_FLAME_VALUES];
};

/** Fill `labels`; then for each stack fill `path` and call mp_flame_add. */
struct mp_flame {
	MP_VEC(const struct mp_label *) labels;
	mp_u32_vec path; // numbers of labels, leaf first

	struct mp_keys nodes; // the parent's number and the label's
	MP_VEC(struct mp_flame_leaf) leaves;
};

MP_MUST_USE struct mp_error *mp_flame_add(struct mp_flame *flame, const double values[MP_FLAME_VALUES]);
/** The members "functions", "nodes" and "foldedFrames", into an open object. */
MP_MUST_USE struct mp_error *mp_json_flame(struct mp_json *json, const struct mp_flame *flame);
void mp_flame_deinit(struct mp_flame *flame);

/** A name as the page knows it, by which its parts refer to a function. */
void mp_json_brief_name(struct mp_json *json, const char *key, struct mp_str name);

#endif
