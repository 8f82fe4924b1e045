#include "jobs/inputs.h"

#include "base/directory.h"
#include "base/identity.h"
#include "jobs/source.h"

#include <errno.h>
#include <unistd.h>

enum { MOST_NAMED = 8 };

static struct mp_error *use_standard_input(struct mp_inputs *inputs)
{
	bool is_used = inputs->uses_standard_input;
	inputs->uses_standard_input = true;
	return is_used ? mp_refuse("standard input can be read only once; give - once, and files for the rest") : NULL;
}

// `runs/*` may name both a run and a link to it, while `a a` means what it says.
static bool is_named_twice(const struct mp_input_file *first, const struct mp_input_file *second)
{
	struct stat a, b;
	return first->is_named && second->is_named && lstat(first->path, &a) == 0 && lstat(second->path, &b) == 0 &&
		   mp_same_file(&a, &b);
}

static struct mp_error *count_once(struct mp_input_file *first, const struct mp_input_file *second, struct mp_log *log)
{
	MP_TRY(mp_note(log, MP_RULE_COUNTED_ONCE, MP_NOWHERE, "%s is reached again as %s, and counts once%s", first->path,
				   second->path, first->weight == second->weight ? "" : ", with the greater weight"));
	first->weight = MP_MAX(first->weight, second->weight);
	first->is_in_directory |= second->is_in_directory;
	if (second->is_named && !first->is_named) {
		first->path = second->path;
		first->is_named = true;
	}
	return NULL;
}

static struct mp_error *add_file(struct mp_inputs *inputs, struct mp_input_file file, const struct stat *status,
								 struct mp_log *log)
{
	file.is_regular = S_ISREG(status->st_mode);
	file.device = status->st_dev;
	file.inode = status->st_ino;
	file.size = (uint64_t)status->st_size;
	uint64_t hash = mp_hash_pair(file.device, file.inode);
	for (struct mp_probe probe = mp_probe(hash); file.is_regular && mp_index_next(&inputs->by_inode, &probe);) {
		struct mp_input_file *first = &inputs->files.items[probe.id];
		if (first->device == file.device && first->inode == file.inode)
			return is_named_twice(first, &file) ? MP_PUSH(&inputs->files, file) : count_once(first, &file, log);
	}
	MP_TRY(MP_PUSH(&inputs->files, file));
	return file.is_regular ? mp_index_add(&inputs->by_inode, hash, inputs->files.count - 1) : NULL;
}

static struct mp_error *add_path(struct mp_inputs *inputs, struct mp_str path, struct mp_input_file file,
								 struct mp_log *log);

struct directory_scan {
	struct mp_inputs *inputs;
	uint64_t weight;
	struct mp_log *log;
	size_t profiles, others;
	struct mp_buffer *other_paths;
};

// The shell makes the file of "verify . >report" before we look.
static bool awaits_our_output(const char *path)
{
	struct stat ours;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (fstat(fd, &ours) == 0 && S_ISREG(ours.st_mode) && !ours.st_size && mp_is_name_of(path, fd))
			return true;
	return false;
}

// A damaged or packed profile is an input, and fails when it is read, so that no run is overlooked.
static struct mp_error *add_if_profile(void *context, const char *path)
{
	struct directory_scan *scan = context;
	bool is_profile;
	MP_TRY(mp_may_be_profile(path, &is_profile));
	if (is_profile && !awaits_our_output(path)) {
		scan->profiles++;
		return add_path(scan->inputs, mp_str(path),
						(struct mp_input_file){.weight = scan->weight, .is_in_directory = true}, scan->log);
	}
	if (++scan->others <= MOST_NAMED)
		mp_printf(scan->other_paths, "%s%s", scan->others > 1 ? ", " : "", path);
	return mp_buffer_error(scan->other_paths);
}

static struct mp_error *add_directory(struct mp_inputs *inputs, const char *path, uint64_t weight, struct mp_log *log)
{
	MP_AUTO(mp_buffer) others = {0};
	struct directory_scan scan = {inputs, weight, log, .other_paths = &others};
	MP_TRY(mp_each_file_below(path, MP_VISIBLE_FILES, add_if_profile, &scan));
	if (scan.others > MOST_NAMED)
		mp_printf(&others, " and %zu more", scan.others - MOST_NAMED);
	if (scan.others)
		MP_TRY(mp_note(log, MP_RULE_NOT_A_PROFILE, MP_FILE(path), "passed over what is not a profile: %s",
					   mp_buffer_text(&others)));
	if (!scan.profiles)
		return mp_fail_as(MP_NOT_FOUND, MP_FILE(path), "this directory holds no profile; check the path");
	return mp_buffer_error(&others);
}

