#include "base/cpu_quota.h"

#include "base/input.h"

#include <limits.h>
#include <stdio.h>

// A line of /proc/self/mountinfo. Its two paths have blanks and backslashes as octal escapes.
struct mount {
	struct mp_str group; // the one that is seen at the mount point
	struct mp_str point, type, options;
};

// Empty if the file cannot be read. Valid as long as `file` is.
static struct mp_str contents_of(struct mp_input *file, struct mp_str directory, const char *name)
{
	char path[PATH_MAX];
	if (snprintf(path, sizeof(path), "%.*s/%s", (int)directory.size, directory.data, name) >= (int)sizeof(path))
		return mp_str("");
	struct mp_error *error = mp_input_open_text(file, path);
	struct mp_str contents = error ? mp_str("") : mp_str_trim(file->window);
	mp_error_destroy(error);
	return contents;
}

// No limit is spelt "max" in v2 and "-1" in v1, and neither parses.
static uint64_t cores_of(struct mp_str quota_text, struct mp_str period_text)
{
	uint64_t quota, period;
	if (mp_parse_u64(quota_text, 10, &quota) != MP_NUMBER_OK ||
		mp_parse_u64(period_text, 10, &period) != MP_NUMBER_OK || !quota || !period)
		return MP_NO_QUOTA;
	return (quota - 1) / period + 1;
}

static uint64_t quota_in(struct mp_str directory, bool is_v2)
{
	MP_AUTO(mp_input) quota = {0};
	MP_AUTO(mp_input) period = {0};
	if (!is_v2)
		return cores_of(contents_of(&quota, directory, "cpu.cfs_quota_us"),
						contents_of(&period, directory, "cpu.cfs_period_us"));
	struct mp_str rest = contents_of(&quota, directory, "cpu.max"), first = mp_str_split(&rest, ' ');
	return cores_of(first, rest);
}

static bool names_cpu(struct mp_str list)
{
	while (list.size)
		if (mp_str_is(mp_str_split(&list, ','), "cpu"))
			return true;
	return false;
}

// A line of /proc/self/cgroup reads "NUMBER:CONTROLLERS:GROUP", and that of v2 has no controllers.
static struct mp_str own_group(struct mp_str lines, bool is_v2)
{
	while (lines.size) {
		struct mp_str line = mp_str_split(&lines, '\n');
		mp_str_split(&line, ':');
		struct mp_str controllers = mp_str_split(&line, ':');
		if (is_v2 ? !controllers.size : names_cpu(controllers))
			return line;
	}
	return mp_str("");
}

static struct mount parse_mount(struct mp_str line)
{
	enum { FIELDS_BEFORE_GROUP = 3 };
	struct mount mount;
	for (int i = 0; i < FIELDS_BEFORE_GROUP; i++)
		mp_str_split(&line, ' ');
	mount.group = mp_str_split(&line, ' ');
	mount.point = mp_str_split(&line, ' ');
	while (line.size && !mp_str_is(mp_str_split(&line, ' '), "-"))
		continue;
	mount.type = mp_str_split(&line, ' ');
	mp_str_split(&line, ' ');
	mount.options = line;
	return mount;
}

static void put_unescaped(struct mp_buffer *out, struct mp_str path)
{
	enum { DIGITS = 3 };
	while (path.size) {
		uint64_t code;
		bool is_escape = path.size > DIGITS && path.data[0] == '\\' &&
						 mp_parse_u64((struct mp_str){path.data + 1, DIGITS}, 8, &code) == MP_NUMBER_OK;
		mp_put_integer(out, is_escape ? code : (uint8_t)path.data[0], 1);
		path = mp_str_after(path, is_escape ? 1 + DIGITS : 1);
	}
}

// A container may have only a part of the hierarchy mounted. A group outside its namespace starts with "/..".
static bool find_below_mount(const struct mount *mount, struct mp_str group, struct mp_str *below)
{
	MP_AUTO(mp_buffer) top = {0};
	if (!mp_str_is(mount->group, "/"))
		put_unescaped(&top, mount->group);
	if (!group.size || top.failure || !mp_str_starts(group, mp_buffer_text(&top)))
		return false;
	*below = mp_str_is(group, "/") ? mp_str("") : mp_str_after(group, top.size);
	return !below->size || (below->data[0] == '/' && !mp_str_is(*below, "/..") && !mp_str_starts(*below, "/../"));
}

static uint64_t quota_under(const char *root, const struct mount *mount, struct mp_str groups)
{
	bool is_v2 = mp_str_is(mount->type, "cgroup2"), is_v1 = mp_str_is(mount->type, "cgroup");
	struct mp_str below;
	if (!(is_v2 || (is_v1 && names_cpu(mount->options))) || !find_below_mount(mount, own_group(groups, is_v2), &below))
		return MP_NO_QUOTA;
	MP_AUTO(mp_buffer) directory = {0};
	mp_put_text(&directory, root);
	put_unescaped(&directory, mount->point);
	size_t top_size = directory.size;
	mp_put_str(&directory, below);
	uint64_t tightest = MP_NO_QUOTA;
	for (size_t size = top_size; size <= directory.size && !directory.failure; size++) {
		if (size < directory.size && directory.data[size] != '/')
			continue;
		uint64_t quota = quota_in((struct mp_str){directory.data, size}, is_v2);
		tightest = MP_MIN(tightest, quota);
	}
	return tightest;
}

uint64_t mp_cpu_quota(const char *root)
{
	MP_AUTO(mp_input) group_file = {0};
	MP_AUTO(mp_input) mount_file = {0};
	struct mp_str groups = contents_of(&group_file, mp_str(root), "proc/self/cgroup");
	uint64_t tightest = MP_NO_QUOTA;
	for (struct mp_str lines = contents_of(&mount_file, mp_str(root), "proc/self/mountinfo"); lines.size;) {
		struct mount mount = parse_mount(mp_str_split(&lines, '\n'));
		uint64_t quota = quota_under(root, &mount, groups);
		tightest = MP_MIN(tightest, quota);
	}
	return tightest;
}
