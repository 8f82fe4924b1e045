#include "cli/help.h"

enum { WIDTH = 100, HELP_COLUMN = 32 };

const char mp_common_rules[] =
	"Inputs are recognised by content and may be gzip or zstd data. A directory stands for the profiles in it, '-' for "
	"standard input or output, and @FILE for the arguments in FILE. A file that is reached twice counts once, unless "
	"you name it twice.\n"
	"An output's format follows --to, or else its extension; a further .gz or .zst compresses it. An output file "
	"appears whole or not at all, and replaces an input only with a profile of the same kind.\n"
	"Exit status: 0 done, 1 a check found something, 2 the job could not be done.\n"
	"'mpconv COMMAND --help' describes a command, and 'mpconv --version' gives the version.";

// Continues a line that has reached `indent`.
static void put_wrapped(struct mp_buffer *out, struct mp_str text, size_t indent)
{
	for (size_t column = indent; text.size;) {
		struct mp_str word = mp_str_split(&text, ' ');
		if (column > indent && column + 1 + word.size > WIDTH) {
			mp_put_char(out, '\n');
			mp_put_repeated(out, ' ', indent);
			column = indent;
		} else if (column > indent) {
			mp_put_char(out, ' ');
			column++;
		}
		mp_put_str(out, word);
		column += word.size;
	}
	mp_put_char(out, '\n');
}

static void put_paragraphs(struct mp_buffer *out, const char *text)
{
	for (struct mp_str paragraphs = mp_str(text); paragraphs.size;) {
		mp_put_char(out, '\n');
		put_wrapped(out, mp_str_split(&paragraphs, '\n'), 0);
	}
}

void mp_put_option_synopsis(struct mp_buffer *out, const struct mp_option *option)
{
	for (struct mp_str names = mp_str(option->names); names.size;) {
		mp_put_option_name(out, mp_str_split(&names, ' '));
		if (names.size)
			mp_put_text(out, ", ");
	}
	if (option->type != MP_OPTION_FLAG)
		mp_printf(out, " %s", option->value);
}

void mp_put_option_help(struct mp_buffer *out, const struct mp_option *option)
{
	mp_put_text(out, option->help);
	if (option->word || option->formats) {
		mp_put_text(out, " One of: ");
		mp_put_option_words(out, option, ", ");
		mp_put_char(out, '.');
	}
}

static void put_group(struct mp_buffer *out, const struct mp_option_group *group)
{
	MP_AUTO(mp_buffer) text = {0};
	mp_printf(out, "\n%s:\n", group->title);
	MP_EACH_OPTION(option, group) {
		text.size = 0;
		mp_put_option_synopsis(&text, option);
		if (text.size + 4 > HELP_COLUMN)
			mp_printf(out, "  %s\n%*s", mp_buffer_text(&text), HELP_COLUMN, "");
		else
			mp_printf(out, "  %-*s", HELP_COLUMN - 2, mp_buffer_text(&text));
		text.size = 0;
		mp_put_option_help(&text, option);
		put_wrapped(out, mp_buffer_str(&text), HELP_COLUMN);
	}
}

void mp_put_command_help(struct mp_buffer *out, const struct mp_command *command)
{
	mp_printf(out, "Usage: mpconv %s %s\n", command->name, command->usage);
	put_paragraphs(out, command->description);
	mp_put_text(out, "\nExamples:\n");
	for (struct mp_str examples = mp_str(command->examples); examples.size;) {
		struct mp_str example = mp_str_split(&examples, '\n');
		mp_printf(out, "  %.*s\n", MP_SHOW(example));
	}
	for (const struct mp_option_use *use = command->options; use->group; use++)
		put_group(out, use->group);
	put_group(out, &mp_session_options);
}

void mp_put_overview(struct mp_buffer *out)
{
	mp_put_text(out, "mpconv works on the profiles that steer LLVM's optimiser.\n\n"
					 "Usage: mpconv COMMAND [OPTION]... INPUT...\n\nCommands:\n");
	for (const struct mp_command *const *command = mp_commands; *command; command++)
		mp_printf(out, "  %-12s%s\n", (*command)->name, (*command)->summary);
	mp_put_text(out, "\nExamples:\n"
					 "  mpconv yaml2idx app.yaml -o app.profdata\n"
					 "  mpconv raw2idx memprof.profraw.1234 --binary app --for clang-19 -o app.profdata\n"
					 "  mpconv verify app.profdata --binary app --min-match 90\n");
	put_paragraphs(out, mp_common_rules);
}
