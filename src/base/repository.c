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
	mp_strings_deinit(&repository->sought);
	MP_VEC_FREE(&repository->found);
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

// How well a file bears out that the function is in it.
enum fit { LACKS_FUNCTION, NAMES_FUNCTION, STARTS_FUNCTION };

static struct mp_error *measure_fit(const char *path, const struct mp_source_place *place, enum fit *fit)
{
	MP_AUTO(mp_input) input = {0};
	struct mp_str name = last_identifier(place->function);
	bool may_be_lambda = mp_str_is(name, "operator");
	struct mp_error *failure = mp_input_open_text(&input, path);
	struct mp_str rest = failure || !name.size ? mp_str("") : input.window;
	*fit = LACKS_FUNCTION;
	for (uint32_t number = 1; rest.size && *fit != STARTS_FUNCTION; number++) {
		struct mp_str line = mp_str_line(&rest);
		if (memmem(line.data, line.size, name.data, name.size) || (may_be_lambda && mp_str_find(line, "[")))
			*fit = number == place->function_line ? STARTS_FUNCTION : NAMES_FUNCTION;
	}
	return mp_only_out_of_memory(failure);
}

// The path with most names in common wins. Among those, as when folders are built one by one and several have a
// main.cpp, the file that fits best does; and then the one whose whole path the build knew.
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
		if (file.shared < most)
			continue;
		// The folders that are left over may be the checkout's on another machine, or those of another project.
		bool may_be_foreign = strspn(file.root.data, "./") < file.root.size;
		enum fit fit = LACKS_FUNCTION;
		if (*count > 1 || may_be_foreign)
			MP_TRY(measure_fit(file.path.data, place, &fit));
		if (may_be_foreign && fit == LACKS_FUNCTION)
			continue;
		int rank = 2 * (int)fit + mp_str_ends(place->file, file.below_top.data);
		if (rank >= best)
			*chosen = rank > best ? file.below_top : mp_str("");
		best = MP_MAX(best, rank);
	}
	return NULL;
}

// Most builds run at the top, or in a folder of their own there. Empty for a full path that leads elsewhere.
static struct mp_str likely_path(const struct mp_repository *repository, struct mp_str path)
{
	if (mp_str_starts(path, "/") || mp_str_starts(path, "~"))
		return mp_path_below(path, mp_str(repository->top));
	while (mp_str_starts(path, "../") || mp_str_starts(path, "./"))
		mp_str_split(&path, '/');
	return path;
}

// A link is no file of the repository, wherever on the path it is.
static struct mp_error *measure_fit_below_top(const struct mp_repository *repository, struct mp_str relative,
											  const struct mp_source_place *place, enum fit *fit)
{
	MP_AUTO(mp_buffer) path = {0};
	struct stat status;
	mp_printf(&path, "%s/", repository->top);
	mp_put_str(&path, relative);
	MP_AUTO_FREE char *real = realpath(mp_buffer_text(&path), NULL);
	if (path.failure || (!real && errno == ENOMEM))
		return mp_out_of_memory();
	bool is_own = real && strcmp(real, path.data) == 0 && stat(real, &status) == 0 && S_ISREG(status.st_mode);
	return is_own ? measure_fit(real, place, fit) : NULL;
}

static struct mp_error *search(struct mp_repository *repository, const struct mp_source_place *place,
							   struct mp_str *relative)
{
	struct mp_str likely = likely_path(repository, place->file);
	enum fit fit = LACKS_FUNCTION;
	size_t namesakes = 0;
	// Listing a large repository takes seconds, so the likely path gets its chance first.
	if (repository->top)
		MP_TRY(measure_fit_below_top(repository, likely, place, &fit));
	if (repository->top && fit != STARTS_FUNCTION) {
		if (!repository->is_listed)
			MP_TRY(mp_only_out_of_memory(mp_list_file_tree(&repository->files, repository->top, MP_OWN_FILES)));
		repository->is_listed = true;
		MP_TRY(choose_namesake(&repository->files, place, relative, &namesakes));
	}
	// That path also serves a job that only fetched artifacts, and has no sources.
	return namesakes ? NULL : keep(repository, likely, relative);
}

struct mp_error *mp_find_source_file(struct mp_repository *repository, const struct mp_source_place *place,
									 struct mp_str *relative)
{
	MP_AUTO(mp_buffer) key = {0};
	mp_string_id id;
	*relative = mp_str("");
	if (!place->file.size)
		return NULL;
	mp_put_str(&key, place->file);
	mp_printf(&key, "\n%u\n", place->function_line);
	mp_put_str(&key, place->function);
	MP_TRY(mp_buffer_error(&key));
	MP_TRY(mp_strings_add(&repository->sought, mp_buffer_str(&key), &id));
	if (id <= repository->found.count) {
		*relative = repository->found.items[id - 1];
		return NULL;
	}
	MP_TRY(search(repository, place, relative));
	return MP_PUSH(&repository->found, *relative);
}
