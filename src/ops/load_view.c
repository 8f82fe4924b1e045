#include "ops/load_view.h"

#include "model/profile_view.h"
#include "ops/naming.h"

void mp_source_deinit(struct mp_source *source)
{
	mp_profile_deinit(&source->profile);
}

struct mp_error *mp_view_add_file(struct mp_view *view, struct mp_source *source, const char *path,
								  const struct mp_load_options *options, const struct mp_thresholds *thresholds,
								  struct mp_log *log)
{
	MP_AUTO(mp_input) input = {0};
	MP_TRY(mp_input_open(&input, path, log));
	MP_TRY(mp_load_input(&source->profile, &input, options, log));
	MP_TRY(mp_name_functions(&source->profile, options->binaries, log));
	return mp_error_locate(mp_view_add_profile(view, &source->profile, thresholds), MP_FILE(input.path));
}

struct mp_error *mp_load_view(struct mp_view *view, const char *path, const struct mp_load_options *options,
							  const struct mp_thresholds *thresholds, struct mp_log *log)
{
	MP_AUTO(mp_source) source = {0};
	MP_TRY(mp_view_add_file(view, &source, path, options, thresholds, log));
	return mp_view_finish(view);
}

struct mp_error *mp_note_missing_names(const struct mp_view *view, struct mp_log *log)
{
	if (!view->functions.unnamed)
		return NULL;
	return mp_note(log, "no-names", MP_NOWHERE,
				   "%zu of %zu functions have no name and appear as GUIDs; give the program and its libraries, with "
				   "their debug information, with --binary",
				   view->functions.unnamed, view->functions.list.count);
}
