#include "jobs/inputs.h"

#include "base/directory.h"
#include "formats/registry.h"

#include <sys/stat.h>

enum { MOST_NAMED = 8 };

static struct mp_error *add_file(struct mp_inputs *inputs, struct mp_str path, uint64_t weight, bool is_from_directory)
{
	mp_string_id id;
	MP_TRY(mp_strings_add(&inputs->paths, path, &id));
	const char *kept = mp_strings_get(&inputs->paths, id).data;
	return MP_PUSH(&inputs->files, (struct mp_input_file){kept, weight, is_from_directory});
}

// An unwritten or unreadable file counts as one, so that a run that failed to write its profile is not overlooked.
static bool may_be_profile(const char *path)
{
	MP_AUTO(mp_input) input = {0};
	enum mp_format format = MP_FORMAT_UNKNOWN;
	struct mp_error *error = mp_input_open(&input, path, NULL);
	if (!error)
		error = mp_detect_format(&input, &format);
	bool is_unreadable = error != NULL;
	mp_error_destroy(error);
	return is_unreadable || format != MP_FORMAT_UNKNOWN || mp_is_unwritten(input.window);
}

struct directory_scan {
	struct mp_inputs *inputs;
	uint64_t weight;
	size_t passed_over;
	struct mp_buffer *their_paths;
};

static struct mp_error *add_if_profile(void *context, const char *path)
{
	struct directory_scan *scan = context;
	if (may_be_profile(path))
		return add_file(scan->inputs, mp_str(path), scan->weight, true);
	if (++scan->passed_over <= MOST_NAMED)
		mp_printf(scan->their_paths, "%s%s", scan->passed_over > 1 ? ", " : "", path);
	return mp_buffer_error(scan->their_paths);
}

static struct mp_error *add_directory(struct mp_inputs *inputs, const char *path, uint64_t weight, struct mp_log *log)
{
	size_t count_before = inputs->files.count;
	MP_AUTO(mp_buffer) others = {0};
	struct directory_scan scan = {inputs, weight, .their_paths = &others};
	MP_TRY(mp_each_file_below(path, MP_VISIBLE_FILES, add_if_profile, &scan));
	if (scan.passed_over > MOST_NAMED)
		mp_printf(&others, " and %zu more", scan.passed_over - MOST_NAMED);
	if (scan.passed_over)
		MP_TRY(mp_note(log, MP_RULE_NOT_A_PROFILE, MP_FILE(path), "passed over what is not a profile: %s",
					   mp_buffer_text(&others)));
	if (inputs->files.count == count_before)
		return mp_fail(MP_FILE(path), "this directory holds no profile; check the path");
	return mp_buffer_error(&others);
}

struct mp_error *mp_inputs_add(struct mp_inputs *inputs, struct mp_str path, uint64_t weight, struct mp_log *log)
{
	MP_TRY(add_file(inputs, path, weight, false));
	const char *kept = inputs->files.items[inputs->files.count - 1].path;
	struct stat status;
	if (mp_str_is(path, "-") || stat(kept, &status) != 0 || !S_ISDIR(status.st_mode))
		return NULL;
	inputs->files.count--;
	return add_directory(inputs, kept, weight, log);
}

struct mp_error *mp_inputs_add_weighted(struct mp_inputs *inputs, struct mp_str text, struct mp_log *log)
{
	struct mp_str path = text;
	uint64_t weight;
	if (mp_parse_u64(mp_str_trim(mp_str_split(&path, ',')), 10, &weight) != MP_NUMBER_OK || !weight || !path.size)
		return mp_fail(MP_NOWHERE, "'%.*s' is not WEIGHT,FILE; the weight is a whole number from 1", MP_SHOW(text));
	return mp_inputs_add(inputs, mp_str_trim(path), weight, log);
}

static bool starts_with_weight(struct mp_str line)
{
	uint64_t weight;
	struct mp_str first = mp_str_split(&line, ',');
	return line.size && mp_parse_u64(mp_str_trim(first), 10, &weight) != MP_NOT_A_NUMBER;
}

struct mp_error *mp_inputs_add_listed(struct mp_inputs *inputs, const char *list, struct mp_log *log)
{
	MP_AUTO(mp_input) input = {0};
	MP_TRY(mp_input_open_text(&input, list));
	struct mp_str rest = input.window;
	for (uint64_t number = 1; rest.size; number++) {
		struct mp_str line = mp_str_trim(mp_str_split(&rest, '\n'));
		if (!line.size || line.data[0] == '#')
			continue;
		struct mp_error *error =
			starts_with_weight(line) ? mp_inputs_add_weighted(inputs, line, log) : mp_inputs_add(inputs, line, 1, log);
		MP_TRY(mp_error_locate(error, MP_LINE(input.path, number)));
	}
	return NULL;
}

void mp_inputs_deinit(struct mp_inputs *inputs)
{
	MP_VEC_FREE(&inputs->files);
	mp_strings_deinit(&inputs->paths);
}
