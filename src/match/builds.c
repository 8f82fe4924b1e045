#include "match/builds.h"

#include <errno.h>
#include <sys/stat.h>

static struct mp_error *check_sources(const char *directory, const char *option, const struct mp_builds *builds)
{
	struct stat status;
	if (!directory)
		return NULL;
	if (!mp_is_given(&builds->before))
		return mp_refuse("%s needs the build that was profiled too; name it with --before-binary", option);
	if (stat(directory, &status) != 0)
		return mp_fail_errno(directory, "open", errno);
	return S_ISDIR(status.st_mode) ? NULL
								   : mp_fail_as(MP_BAD_REQUEST, MP_FILE(directory),
												"this is no directory; give %s the top of the sources", option);
}

struct mp_error *mp_check_builds(const struct mp_builds *builds)
{
	MP_TRY(check_sources(builds->before.sources.directory, "--before-source", builds));
	return check_sources(builds->after.sources.directory, "--source", builds);
}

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
