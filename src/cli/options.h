// Options described as tables, which yield the parser, --help, the manual page and shell completion.
#ifndef MP_CLI_OPTIONS_H
#define MP_CLI_OPTIONS_H

#include "base/buffer.h"
#include "base/vec.h"
#include "formats/registry.h"

typedef MP_VEC(const char *) mp_text_list;

/** The comments give the type of the field that receives the value. */
enum mp_option_type {
	MP_OPTION_FLAG,    // bool; also takes =true, =false, =1 and =0
	MP_OPTION_TEXT,    // const char *
	MP_OPTION_LIST,    // mp_text_list; repeatable
	MP_OPTION_COUNT,   // uint64_t
	MP_OPTION_INTEGER, // int64_t
	MP_OPTION_REAL,    // double, finite and not negative
	MP_OPTION_CHOICE,  // int: the number of the word chosen, from 0
	MP_OPTION_CHOICES, // uint64_t: a bit for each word chosen; repeatable
	MP_OPTION_FORMAT,  // mp_format_set: those that the word names
};

/** Where an option applies. A set of 0 stands for every format. */
struct mp_option_scope {
	mp_format_set inputs, outputs;
	/** Elsewhere the result would be other than was asked for, so the option is refused. Otherwise it is warned of. */
	bool is_binding;
};

struct mp_option {
	const char *names; // without dashes, separated by spaces; the first is the main one
	enum mp_option_type type;
	size_t offset;     // of the field within the group's struct
	const char *value; // "FILE", "PATH" and "DIR" complete as paths. For a choice, its words: "text|json"
	const char *help;
	/** For a choice whose words come from a table elsewhere: NULL past the last, "" for a number that is no choice. */
	const char *(*word)(size_t number);
	/** A choice that also serves as a flag, as LLVM's --color does: on means "always", and off "never". */
	bool is_also_flag;
	mp_format_set formats;               // that a format option offers
	const struct mp_option_scope *scope; // NULL for that of its group
};

struct mp_option_group {
	const char *title;
	const struct mp_option *options;     // ends with {0}
	const struct mp_option_scope *scope; // NULL for everywhere
};

/** A group, and where its struct lies within a command's settings. A list of these ends with {0}. */
struct mp_option_use {
	const struct mp_option_group *group;
	size_t offset;
};

/** Another tool's options that a command lacks, and refuses by name. A list of these ends with {0}. */
struct mp_foreign_option {
	const char *names; // as for an option
	const char *remedy;
};

#define MP_EACH_OPTION(option, group) for (const struct mp_option *option = (group)->options; option->names; option++)

/** The main one. */
static inline struct mp_str mp_option_name(const struct mp_option *option)
{
	struct mp_str names = mp_str(option->names);
	return mp_str_split(&names, ' ');
}

static inline bool mp_option_has_words(const struct mp_option *option)
{
	return option->type == MP_OPTION_CHOICE || option->type == MP_OPTION_CHOICES || option->type == MP_OPTION_FORMAT;
}

/** `value` is NULL only for a flag, and must outlive the field. */
MP_MUST_USE struct mp_error *mp_set_option(const struct mp_option *option, const char *value, void *field);
/** The choice that a use as a flag stands for, and any other `value` as it is. `next` is the following word, or NULL.
 */
const char *mp_flag_as_choice(const struct mp_option *option, const char *value, const char *next);

void mp_put_option_words(struct mp_buffer *out, const struct mp_option *option, const char *separator);
/** With one dash for a letter, else two. */
void mp_put_option_name(struct mp_buffer *out, struct mp_str name);

#endif
