#include "base/paths.h"

#include "base/vec.h"

#include <errno.h>

static bool holds_homes(struct mp_str directory)
{
	return mp_str_is(directory, "home") || mp_str_is(directory, "Users") || mp_str_is(directory, "users");
}

// A path that is relative to the build is the project's own, unless it climbs straight into the homes.
size_t mp_home_length(struct mp_str path)
{
	bool is_absolute = mp_str_starts(path, "/");
	if (!is_absolute && !mp_str_starts(path, "../"))
		return 0;
	if (mp_str_starts(path, "/root/"))
		return strlen("/root");
	for (struct mp_str rest = path; rest.size;) {
		struct mp_str directory = mp_str_split(&rest, '/');
		if (holds_homes(directory) || (is_absolute && mp_str_is(directory, "u") && directory.data == path.data + 1)) {
			mp_str_split(&rest, '/');
			return rest.size ? path.size - rest.size - 1 : 0;
		}
		if (!is_absolute && !mp_str_is(directory, ".."))
			break;
	}
	return 0;
}

static size_t word_length(struct mp_str text)
{
	size_t length = 0;
	while (length < text.size && !strchr(" \t\n'\"`:,;=()[]<>", text.data[length]))
		length++;
	return length;
}

// A space is a part of it if the next word goes on to another directory, as in "/Users/Ann Lee/src".
static struct mp_str first_path_in(struct mp_str text)
{
	size_t length = word_length(text);
	while (length < text.size && text.data[length] == ' ') {
		struct mp_str next = mp_str_after(text, length + 1);
		next.size = word_length(next);
		if (!mp_str_find(next, "/") || next.data[0] == '/' || next.data[0] == '.')
			break;
		length += 1 + next.size;
	}
	return (struct mp_str){text.data, length};
}

// A message may also name the home itself, which is told from a file only at the top, as in "/home/ann".
static size_t home_or_its_own_length(struct mp_str path)
{
	struct mp_str rest = mp_str_after(path, 1);
	if (path.data[0] == '/' && holds_homes(mp_str_split(&rest, '/')) && mp_str_split(&rest, '/').size && !rest.size)
		return path.size;
	return mp_home_length(path);
}

void mp_put_without_homes(struct mp_buffer *out, struct mp_str text)
{
	while (text.size) {
		bool is_path = text.data[0] == '/' || mp_str_starts(text, "../");
		struct mp_str part = is_path ? first_path_in(text) : (struct mp_str){text.data, MP_MAX(word_length(text), 1)};
		size_t home = is_path ? home_or_its_own_length(part) : 0;
		mp_put_text(out, home ? "~" : "");
		mp_put_str(out, mp_str_after(part, home));
		text = mp_str_after(text, part.size);
	}
}

// The whole directories that both begin with.
static size_t shared_length(struct mp_str path, struct mp_str build)
{
	size_t shared = 0;
	for (size_t i = 0; i < path.size && i <= build.size && path.data[i] == (i < build.size ? build.data[i] : '/'); i++)
		shared = path.data[i] == '/' ? i : shared;
	return shared;
}

void mp_put_relative_path(struct mp_buffer *out, struct mp_str path, struct mp_str build)
{
	build.size -= mp_str_ends(build, "/");
	size_t shared = mp_str_starts(path, "/") ? shared_length(path, build) : 0;
	// Sharing only a directory at the top, such as /usr or /home, says nothing. Below one that holds homes, the
	// rest would start with somebody's name.
	bool is_one_tree = shared && (shared == build.size || memchr(path.data + 1, '/', shared - 1)) &&
					   !holds_homes(mp_base_name((struct mp_str){path.data, shared}));
	for (size_t i = shared; is_one_tree && i < build.size; i++)
		mp_put_text(out, build.data[i] == '/' ? "../" : "");
	mp_put_str(out, is_one_tree ? mp_str_after(path, shared + 1) : path);
}

struct mp_error *mp_put_full_path(struct mp_buffer *out, const char *path)
{
	struct mp_str name = mp_base_name(mp_str(path));
	MP_AUTO(mp_buffer) folder = {0};
	mp_put_bytes(&folder, path, strlen(path) - name.size);
	mp_put_char(&folder, '.');
	MP_AUTO_FREE char *real = realpath(mp_buffer_text(&folder), NULL);
	if (folder.failure || (!real && errno == ENOMEM))
		return mp_out_of_memory();
	if (real)
		mp_printf(out, "%s%s", real, real[1] ? "/" : "");
	mp_put_str(out, real ? name : mp_str(path));
	mp_buffer_text(out);
	return mp_buffer_error(out);
}

struct mp_str mp_path_below(struct mp_str path, struct mp_str directory)
{
	size_t top = directory.size - mp_str_ends(directory, "/");
	bool is_below =
		directory.size && path.size > top && path.data[top] == '/' && memcmp(path.data, directory.data, top) == 0;
	return is_below ? mp_str_after(path, top + 1) : mp_str("");
}
