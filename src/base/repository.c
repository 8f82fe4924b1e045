#include "base/repository.h"

#include "base/input.h"

#include <errno.h>
#include <sys/stat.h>

// In a worktree or a submodule, .git is a file.
static struct mp_error *climb_to_top(char *directory)
{
	MP_AUTO(mp_buffer) mark = {0};
	struct stat status;
	for (struct mp_str above = mp_str(directory); above.size > 1; above.size -= mp_base_name(above).size + 1) {
		mark.size = 0;
		mp_put_str(&mark, above);
		mp_put_text(&mark, "/.git");
		if (stat(mp_buffer_text(&mark), &status) == 0) {
			directory[above.size] = '\0';
			break;
		}
	}
	return mp_buffer_error(&mark);
}

struct mp_error *mp_repository_open(struct mp_repository *repository, const char *directory)
{
	struct stat status;
	repository->top = realpath(directory ? directory : ".", NULL);
	if (!repository->top)
		return directory || errno == ENOMEM ? mp_fail_errno(directory, "open", errno) : NULL;
	if (!directory)
		return climb_to_top(repository->top);
	if (stat(directory, &status) == 0 && S_ISDIR(status.st_mode))
		return NULL;
	return mp_fail_as(MP_BAD_REQUEST, MP_FILE(directory),
					  "this is no directory; give --repository the top of the checkout");
}

void mp_repository_deinit(struct mp_repository *repository)
{
	free(repository->top);
	mp_file_tree_deinit(&repository->files);
	mp_strings_deinit(&repository->paths);
}

static struct mp_error *keep(struct mp_repository *repository, struct mp_str path, struct mp_str *kept)
{
	mp_string_id id;
	MP_TRY(mp_strings_add(&repository->paths, path, &id));
	*kept = mp_strings_get(&repository->paths, id);
	return NULL;
}

struct mp_error *mp_find_named_file(struct mp_repository *repository, const char *path, struct mp_str *relative)
{
	MP_AUTO(mp_buffer) full = {0};
	MP_TRY(mp_put_full_path(&full, path));
	struct mp_str below = mp_path_below(mp_buffer_str(&full), mp_str(repository->top));
	return keep(repository, below.size ? below : mp_str(path), relative);
}

// "load" of "store::Index<int>::load(...)".
static struct mp_str last_identifier(struct mp_str name)
{
	struct mp_str last = {0};
	unsigned depth = 0;
	for (const char *at = name.data; at < name.data + name.size; at++) {
		depth += strchr("<([{", *at) != NULL;
		depth -= depth && strchr(">)]}", *at);
		if (depth || !(mp_is_letter(*at) || mp_is_digit(*at) || *at == '_'))
			continue;
		last = last.size && last.data + last.size == at ? (struct mp_str){last.data, last.size + 1}
														: (struct mp_str){at, 1};
	}
	return last;
}

// Whether the function starts in this file, on the line that the build says.
static struct mp_error *check_start(const char *path, const struct mp_source_place *place, bool *starts_there)
{
	MP_AUTO(mp_input) input = {0};
	struct mp_str name = last_identifier(place->function), line = {0};
	struct mp_error *failure = mp_input_open_text(&input, path);
	struct mp_str rest = failure ? line : input.window;
	uint32_t number = 0;
	for (; rest.size && number < place->function_line; number++)
		line = mp_str_line(&rest);
	*starts_there =
		number == place->function_line && line.size && name.size && memmem(line.data, line.size, name.data, name.size);
	return mp_only_out_of_memory(failure);
}

// The path with most names in common wins. Among those, as when folders are built one by one and several have a
// main.cpp, the file in which the function starts does; and then the one whose whole path the build knew.
static struct mp_error *choose_namesake(const struct mp_file_tree *files, const struct mp_source_place *place,
										struct mp_str *chosen, size_t *count)
{
	size_t most = 0;
	for (struct mp_namesake file = {0}; mp_next_namesake(files, place->file, &file);) {
		*count = file.shared > most ? 1 : *count + (file.shared == most);
		most = MP_MAX(most, file.shared);
	}
	int best = -1;
	for (struct mp_namesake file = {0}; mp_next_namesake(files, place->file, &file);) {
		bool starts_there = false;
		if (file.shared < most)
			continue;
		if (*count > 1)
			MP_TRY(check_start(file.path.data, place, &starts_there));
		int rank = 2 * starts_there + mp_str_ends(place->file, file.below_top.data);
		if (rank >= best)
			*chosen = rank > best ? file.below_top : mp_str("");
		best = MP_MAX(best, rank);
	}
	return NULL;
}

struct mp_error *mp_find_source_file(struct mp_repository *repository, const struct mp_source_place *place,
									 struct mp_str *relative)
{
	struct mp_str path = place->file;
	size_t namesakes = 0;
	*relative = mp_str("");
	if (!path.size)
		return NULL;
	if (!repository->is_listed && repository->top)
		MP_TRY(mp_only_out_of_memory(mp_list_file_tree(&repository->files, repository->top, MP_OWN_FILES)));
	repository->is_listed = true;
	MP_TRY(choose_namesake(&repository->files, place, relative, &namesakes));
	if (namesakes || mp_str_starts(path, "/") || mp_str_starts(path, "~"))
		return NULL;
	// A job that only fetched artifacts has no sources. Most builds run at the top, or in a folder of their own there.
	while (mp_str_starts(path, "../") || mp_str_starts(path, "./"))
		mp_str_split(&path, '/');
	return keep(repository, path, relative);
}
