// The sizes that a team has agreed on, one a line:
//
//     20MiB total
//     8MiB Index::archive   # keeps two generations
//     15% parse
#ifndef MP_BUDGETS_BUDGETS_H
#define MP_BUDGETS_BUDGETS_H

#include "base/strings.h"

#define MP_NO_FRAMES "(no frames)"

enum { MP_MAX_BUDGETS = 1000 };

struct mp_budget {
	const char *what; // "total", "(no frames)", or a selection of contexts
	uint64_t line;
	double limit; // bytes, or percent
	bool has_unit, is_share, is_of_total, is_of_no_frames;
};

struct mp_budgets {
	const char *path;
	MP_VEC(struct mp_budget) list;
	struct mp_strings strings;
};

/** `path` must outlive the budgets. A file with none is refused. */
MP_MUST_USE struct mp_error *mp_read_budgets(struct mp_budgets *budgets, const char *path);
MP_MUST_USE struct mp_error *mp_parse_budgets(struct mp_budgets *budgets, const char *path, struct mp_str text);
void mp_budgets_deinit(struct mp_budgets *budgets);

#endif
