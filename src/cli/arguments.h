// Sorts the words of a command line into options and operands.
#ifndef MP_CLI_ARGUMENTS_H
#define MP_CLI_ARGUMENTS_H

#include "cli/options.h"

struct mp_word {
	const char *text;
	struct mp_place place; // in an @FILE; nowhere for a word of the command line itself
};

typedef MP_VEC(struct mp_word) mp_word_list;

/** One use of a group, bound to the struct that receives its values. */
struct mp_option_target {
	const struct mp_option_group *group;
	void *fields;
};

typedef MP_VEC(struct mp_option_target) mp_option_targets;

struct mp_arguments {
	mp_option_targets targets;
	/** Those of the commands that this one shares its @FILE with. Nothing reads their fields. */
	mp_option_targets shared;
	const struct mp_foreign_option *foreign; // may be NULL
	mp_text_list operands;
	MP_VEC(const struct mp_option *) given;
};

/** Fills the targets' fields. The words must outlive them. */
MP_MUST_USE struct mp_error *mp_parse_arguments(struct mp_arguments *arguments, const struct mp_word *words,
												size_t count);
/** Whether the option with this main name was on the command line. */
bool mp_option_given(const struct mp_arguments *arguments, const char *name);
/** Also frees the targets' lists. */
void mp_arguments_deinit(struct mp_arguments *arguments);

#endif
