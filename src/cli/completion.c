// Completion for bash and zsh, from the tables of commands and options.
#include "cli/help.h"

typedef void option_writer(struct mp_buffer *out, const struct mp_option *option, struct mp_str name);

static void put_group(struct mp_buffer *out, const struct mp_option_group *group, option_writer *put)
{
	MP_EACH_OPTION(option, group)
		for (struct mp_str names = mp_str(option->names); names.size;)
			put(out, option, mp_str_split(&names, ' '));
}

// Calls `put` for each name of each option that the command takes.
static void put_options(struct mp_buffer *out, const struct mp_command *command, option_writer *put)
{
	for (const struct mp_option_use *use = command->options; use->group; use++)
		put_group(out, use->group, put);
	put_group(out, &mp_session_options, put);
}

static void put_bash_word(struct mp_buffer *out, MP_UNUSED const struct mp_option *option, struct mp_str name)
{
	mp_put_char(out, ' ');
	mp_put_option_name(out, name);
}

static void put_bash_choice(struct mp_buffer *out, const struct mp_option *option, struct mp_str name)
{
	if (!mp_option_has_words(option))
		return;
	mp_put_text(out, "\t\t[[ $previous == ");
	mp_put_option_name(out, name);
	mp_put_text(out, " ]] && words='");
	mp_put_option_words(out, option, " ");
	mp_put_text(out, "'\n");
}

// With no words to offer, bash falls back on file names.
void mp_put_bash_completion(struct mp_buffer *out)
{
	mp_put_text(out, "_mpconv() {\n"
					 "\tlocal current=$2 previous=$3 words=\n"
					 "\t[[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
					 "\t((COMP_CWORD == 1)) && words='--help --version");
	for (const struct mp_command *const *command = mp_commands; *command; command++)
		mp_printf(out, " %s", (*command)->name);
	mp_put_text(out, "'\n\t((COMP_CWORD > 1)) && case ${COMP_WORDS[1]} in\n");
	for (const struct mp_command *const *command = mp_commands; *command; command++) {
		mp_printf(out, "\t%s)\n\t\t[[ $current == -* ]] && words='", (*command)->name);
		put_options(out, *command, put_bash_word);
		mp_put_text(out, "'\n");
		put_options(out, *command, put_bash_choice);
		mp_put_text(out, "\t\t;;\n");
	}
	mp_put_text(out, "\tesac\n"
					 "\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
					 "}\n"
					 "complete -o default -F _mpconv mpconv\n");
}

// The first sentence, for use between single quotes and square brackets.
static void put_zsh_description(struct mp_buffer *out, const char *text)
{
	for (; *text && !(text[0] == '.' && (text[1] == ' ' || !text[1])); text++) {
		if (strchr("[]:\\", *text))
			mp_put_char(out, '\\');
		mp_put_str(out, *text == '\'' ? mp_str("'\\''") : (struct mp_str){text, 1});
	}
}

static void put_zsh_option(struct mp_buffer *out, const struct mp_option *option, struct mp_str name)
{
	bool has_value = option->type != MP_OPTION_FLAG;
	struct mp_str value = mp_str(option->value);
	mp_put_text(out, option->type == MP_OPTION_LIST ? " \\\n\t\t'*" : " \\\n\t\t'");
	mp_put_option_name(out, name);
	mp_put_text(out, has_value && name.size > 1 ? "=[" : "[");
	put_zsh_description(out, option->help);
	mp_put_char(out, ']');
	if (mp_option_has_words(option)) {
		mp_put_text(out, ":choice:(");
		mp_put_option_words(out, option, " ");
		mp_put_char(out, ')');
	} else if (has_value) {
		bool is_path = mp_str_is(value, "FILE") || mp_str_is(value, "PATH");
		mp_printf(out, ":%s:%s", option->value, is_path ? "_files" : mp_str_is(value, "DIR") ? "_files -/" : "");
	}
	mp_put_char(out, '\'');
}

void mp_put_zsh_completion(struct mp_buffer *out)
{
	mp_put_text(out, "#compdef mpconv\n\nif ((CURRENT == 2)); then\n\tlocal -a subcommands=(\n");
	for (const struct mp_command *const *command = mp_commands; *command; command++) {
		mp_printf(out, "\t\t'%s:", (*command)->name);
		put_zsh_description(out, (*command)->summary);
		mp_put_text(out, "'\n");
	}
	mp_put_text(out, "\t)\n\t_describe command subcommands\n\treturn\nfi\n\n"
					 "shift words\n((CURRENT--))\ncase $words[1] in\n");
	for (const struct mp_command *const *command = mp_commands; *command; command++) {
		mp_printf(out, "%s)\n\t_arguments '*:input:_files'", (*command)->name);
		put_options(out, *command, put_zsh_option);
		mp_put_text(out, "\n\t;;\n");
	}
	mp_put_text(out, "esac\n");
}
