#include "match/builds.h"

static struct mp_error *read_build(struct mp_build *build, const char *option, bool wants_places, struct mp_log *log)
{
	if (!mp_is_given(build))
		return NULL;
	build->sources.inventory = &build->inventory;
	build->sources.option = option;
	MP_TRY(mp_inventory_of_binaries(&build->inventory, build->binaries, wants_places));
	return mp_log_repeat(log, &build->inventory.warnings);
}

struct mp_error *mp_read_builds(struct mp_builds *builds, enum mp_profile_kind kind, struct mp_log *log)
{
	bool is_sampled = kind == MP_SAMPLE_PROFILE;
	struct mp_error *error = read_build(&builds->after, "--source", is_sampled || builds->serves_many, log);
	if (!error && is_sampled)
		error = read_build(&builds->before, "--before-source", true, log);
	builds->are_unreadable = error;
	return error;
}

static void build_deinit(struct mp_build *build)
{
	mp_sources_deinit(&build->sources);
	mp_inventory_deinit(&build->inventory);
}

void mp_builds_deinit(struct mp_builds *builds)
{
	build_deinit(&builds->before);
	build_deinit(&builds->after);
}
