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

#define MP_EACH_OPTION(option, group) for (const struct mp_option *option = (group)->options; option->names; option++)

/** One use of a group, bound to the struct that receives its values. */
struct mp_option_target {
	const struct mp_option_group *group;
	void *fields;
};

struct mp_arguments {
	MP_VEC(struct mp_option_target) targets;
	mp_text_list operands;
	MP_VEC(const struct mp_option *) given;
};

/** Fills the targets' fields. The words must outlive them. */
MP_MUST_USE struct mp_error *mp_parse_arguments(struct mp_arguments *arguments, const char *const *words, size_t count);
/** Whether the option with this main name was on the command line. */
bool mp_option_given(const struct mp_arguments *arguments, const char *name);
/** Also frees the targets' lists. */
void mp_arguments_deinit(struct mp_arguments *arguments);

static inline bool mp_option_has_words(const struct mp_option *option)
{
	return option->type == MP_OPTION_CHOICE || option->type == MP_OPTION_CHOICES || option->type == MP_OPTION_FORMAT;
}

void mp_put_option_words(struct mp_buffer *out, const struct mp_option *option, const char *separator);
/** With one dash for a letter, else two. */
void mp_put_option_name(struct mp_buffer *out, struct mp_str name);

#endif
