#include "edit/name_lists.h"

#include "model/sample/context_text.h"

// Steps to the next line that says something. False at the end.
static bool take_line(struct mp_str *text, struct mp_place *place, struct mp_str *line)
{
	while (text->size) {
		*line = mp_str_trim(mp_str_line(text));
		place->at++;
		if (line->size && line->data[0] != '#')
			return true;
	}
	return false;
}

// Empty at the end of the line, or at a comment.
static struct mp_str take_word(struct mp_str *line)
{
	size_t size = 0;
	if (mp_str_starts(*line, "#"))
		return (struct mp_str){0};
	while (size < line->size && line->data[size] != ' ' && line->data[size] != '\t')
		size++;
	struct mp_str word = {line->data, size};
	*line = mp_str_trim(mp_str_after(*line, size));
	return word;
}

// Some languages have blanks in their symbols, so only the layout of nm is told from a name.
static bool is_line_of_nm(struct mp_str line)
{
	uint64_t address;
	struct mp_str first = take_word(&line), second = take_word(&line);
	return second.size && (first.size == 1 || (line.size && mp_parse_u64(first, 16, &address) == MP_NUMBER_OK));
}

struct mp_error *mp_parse_symbol_list(struct mp_strings *symbols, const char *path, struct mp_str text)
{
	struct mp_place place = MP_LINE(path, 0);
	for (struct mp_str line; take_line(&text, &place, &line);) {
		mp_string_id id;
		if (is_line_of_nm(line))
			return mp_fail(place,
						   "'%.*s' is more than a symbol; list the names alone, as 'nm --defined-only "
						   "--format=just-symbols' does",
						   MP_SHOW(line));
		MP_TRY(mp_strings_add(symbols, line, &id));
	}
	return NULL;
}

static struct mp_error *add_pair(struct mp_renaming *renaming, struct mp_str line)
{
	struct mp_str rest = line, old_name = take_word(&rest), new_name = take_word(&rest);
	if (!new_name.size || take_word(&rest).size)
		return mp_fail(MP_NOWHERE,
					   "'%.*s' is not two names; write the old symbol, a blank and the new one, as llvm-cxxmap does",
					   MP_SHOW(line));
	uint64_t old, new;
	uint32_t number;
	MP_TRY(mp_read_sample_name(&renaming->names, old_name, &old));
	MP_TRY(mp_read_sample_name(&renaming->names, new_name, &new));
	MP_TRY(mp_keys_add(&renaming->old, old, &number));
	if (number == renaming->new.count)
		return MP_PUSH(&renaming->new, new);
	return renaming->new.items[number] == new
			   ? NULL
			   : mp_fail(MP_NOWHERE, "an earlier line gives %.*s another new name; keep one of the two",
						 MP_SHOW(old_name));
}

struct mp_error *mp_parse_renaming(struct mp_renaming *renaming, const char *path, struct mp_str text)
{
	struct mp_place place = MP_LINE(path, 0);
	renaming->path = path;
	for (struct mp_str line; take_line(&text, &place, &line);)
		MP_TRY(mp_error_locate(add_pair(renaming, line), place));
	return NULL;
}

void mp_renaming_deinit(struct mp_renaming *renaming)
{
	mp_names_deinit(&renaming->names);
	mp_keys_deinit(&renaming->old);
	MP_VEC_FREE(&renaming->new);
}
