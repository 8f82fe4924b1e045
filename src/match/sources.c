#include "match/sources.h"

#include "base/hash.h"
#include "base/input.h"

#include <sys/stat.h>

static struct mp_error *list_all(struct mp_sources *sources)
{
	const struct mp_inventory *inventory = sources->inventory;
	for (uint32_t i = 0; i < inventory->functions.count; i++) {
		struct mp_str source = inventory->functions.items[i].source;
		if (source.size)
			MP_TRY(MP_PUSH(&sources->by_source, (uint64_t)mp_strings_find(&inventory->paths, source) << 32 | i));
	}
	if (sources->directory)
		MP_TRY(mp_list_file_tree(&sources->tree, sources->directory, MP_READABLE_FILES));
	MP_SORT(&sources->by_source, mp_compare_u64);
	sources->is_listed = true;
	return MP_RESIZE(&sources->files, inventory->paths.list.count + 1);
}

typedef MP_VEC(struct mp_str) line_list;

static struct mp_misfit find_misfit(const struct mp_sources *sources, mp_string_id source, const line_list *lines)
{
	size_t first = MP_COUNT_LEADING(key, &sources->by_source, *key >> 32 < source);
	for (size_t i = first; i < sources->by_source.count && sources->by_source.items[i] >> 32 == source; i++) {
		const struct mp_inventory_function *function =
			&sources->inventory->functions.items[(uint32_t)sources->by_source.items[i]];
		MP_EACH(place, &function->places) {
			struct mp_misfit at = {function->line + (uint32_t)place->line_offset, mp_column_of(place->position)};
			// The columns of the first line may count a byte-order mark.
			if (place->is_in_other_file || place->line_offset < 0 || at.line <= 1)
				continue;
			if (at.line > lines->count || !mp_may_start_token(lines->items[at.line - 1], at.column))
				return at;
		}
	}
	return (struct mp_misfit){0};
}

static bool is_compiled_as_it_is(struct mp_str path)
{
	static const char *const endings[] = {".c",   ".cc",  ".cpp", ".cxx", ".c++", ".C",   ".cppm", ".h",  ".hh", ".hpp",
										  ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tcc", ".m",    ".mm", ".rs"};
	for (size_t i = 0; i < MP_COUNT(endings); i++)
		if (mp_str_ends(path, endings[i]))
			return true;
	return false;
}

static bool is_line_directive(struct mp_str line)
{
	line = mp_str_trim(line);
	struct mp_str rest = mp_str_starts(line, "#") ? mp_str_trim(mp_str_after(line, 1)) : mp_str("");
	return mp_str_starts(rest, "line ") || (rest.size && mp_is_digit(rest.data[0]));
}

static struct mp_error *try_file(struct mp_sources *sources, mp_string_id source, const char *path,
								 struct mp_misfit *misfit)
{
	MP_AUTO(mp_input) input = {0};
	MP_AUTO_FREE line_list lines = {0};
	MP_TRY(mp_input_open_text(&input, path));
	for (struct mp_str rest = input.window; rest.size;)
		MP_TRY(MP_PUSH(&lines, mp_str_line(&rest)));
	*misfit = find_misfit(sources, source, &lines);
	if (!misfit->line)
		return mp_tokenize(input.window, &sources->files.items[source].tokens);
	// Generated code numbers its lines anew, or takes those of a grammar whose columns it does not keep. Such a file is
	// of no use, and need not be the wrong one.
	bool must_fit = is_compiled_as_it_is(mp_str(path));
	MP_EACH(line, &lines)
		must_fit &= !is_line_directive(*line);
	misfit->line = must_fit ? misfit->line : 0;
	return NULL;
}

// The tree may lie anywhere, and the build may have run in any of its directories.
static const char *find_below(const struct mp_sources *sources, struct mp_str source, uint64_t *root)
{
	struct mp_namesake best = {0};
	for (struct mp_namesake file = {0}; mp_next_namesake(&sources->tree, source, &file);)
		if (file.shared > best.shared || (file.shared == best.shared && file.path.size < best.path.size))
			best = file;
	*root = mp_hash_bytes(best.root.data, best.root.size);
	return best.path.data;
}

static bool is_of_system(struct mp_str path)
{
	return mp_str_starts(path, "/usr/include/") || mp_str_starts(path, "/usr/lib") ||
		   mp_str_find(path, "/include/c++/");
}

// What lies where the build ran may have been edited since, and nobody has said that it is the source.
static struct mp_error *try_in_place(struct mp_sources *sources, const char *path, mp_string_id source)
{
	struct stat status;
	sources->files.items[source].may_be_edited = !is_of_system(mp_str(path));
	bool is_there = stat(path, &status) == 0 && S_ISREG(status.st_mode);
	return is_there ? mp_only_out_of_memory(try_file(sources, source, path, &(struct mp_misfit){0})) : NULL;
}

static struct mp_error *seek(struct mp_sources *sources, const struct mp_inventory_function *function,
							 mp_string_id source)
{
	if (!sources->directory || is_of_system(function->source))
		return try_in_place(sources, function->source.data, source);
	uint64_t root = 0;
	const char *path = find_below(sources, function->source, &root);
	struct mp_misfit misfit = {0};
	sources->sought++;
	if (path)
		MP_TRY(try_file(sources, source, path, &misfit));
	if (path && !misfit.line)
		return mp_keys_add(&sources->roots, root, NULL);
	if (path)
		MP_TRY(
			MP_PUSH(&sources->misfits, (struct mp_misfit){misfit.line, misfit.column, path, root, function->binary}));
	return try_in_place(sources, function->source.data, source);
}

struct mp_error *mp_source_of(struct mp_sources *sources, uint32_t number, const struct mp_source_file **found)
{
	const struct mp_inventory_function *function = &sources->inventory->functions.items[number];
	if (!sources->is_listed)
		MP_TRY(list_all(sources));
	mp_string_id source = function->source.size ? mp_strings_find(&sources->inventory->paths, function->source) : 0;
	struct mp_source_file *file = &sources->files.items[source];
	*found = file;
	if (!source || file->was_sought)
		return NULL;
	MP_TRY(seek(sources, function, source));
	file->was_sought = true;
	file->digest = mp_hash_bytes(file->tokens.items, file->tokens.count * sizeof(*file->tokens.items));
	return NULL;
}

struct mp_error *mp_check_sources_found(const struct mp_sources *sources)
{
	// A file from outside the tree may merely have the name of one inside.
	MP_EACH(misfit, &sources->misfits)
		if (!sources->roots.list.count || mp_keys_find(&sources->roots, misfit->root) != MP_NO_ID)
			return mp_fail_as(MP_MISMATCH, MP_LINE(misfit->path, misfit->line),
							  "this file does not belong to %s, which has code from column %u of this line, where no "
							  "token starts; give %s the very sources that it was built from",
							  misfit->binary->path, misfit->column, sources->option);
	if (sources->roots.list.count || !sources->sought)
		return NULL;
	return mp_fail_as(
		MP_MISMATCH, MP_FILE(sources->directory),
		"this has none of the %zu source file%s that the profile's functions were built from; give %s the "
		"top directory of those sources",
		sources->sought, mp_plural(sources->sought), sources->option);
}

void mp_sources_deinit(struct mp_sources *sources)
{
	MP_EACH(file, &sources->files)
		MP_VEC_FREE(&file->tokens);
	MP_VEC_FREE(&sources->files);
	MP_VEC_FREE(&sources->by_source);
	MP_VEC_FREE(&sources->misfits);
	mp_keys_deinit(&sources->roots);
	mp_file_tree_deinit(&sources->tree);
}
