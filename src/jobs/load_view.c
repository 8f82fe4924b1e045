#include "jobs/load_view.h"

#include "jobs/view_inputs.h"

struct mp_error *mp_load_view(struct mp_view *view, const char *path, const struct mp_load_options *options,
							  const struct mp_thresholds *thresholds, struct mp_log *log)
{
	MP_AUTO(mp_input_facts) facts = {0};
	MP_TRY(mp_view_add_file(view, &facts, path, options, thresholds, log));
	return mp_view_finish(view);
}

struct mp_error *mp_note_missing_names(const struct mp_view *view, struct mp_log *log)
{
	if (!view->functions.unnamed)
		return NULL;
	return mp_note(log, MP_RULE_NO_NAMES, MP_NOWHERE,
				   "%zu of %zu functions have no name and appear as GUIDs; give the program and its libraries, with "
				   "their debug information, with --binary",
				   view->functions.unnamed, view->functions.list.count);
}
