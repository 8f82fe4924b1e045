#include "binary/elf/debug_files.h"

#include "base/hash.h"
#include "binary/elf/compressed.h"

#include <errno.h>

// How one file names another.
struct link {
	const char *path;       // NULL if it names none
	struct mp_str build_id; // may be empty
	uint32_t checksum;      // decides where there is no build id
};

// A file that has lost its name, as /proc/PID/exe may have, still has debug information in the other places.
static struct mp_error *follow_links(const char *path, char **real_path)
{
	*real_path = realpath(path, NULL);
	if (!*real_path && errno != ENOMEM)
		*real_path = strdup(path);
	return *real_path ? NULL : mp_out_of_memory();
}

static struct mp_error *find_directory(const char *path, char **directory)
{
	MP_TRY(follow_links(path, directory));
	char *slash = strrchr(*directory, '/');
	*(slash ? slash : *directory) = '\0';
	return NULL;
}

static const char *base_name(const char *path)
{
	return mp_base_name(mp_str(path)).data;
}

static struct mp_error *try_build_id(struct mp_file_search *search, const struct mp_debug_places *places,
									 struct mp_str build_id)
{
	MP_AUTO(mp_buffer) digits = {0};
	mp_put_hex_bytes(&digits, (const uint8_t *)build_id.data, build_id.size);
	const char *id = mp_buffer_text(&digits);
	MP_TRY(mp_buffer_error(&digits));
	for (size_t i = 0; build_id.size && i < places->debug_dir_count; i++)
		MP_TRY(mp_try_file(search, "%s/.build-id/%.2s/%s.debug", places->debug_dirs[i], id, id + 2));
	return NULL;
}

static struct link debug_link_of(const struct mp_image *image)
{
	struct mp_str section = mp_image_section_bytes(image, ".gnu_debuglink");
	struct mp_cursor cursor = mp_cursor_over(section.data, section.size, NULL);
	struct mp_str path = mp_take_c_string(&cursor);
	mp_take_bytes(&cursor, -mp_cursor_offset(&cursor) % 4);
	uint32_t checksum = mp_take_u32(&cursor);
	return (struct link){mp_cursor_ok(&cursor) && path.size ? path.data : NULL, image->build_id, checksum};
}

static struct mp_error *judge_debug_file(void *context, struct mp_image *file, const char **objection)
{
	const struct link *link = context;
	bool is_same_build = link->build_id.size ? mp_str_equal(link->build_id, file->build_id)
											 : mp_crc32(file->file.data, file->file.size) == link->checksum;
	if (!is_same_build)
		*objection = "of another build";
	else if (!mp_image_has_dwarf(file))
		*objection = "stripped too";
	return NULL;
}

// The places that gdb tries, and the top of each debug directory.
static struct mp_error *try_debug_link(struct mp_file_search *search, const struct mp_debug_places *places,
									   const char *name)
{
	MP_AUTO_FREE char *directory = NULL;
	MP_TRY(find_directory(places->binary, &directory));
	MP_TRY(mp_try_file(search, "%s/%s", directory, name));
	MP_TRY(mp_try_file(search, "%s/.debug/%s", directory, name));
	for (size_t i = 0; i < places->debug_dir_count; i++) {
		MP_TRY(mp_try_file(search, "%s%s/%s", places->debug_dirs[i], directory, name));
		MP_TRY(mp_try_file(search, "%s/%s", places->debug_dirs[i], name));
	}
	return NULL;
}

struct mp_error *mp_find_debug_file(const struct mp_image *stripped, const struct mp_debug_places *places,
									struct mp_image *found, struct mp_buffer *tried)
{
	struct link link = debug_link_of(stripped);
	MP_AUTO(mp_file_search) search = {found, judge_debug_file, &link};
	MP_TRY(try_build_id(&search, places, link.build_id));
	if (link.path)
		MP_TRY(try_debug_link(&search, places, base_name(link.path)));
	mp_put_str(tried, mp_buffer_str(&search.tried));
	return mp_buffer_error(tried);
}

// .debug_sup is DWARF 5's form of .gnu_debugaltlink. The supplement has one too, with the same id and no path.
static struct mp_error *read_supplement_link(struct mp_image *image, struct link *link)
{
	bool is_standard = mp_image_section(image, ".debug_sup");
	const char *name = is_standard ? ".debug_sup" : ".gnu_debugaltlink";
	MP_TRY(mp_inflate_sections(image, &name, 1, 1));
	struct mp_cursor cursor = mp_image_section_cursor(image, name);
	if (!mp_cursor_left(&cursor))
		return NULL;
	mp_take_bytes(&cursor, is_standard ? 3 : 0); // a version, and whether this is the supplement
	link->path = mp_take_c_string(&cursor).data;
	link->build_id = mp_take_str(&cursor, is_standard ? mp_take_uleb128(&cursor) : mp_cursor_left(&cursor));
	return mp_cursor_error(&cursor);
}

