#include "binary/elf/debug_files.h"

#include "base/cursor.h"
#include "base/hash.h"

#include <errno.h>
#include <unistd.h>

struct finder {
	const struct mp_debug_search *search;
	struct mp_str build_id;
	struct mp_str link_name; // empty if there is no link
	uint32_t link_checksum;
};

static void read_link(struct finder *finder, struct mp_str section)
{
	struct mp_cursor link = mp_cursor_over(section.data, section.size, NULL);
	struct mp_str name = mp_take_c_string(&link);
	mp_take_bytes(&link, -mp_cursor_offset(&link) % 4);
	finder->link_checksum = mp_take_u32(&link);
	if (mp_cursor_ok(&link))
		finder->link_name = mp_base_name(name);
}

// NULL if it is the right file.
static const char *objection_to(const struct finder *finder, const struct mp_image *file)
{
	bool is_same_build = finder->build_id.size ? mp_str_equal(finder->build_id, file->build_id)
											   : mp_crc32(file->file.data, file->file.size) == finder->link_checksum;
	if (!is_same_build)
		return " (of another build)";
	return mp_image_has_dwarf(file) ? NULL : " (stripped too)";
}

// Empties `path` for the next candidate.
static struct mp_error *try_path(const struct finder *finder, struct mp_buffer *path)
{
	const struct mp_debug_search *search = finder->search;
	const char *name = mp_buffer_text(path);
	MP_TRY(mp_buffer_error(path));
	path->size = 0;
	if (search->found->path)
		return NULL;
	mp_printf(search->tried, "%s%s", search->tried->size ? ", " : "", name);
	if (access(name, F_OK) != 0)
		return NULL;

	struct mp_error *error = mp_image_open(search->found, name);
	const char *objection = error ? " (unreadable or damaged)" : objection_to(finder, search->found);
	if (objection) {
		mp_put_text(search->tried, objection);
		mp_image_deinit(search->found);
	}
	return mp_only_out_of_memory(error);
}

static struct mp_error *try_build_id(const struct finder *finder, const char *debug_dir)
{
	MP_AUTO(mp_buffer) path = {0};
	const uint8_t *id = (const uint8_t *)finder->build_id.data;
	mp_printf(&path, "%s/.build-id/%02x/", debug_dir, id[0]);
	mp_put_hex_bytes(&path, id + 1, finder->build_id.size - 1);
	mp_put_text(&path, ".debug");
	return try_path(finder, &path);
}

static struct mp_error *try_link_in(const struct finder *finder, const char *directory, const char *subdirectory)
{
	MP_AUTO(mp_buffer) path = {0};
	mp_printf(&path, "%s%s/", directory, subdirectory);
	mp_put_str(&path, finder->link_name);
	return try_path(finder, &path);
}

// The places that gdb tries, and the top of each debug directory.
static struct mp_error *try_link(const struct finder *finder, const char *binary)
{
	MP_AUTO_FREE char *directory = realpath(binary, NULL);
	if (!directory)
		return mp_fail_errno(binary, "find", errno);
	*strrchr(directory, '/') = '\0';
	MP_TRY(try_link_in(finder, directory, ""));
	MP_TRY(try_link_in(finder, directory, "/.debug"));
	for (size_t i = 0; i < finder->search->debug_dir_count; i++) {
		MP_TRY(try_link_in(finder, finder->search->debug_dirs[i], directory));
		MP_TRY(try_link_in(finder, finder->search->debug_dirs[i], ""));
	}
	return NULL;
}

struct mp_error *mp_find_debug_file(const struct mp_image *stripped, const struct mp_debug_search *search)
{
	struct finder finder = {search, stripped->build_id};
	read_link(&finder, mp_image_section_bytes(stripped, ".gnu_debuglink"));
	for (size_t i = 0; finder.build_id.size && i < search->debug_dir_count; i++)
		MP_TRY(try_build_id(&finder, search->debug_dirs[i]));
	if (finder.link_name.size)
		MP_TRY(try_link(&finder, stripped->path));
	return mp_buffer_error(search->tried);
}