static struct mp_error *add_path(struct mp_inputs *inputs, struct mp_str path, struct mp_input_file file,
								 struct mp_log *log)
{
	mp_string_id id;
	struct stat status;
	MP_TRY(mp_strings_add(&inputs->paths, path, &id));
	file.path = mp_strings_get(&inputs->paths, id).data;
	bool is_dash = mp_str_is(path, "-");
	if (is_dash)
		MP_TRY(use_standard_input(inputs));
	if (is_dash ? fstat(STDIN_FILENO, &status) != 0 : stat(file.path, &status) != 0)
		return inputs->keeps_going ? MP_PUSH(&inputs->files, file) : mp_fail_errno(file.path, "open", errno);
	if (!is_dash && !inputs->keeps_going && access(file.path, R_OK) != 0)
		return mp_fail_errno(file.path, "open", errno);
	return S_ISDIR(status.st_mode) && !is_dash ? add_directory(inputs, file.path, file.weight, log)
											   : add_file(inputs, file, &status, log);
}

struct mp_error *mp_inputs_add(struct mp_inputs *inputs, const char *path, struct mp_log *log)
{
	return add_path(inputs, mp_str(path), (struct mp_input_file){.weight = 1, .is_named = true}, log);
}

static struct mp_error *add_weighted(struct mp_inputs *inputs, struct mp_str text, bool is_named, struct mp_log *log)
{
	struct mp_str path = text;
	struct mp_input_file file = {.is_named = is_named};
	if (mp_parse_u64(mp_str_trim(mp_str_split(&path, ',')), 10, &file.weight) != MP_NUMBER_OK || !file.weight ||
		!mp_str_trim(path).size)
		return mp_refuse("'%.*s' is not WEIGHT,FILE; the weight is a whole number from 1", MP_SHOW(text));
	return add_path(inputs, mp_str_trim(path), file, log);
}

struct mp_error *mp_inputs_add_weighted(struct mp_inputs *inputs, const char *text, struct mp_log *log)
{
	return add_weighted(inputs, mp_str(text), true, log);
}

static struct mp_error *add_line(struct mp_inputs *inputs, struct mp_str line, struct mp_place place,
								 struct mp_log *log)
{
	uint64_t weight;
	struct mp_str rest = line, first = mp_str_trim(mp_str_split(&rest, ','));
	bool has_weight = rest.size && mp_parse_u64(first, 10, &weight) != MP_NOT_A_NUMBER;
	struct mp_error *error = has_weight ? add_weighted(inputs, line, false, log)
										: add_path(inputs, line, (struct mp_input_file){.weight = 1}, log);
	if (!error || mp_error_is_out_of_memory(error))
		return error;
	struct mp_error *located = mp_fail_as(error->kind, place, "%s", error->message);
	mp_error_destroy(error);
	return located;
}

struct mp_error *mp_inputs_add_listed(struct mp_inputs *inputs, const char *list, struct mp_log *log)
{
	MP_AUTO(mp_input) input = {0};
	if (strcmp(list, "-") == 0)
		MP_TRY(use_standard_input(inputs));
	MP_TRY(MP_PUSH(&inputs->lists, list));
	MP_TRY(mp_input_open_text(&input, list));
	for (uint64_t number = 1; input.window.size; number++) {
		struct mp_str line;
		MP_TRY(mp_input_take_line(&input, SIZE_MAX, &line));
		line = mp_str_trim(line);
		if (line.size && line.data[0] != '#')
			MP_TRY(add_line(inputs, line, MP_LINE(input.path, number), log));
	}
	return NULL;
}

void mp_inputs_peek(struct mp_inputs *inputs)
{
	const struct mp_input_file *first = inputs->files.items;
	if (first && first->is_regular && strcmp(first->path, "-") != 0)
		mp_error_destroy(mp_format_of_file(first->path, &inputs->first_format));
}

void mp_inputs_deinit(struct mp_inputs *inputs)
{
	MP_VEC_FREE(&inputs->files);
	MP_VEC_FREE(&inputs->lists);
	mp_index_deinit(&inputs->by_inode);
	mp_strings_deinit(&inputs->paths);
}
