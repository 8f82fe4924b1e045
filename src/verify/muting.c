#include "verify/muting.h"

#include "base/paths.h"

#include <errno.h>
#include <fnmatch.h>

// A glob runs to the next comma that a rule follows, so it may hold commas itself.
static struct mp_str take_glob(struct mp_str *rest)
{
	struct mp_str glob = mp_str_split(rest, ',');
	while (rest->size && mp_find_rule(mp_str_trim(mp_str_before(mp_str_before(*rest, ","), ":"))) == MP_RULE_COUNT) {
		struct mp_str more = mp_str_split(rest, ',');
		glob.size += 1 + more.size;
	}
	glob = mp_str_trim(glob);
	while (mp_str_starts(glob, "./"))
		mp_str_split(&glob, '/');
	return glob;
}

// The rules before a colon share its glob. The other reading would mute some of them everywhere.
struct mp_error *mp_mute(struct mp_muting *muting, const char *text)
{
	for (struct mp_str rest = mp_str(text); rest.size;) {
		bool has_glob = memchr(rest.data, ':', rest.size);
		struct mp_str rules = mp_str_split(&rest, ':');
		mp_string_id glob = 0;
		if (has_glob)
			MP_TRY(mp_strings_add(&muting->globs, take_glob(&rest), &glob));
		if (has_glob && (!glob || !rules.size))
			return mp_refuse("--ignore '%s' lacks a %s; write it as in no-cold-context:tests/*", text,
							 glob ? "rule" : "path");
		while (rules.size) {
			struct mp_str name = mp_str_trim(mp_str_split(&rules, ','));
			MP_TRY(mp_check_rule_name(name));
			MP_TRY(MP_PUSH(&muting->list, (struct mp_mute){mp_find_rule(name),
														   glob ? mp_strings_get(&muting->globs, glob).data : NULL}));
		}
	}
	return NULL;
}

static bool matches(const char *pattern, struct mp_str path, bool at_any_depth)
{
	for (; path.size; mp_str_split(&path, '/')) {
		if (fnmatch(pattern, path.data, FNM_LEADING_DIR) == 0)
			return true;
		if (!at_any_depth)
			break;
	}
	return false;
}

struct mp_error *mp_glob_covers(const char *glob, const char *path, bool *covers)
{
	MP_AUTO(mp_buffer) pattern = {0}, full = {0};
	MP_AUTO_FREE char *here = realpath(".", NULL);
	if (!here && errno == ENOMEM)
		return mp_out_of_memory();
	mp_put_text(&pattern, glob);
	pattern.size -= pattern.size > 1 && mp_str_ends(mp_str(glob), "/");
	MP_TRY(mp_put_full_path(&full, path));
	const char *wanted = mp_buffer_text(&pattern);
	MP_TRY(mp_buffer_error(&pattern));

	struct mp_str given = mp_str(path), from_here = mp_path_below(mp_buffer_str(&full), mp_str(here));
	while (mp_str_starts(given, "./"))
		mp_str_split(&given, '/');
	if (glob[0] == '/') {
		*covers = matches(wanted, given, false) || matches(wanted, mp_buffer_str(&full), false);
		return NULL;
	}
	// The folders above the current one are no part of a project, whatever they are called.
	bool is_name = !strchr(wanted, '/');
	*covers =
		matches(wanted, from_here, is_name) || ((path[0] != '/' || !from_here.size) && matches(wanted, given, is_name));
	return NULL;
}

struct mp_error *mp_is_muted(const struct mp_muting *muting, enum mp_rule_id rule, const char *path, bool *is_muted)
{
	*is_muted = false;
	MP_EACH(mute, &muting->list) {
		if (mute->rule != rule || *is_muted)
			continue;
		*is_muted = !mute->glob;
		if (mute->glob && path)
			MP_TRY(mp_glob_covers(mute->glob, path, is_muted));
	}
	return NULL;
}

void mp_muting_deinit(struct mp_muting *muting)
{
	MP_VEC_FREE(&muting->list);
	mp_strings_deinit(&muting->globs);
}
