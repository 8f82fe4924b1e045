#include "jobs/profile_folder.h"

#include <errno.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

// A name of 255 bytes must also hold what tells namesakes apart, the extension, and what marks an unfinished file.
enum { LONGEST_STEM = 200, SHOWN_ID_BYTES = 4 };

struct mp_error *mp_profile_folder_open(struct mp_profile_folder *folder, const char *path)
{
	struct stat status;
	folder->path = path;
	folder->is_new = mkdir(path, 0777) == 0;
	if (!folder->is_new && errno != EEXIST)
		return mp_fail_errno(path, "make the directory", errno);
	if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
		return mp_fail_as(MP_BAD_REQUEST, MP_FILE(path),
						  "this is not a directory, and --all-binaries writes a file for each binary; give -o a "
						  "directory, or a name that is free");
	return access(path, W_OK | X_OK) == 0 ? NULL : mp_fail_errno(path, "write in the directory", errno);
}

void mp_profile_folder_deinit(struct mp_profile_folder *folder)
{
	if (folder->is_new)
		rmdir(folder->path);
	mp_strings_deinit(&folder->outputs);
}

// LLVM's binary formats have no extension of their own, and .profdata is known for PGO's counters.
static struct mp_str extension_of(enum mp_format format)
{
	struct mp_str extensions = mp_str(mp_formats[format].extensions);
	return extensions.size && format != MP_FORMAT_SAMPLE_EXTBINARY ? mp_str_split(&extensions, ' ') : mp_str(".prof");
}

static struct mp_str stem_of(const struct mp_candidate *candidate)
{
	return mp_str_cut(candidate->binary->name, LONGEST_STEM);
}

// Some file systems do not tell the cases apart.
static bool are_one_name(struct mp_str a, struct mp_str b)
{
	return a.size == b.size && strncasecmp(a.data, b.data, a.size) == 0;
}

static bool has_namesake(const struct mp_candidate *candidate, const mp_candidates *candidates)
{
	MP_EACH(other, candidates)
		if (*other != candidate && !(*other)->failure && are_one_name(stem_of(*other), stem_of(candidate)))
			return true;
	return false;
}

static bool is_taken(const struct mp_profile_folder *folder, struct mp_str path)
{
	MP_EACH(output, &folder->outputs.list)
		if (are_one_name(*output, path))
			return true;
	return false;
}

static struct mp_error *name_profile(struct mp_profile_folder *folder, struct mp_candidate *candidate,
									 struct mp_str build_id, enum mp_format format)
{
	MP_AUTO(mp_buffer) path = {0};
	for (size_t attempt = 1; attempt == 1 || is_taken(folder, mp_buffer_str(&path)); attempt++) {
		path.size = 0;
		mp_printf(&path, "%s%s", folder->path, mp_str_ends(mp_str(folder->path), "/") ? "" : "/");
		mp_put_str(&path, stem_of(candidate));
		mp_put_text(&path, build_id.size ? "." : "");
		mp_put_hex_bytes(&path, (const uint8_t *)build_id.data, MP_MIN(build_id.size, SHOWN_ID_BYTES));
		if (attempt > 1)
			mp_printf(&path, ".%zu", attempt);
		mp_put_str(&path, extension_of(format));
		MP_TRY(mp_buffer_error(&path));
	}
	struct mp_str kept;
	MP_TRY(mp_strings_take(&folder->outputs, &path, &kept));
	candidate->output = kept.data;

	// A recording chooses the name, so it must not lead through a link to some other place.
	struct stat status;
	if (lstat(kept.data, &status) != 0 || S_ISREG(status.st_mode))
		return NULL;
	return mp_fail_as(MP_BAD_REQUEST, MP_FILE(kept.data),
					  "this is a link or no ordinary file, and the profile of %s would go here; remove it, or give -o "
					  "another directory",
					  candidate->binary->path);
}

struct mp_error *mp_name_profiles(struct mp_profile_folder *folder, const mp_candidates *candidates,
								  enum mp_format format)
{
	// Plain names go first, so that none is taken by a made-up one.
	MP_EACH(candidate, candidates)
		if (!(*candidate)->failure && !has_namesake(*candidate, candidates))
			MP_TRY(name_profile(folder, *candidate, mp_str(""), format));
	MP_EACH(candidate, candidates)
		if (!(*candidate)->failure && !(*candidate)->output)
			MP_TRY(name_profile(folder, *candidate, (*candidate)->binary->build_id, format));
	return NULL;
}