static struct mp_error *judge_supplement(void *context, struct mp_image *file, const char **objection)
{
	const struct link *link = context;
	struct link own = {.build_id = file->build_id};
	MP_TRY(read_supplement_link(file, &own));
	if ((own.path && *own.path) || !mp_str_equal(link->build_id, own.build_id))
		*objection = "of another build";
	return NULL;
}

static struct mp_error *try_supplement_path(struct mp_file_search *search, const struct mp_image *debug,
											const struct mp_debug_places *places, const char *path)
{
	MP_AUTO_FREE char *directory = NULL;
	MP_TRY(find_directory(debug->path, &directory));
	MP_TRY(path[0] == '/' ? mp_try_file(search, "%s", path) : mp_try_file(search, "%s/%s", directory, path));
	MP_TRY(mp_try_file(search, "%s/%s", directory, base_name(path)));
	// A debug package that is unpacked elsewhere keeps its own layout below .dwz.
	const char *in_package = strstr(path, ".dwz/");
	for (size_t i = 0; i < places->debug_dir_count; i++) {
		if (in_package)
			MP_TRY(mp_try_file(search, "%s/%s", places->debug_dirs[i], in_package));
		MP_TRY(mp_try_file(search, "%s/%s", places->debug_dirs[i], base_name(path)));
	}
	return NULL;
}

struct mp_error *mp_find_supplement(struct mp_image *debug, const struct mp_debug_places *places,
									struct mp_image *found)
{
	struct link link = {0};
	MP_AUTO(mp_file_search) search = {found, judge_supplement, &link, .takes_objects = true};
	MP_TRY(read_supplement_link(debug, &link));
	if (!link.path || !*link.path)
		return NULL;
	MP_TRY(try_supplement_path(&search, debug, places, link.path));
	MP_TRY(try_build_id(&search, places, link.build_id));
	if (found->path)
		return NULL;
	return mp_fail_as(MP_NOT_FOUND, MP_FILE(debug->path),
					  "dwz moved part of its debug information to %s; we looked at %s, so put the file of this build "
					  "in one of those places, or give its directory as --debug-dir",
					  link.path, mp_buffer_text(&search.tried));
}

static struct mp_error *judge_package(MP_UNUSED void *context, struct mp_image *file, const char **objection)
{
	if (!mp_image_section(file, ".debug_cu_index"))
		*objection = "no package";
	return NULL;
}

struct mp_error *mp_find_package(const struct mp_image *debug, const struct mp_debug_places *places,
								 struct mp_image *found, struct mp_buffer *tried)
{
	if (places->package) {
		MP_TRY(mp_image_open_object(found, places->package));
		if (mp_image_section(found, ".debug_cu_index"))
			return NULL;
		return mp_fail_as(MP_MISMATCH, MP_FILE(places->package),
						  "this is not a DWARF package; give the .dwp file that llvm-dwp or dwp made");
	}
	MP_AUTO(mp_file_search) search = {found, judge_package, .takes_objects = true};
	MP_AUTO_FREE char *real_path = NULL;
	MP_TRY(follow_links(places->binary, &real_path));
	MP_TRY(mp_try_file(&search, "%s.dwp", debug->path));
	MP_TRY(mp_try_file(&search, "%s.dwp", places->binary));
	MP_TRY(mp_try_file(&search, "%s.dwp", real_path));
	for (size_t i = 0; i < places->debug_dir_count; i++)
		MP_TRY(mp_try_file(&search, "%s/%s.dwp", places->debug_dirs[i], base_name(places->binary)));
	mp_put_str(tried, mp_buffer_str(&search.tried));
	return mp_buffer_error(tried);
}

static struct mp_error *try_dwo_in(struct mp_file_search *search, const char *place, const char *name)
{
	if (name[0] != '/')
		MP_TRY(mp_try_file(search, "%s/%s", place, name));
	return mp_try_file(search, "%s/%s", place, base_name(name));
}

static struct mp_error *try_dwo_beside(struct mp_file_search *search, const char *file, const char *directory,
									   const char *name)
{
	MP_AUTO_FREE char *place = NULL;
	MP_TRY(find_directory(file, &place));
	if (directory[0] != '/' && name[0] != '/' && strcmp(directory, ".") != 0)
		MP_TRY(mp_try_file(search, "%s/%s/%s", place, directory, name));
	return try_dwo_in(search, place, name);
}

struct mp_error *mp_find_dwo(struct mp_file_search *search, const struct mp_image *debug,
							 const struct mp_debug_places *places, const char *directory, const char *name)
{
	MP_TRY(name[0] == '/' ? mp_try_file(search, "%s", name) : mp_try_file(search, "%s/%s", directory, name));
	if (search->found->path)
		return NULL;
	MP_TRY(try_dwo_beside(search, debug->path, directory, name));
	MP_TRY(try_dwo_beside(search, places->binary, directory, name));
	for (size_t i = 0; i < places->debug_dir_count; i++)
		MP_TRY(try_dwo_in(search, places->debug_dirs[i], name));
	return NULL;
}
