#include "rebase/rebase.h"

struct mp_error *mp_rebase_profile(struct mp_profile *profile, const struct mp_rebase *job)
{
	struct mp_builds *builds = job->builds;
	bool is_heap = profile->kind == MP_HEAP_PROFILE;
	if (!mp_is_given(&builds->after))
		return mp_refuse("there is no build to carry the profile over to; name it with --binary");
	MP_TRY(mp_check_builds(builds));
	MP_TRY(mp_read_builds(builds, profile->kind, job->log));
	job->fates->kind = is_heap ? &mp_heap_kind : &mp_sample_kind;
	return mp_error_locate((is_heap ? mp_rebase_heap : mp_rebase_samples)(profile, job), MP_FILE(profile->origin.path));
}
