#include "binary/binaries.h"

#include "base/directory.h"
#include "base/hash.h"

#include <errno.h>
#include <sys/stat.h>

enum { MOST_LISTED = 8, MOST_KEPT_OPEN = 16 };

static struct mp_error *keep(struct mp_binaries *binaries, struct mp_str text, struct mp_str *kept)
{
	mp_string_id id;
	MP_TRY(mp_strings_add(&binaries->strings, text, &id));
	*kept = mp_strings_get(&binaries->strings, id);
	return NULL;
}

struct mp_binary *mp_binaries_find(const struct mp_binaries *binaries, struct mp_str build_id)
{
	struct mp_probe probe = mp_probe(mp_hash_bytes(build_id.data, build_id.size));
	while (build_id.size && mp_index_next(&binaries->by_build_id, &probe))
		if (mp_str_equal(binaries->list.items[probe.id]->build_id, build_id))
			return binaries->list.items[probe.id];
	return NULL;
}

static struct mp_error *add_build(struct mp_binaries *binaries, struct mp_str build_id, struct mp_binary **binary)
{
	MP_AUTO_FREE struct mp_binary *added = NULL;
	MP_TRY(MP_ALLOCATE(&added, 1));
	MP_TRY(keep(binaries, build_id, &added->build_id));
	MP_TRY(MP_RESERVE(&binaries->list, binaries->list.count + 1));
	if (build_id.size)
		MP_TRY(mp_index_add(&binaries->by_build_id, mp_hash_bytes(build_id.data, build_id.size), binaries->list.count));
	*binary = binaries->list.items[binaries->list.count++] = added;
	added = NULL;
	return NULL;
}

// Only the paths are kept: a directory may hold more binaries than a process may map.
static struct mp_error *add_image(struct mp_binaries *binaries, const struct mp_image *image, bool is_named)
{
	struct mp_str path;
	MP_TRY(keep(binaries, mp_str(image->path), &path));
	struct mp_binary *binary = mp_binaries_find(binaries, image->build_id);
	if (!binary)
		MP_TRY(add_build(binaries, image->build_id, &binary));
	if (!binary->path || (image->has_code && !binary->has_code)) {
		binary->path = path.data;
		binary->name = mp_base_name(path);
		binary->has_code = image->has_code;
		binary->segments.count = 0;
		MP_TRY(MP_APPEND(&binary->segments, image->segments.items, image->segments.count));
	}
	if (!binary->dwarf_path && mp_image_has_dwarf(image))
		binary->dwarf_path = path.data;
	binary->is_named |= is_named;
	return NULL;
}

struct directory_scan {
	struct mp_binaries *binaries;
	bool found_one;
};

static struct mp_error *add_if_binary(void *context, const char *path)
{
	struct directory_scan *scan = context;
	MP_AUTO(mp_image) image = {0};
	struct mp_error *error = mp_image_open(&image, path);
	if (!error) {
		scan->found_one = true;
		return add_image(scan->binaries, &image, false);
	}
	return mp_only_out_of_memory(error);
}

struct mp_error *mp_binaries_add(struct mp_binaries *binaries, const char *path)
{
	struct stat status;
	mp_string_id kept;
	MP_TRY(mp_strings_add(&binaries->strings, mp_str(path), &kept));
	MP_TRY(MP_PUSH(&binaries->given, mp_strings_get(&binaries->strings, kept).data));
	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
		struct directory_scan scan = {binaries};
		MP_TRY(mp_each_file_below(path, MP_READABLE_FILES, add_if_binary, &scan));
		if (!scan.found_one)
			return mp_fail_as(MP_NOT_FOUND, MP_FILE(path),
							  "this directory holds no executable, library or debug file; check the path");
		return NULL;
	}
	MP_AUTO(mp_image) image = {0};
	MP_TRY(mp_image_open(&image, path));
	return add_image(binaries, &image, true);
}

