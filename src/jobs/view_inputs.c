#include "jobs/view_inputs.h"

#include "model/view/profile_view.h"
#include "symbolize/naming.h"

void mp_input_facts_deinit(struct mp_input_facts *facts)
{
	mp_profile_deinit(&facts->profile);
	mp_recording_facts_deinit(&facts->recording);
}

struct mp_error *mp_view_add_file(struct mp_view *view, struct mp_input_facts *facts, const char *path,
								  const struct mp_load_options *options, const struct mp_thresholds *thresholds,
								  struct mp_log *log)
{
	MP_AUTO(mp_input) input = {0};
	enum mp_format format;
	MP_TRY(mp_input_open(&input, path, log));
	MP_TRY(mp_detect_format(&input, &format));
	if (mp_formats[format].content == MP_HOLDS_RECORDING)
		return mp_recording_read(&facts->recording, view, &input, options, log);

	mp_profile_deinit(&facts->profile);
	facts->profile = (struct mp_profile){0};
	MP_TRY(mp_load_input(&facts->profile, &input, options, log));
	MP_TRY(mp_name_functions(&facts->profile, options->binaries, log));
	return mp_error_locate(mp_view_add_profile(view, &facts->profile, thresholds), MP_FILE(input.path));
}