struct mp_error *mp_binaries_add_found(struct mp_binaries *binaries, const char *path, struct mp_binary **binary)
{
	// Merely opening a device can act on it.
	struct stat status;
	MP_AUTO(mp_image) image = {0};
	*binary = NULL;
	if (path[0] != '/' || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return NULL;
	struct mp_error *error = mp_image_open(&image, path);
	if (error)
		return mp_only_out_of_memory(error);
	bool is_new = !mp_binaries_find(binaries, image.build_id);
	if (image.build_id.size && image.has_code)
		MP_TRY(add_image(binaries, &image, false));
	*binary = mp_binaries_find(binaries, image.build_id);
	if (*binary && is_new)
		(*binary)->is_found = true;
	return NULL;
}

struct mp_error *mp_binaries_add_debug_dir(struct mp_binaries *binaries, const char *path)
{
	struct stat status;
	struct mp_str kept;
	if (stat(path, &status) != 0)
		return mp_fail_errno(path, "open the debug directory", errno);
	if (!S_ISDIR(status.st_mode))
		return mp_fail(MP_FILE(path), "this is not a directory; give a single debug file with --binary");
	MP_TRY(keep(binaries, mp_str(path), &kept));
	return MP_PUSH(&binaries->debug_dirs, kept.data);
}

void mp_put_binaries(struct mp_buffer *out, const struct mp_binaries *binaries)
{
	for (size_t i = 0; i < MP_MIN(binaries->list.count, MOST_LISTED); i++) {
		const struct mp_binary *binary = binaries->list.items[i];
		mp_printf(out, "%s%s (%s", i ? ", " : "", binary->path, binary->build_id.size ? "build id " : "no build id");
		mp_put_hex_bytes(out, (const uint8_t *)binary->build_id.data, binary->build_id.size);
		mp_put_char(out, ')');
	}
	if (binaries->list.count > MOST_LISTED)
		mp_printf(out, " and %zu more", binaries->list.count - MOST_LISTED);
}

void mp_binary_close(struct mp_binary *binary)
{
	if (binary->dwarf_path == binary->separate_debug.path)
		binary->dwarf_path = NULL;
	mp_symbol_map_deinit(&binary->symbols);
	mp_symbolizer_destroy(binary->symbolizer);
	binary->symbolizer = NULL;
	mp_image_deinit(&binary->image);
	mp_image_deinit(&binary->separate_debug);
}

void mp_binary_release(struct mp_binaries *binaries, struct mp_binary *binary)
{
	if (!binary->stays_open && binaries->kept_open < MOST_KEPT_OPEN) {
		binary->stays_open = true;
		binaries->kept_open++;
	}
	if (!binary->stays_open)
		mp_binary_close(binary);
}

void mp_binaries_forget_addresses(struct mp_binaries *binaries)
{
	MP_EACH(binary, &binaries->list) {
		struct mp_known_addresses *known = &(*binary)->known;
		mp_keys_deinit(&known->addresses);
		MP_VEC_FREE(&known->chains);
		mp_stacks_deinit(&known->stacks);
		mp_names_deinit(&known->names);
		mp_log_deinit(&known->warnings);
	}
}

void mp_binaries_deinit(struct mp_binaries *binaries)
{
	mp_binaries_forget_addresses(binaries);
	MP_EACH(binary, &binaries->list) {
		mp_binary_close(*binary);
		MP_VEC_FREE(&(*binary)->segments);
		free(*binary);
	}
	MP_VEC_FREE(&binaries->list);
	MP_VEC_FREE(&binaries->given);
	MP_VEC_FREE(&binaries->debug_dirs);
	mp_index_deinit(&binaries->by_build_id);
	mp_strings_deinit(&binaries->strings);
}

static struct mp_error *open_once(struct mp_image *image, const char *path)
{
	struct mp_error *error = image->path ? NULL : mp_image_open(image, path);
	if (error)
		mp_image_deinit(image);
	return error;
}

struct mp_error *mp_binary_image(struct mp_binary *binary, const struct mp_image **image)
{
	*image = &binary->image;
	return open_once(&binary->image, binary->path);
}

static struct mp_debug_places places_for(const struct mp_binaries *binaries, const struct mp_binary *binary)
{
	static const char *const system_dirs[] = {"/usr/lib/debug"};
	if (!binaries->debug_dirs.count)
		return (struct mp_debug_places){binary->path, binary->package_path, system_dirs, MP_COUNT(system_dirs)};
	return (struct mp_debug_places){binary->path, binary->package_path, binaries->debug_dirs.items,
									binaries->debug_dirs.count};
}

// With no DWARF anywhere, `*image` is NULL and `tried` has the places.
static struct mp_error *find_dwarf(const struct mp_binaries *binaries, struct mp_binary *binary,
								   struct mp_buffer *tried, struct mp_image **image)
{
	bool is_own = binary->dwarf_path && strcmp(binary->dwarf_path, binary->path) == 0;
	*image = is_own ? &binary->image : &binary->separate_debug;
	MP_TRY(open_once(&binary->image, binary->path));
	if (binary->dwarf_path) {
		MP_TRY(open_once(*image, binary->dwarf_path));
		mp_put_text(tried, binary->dwarf_path);
	} else {
		struct mp_debug_places places = places_for(binaries, binary);
		MP_TRY(mp_find_debug_file(&binary->image, &places, *image, tried));
		binary->dwarf_path = (*image)->path;
	}
	if (!mp_image_has_dwarf(*image))
		*image = NULL;
	else if (binary->build_id.size && (*image)->build_id.size && !mp_str_equal(binary->build_id, (*image)->build_id))
		return mp_fail_as(MP_MISMATCH, MP_FILE(binary->dwarf_path),
						  "its build id is not that of %s; give the debug file of the same build", binary->path);
	return NULL;
}

static struct mp_error *no_dwarf(const struct mp_binaries *binaries, const struct mp_binary *binary,
								 struct mp_buffer *tried)
{
	if (mp_image_section(&binary->image, ".zdebug_info"))
		return mp_fail_as(MP_UNSUPPORTED, MP_FILE(binary->path),
						  "its debug information is in the obsolete .zdebug form; run "
						  "objcopy --decompress-debug-sections on it");
	return mp_fail_as(MP_MISMATCH, MP_FILE(binary->path),
					  "it has no debug information (it is stripped, or was built without -g), and %s%s; give the debug "
					  "file with %s or --debug-dir, or build with -gmlt -fdebug-info-for-profiling (with GCC, -g)",
					  tried->size ? "we looked for its debug file at " : "no build id or debug link to find it by",
					  mp_buffer_text(tried), binaries->debug_option ? binaries->debug_option : "--binary");
}

struct mp_error *mp_binary_debug_image(struct mp_binaries *binaries, struct mp_binary *binary, struct mp_image **image)
{
	MP_AUTO(mp_buffer) tried = {0};
	MP_TRY(find_dwarf(binaries, binary, &tried, image));
	return *image ? NULL : no_dwarf(binaries, binary, &tried);
}

struct mp_error *mp_binary_symbolizer(struct mp_binaries *binaries, struct mp_binary *binary, struct mp_log *log,
									  struct mp_symbolizer **symbolizer)
{
	*symbolizer = binary->symbolizer;
	if (*symbolizer)
		return NULL;
	MP_AUTO(mp_buffer) tried = {0};
	struct mp_image *image;
	MP_TRY(find_dwarf(binaries, binary, &tried, &image));
	if (image) {
		struct mp_debug_places places = places_for(binaries, binary);
		MP_TRY(mp_symbolizer_create(image, &places, MP_MAX(binaries->threads, 1), &binary->symbolizer));
		*symbolizer = binary->symbolizer;
		return NULL;
	}
	struct mp_error *lack = no_dwarf(binaries, binary, &tried);
	if (binary->is_named || mp_error_is_out_of_memory(lack))
		return lack;
	struct mp_error *error = mp_warn(log, MP_RULE_NO_DEBUG_INFO, MP_NOWHERE, "%s", lack->message);
	mp_error_destroy(lack);
	return error;
}
