// The manual page, from the tables of commands and options.
#include "cli/help.h"

#include <config.h>

// One line of text. roff would otherwise take a leading dot for a request, and typeset dashes and quotes.
static void put_roff_line(struct mp_buffer *out, struct mp_str text)
{
	mp_put_text(out, "\\&");
	for (size_t i = 0; i < text.size; i++) {
		char c = text.data[i];
		const char *escape = c == '-' ? "\\-" : c == '\\' ? "\\e" : c == '\'' ? "\\(aq" : NULL;
		mp_put_str(out, escape ? mp_str(escape) : (struct mp_str){&c, 1});
	}
	mp_put_char(out, '\n');
}

// Each line of the text follows the request.
static void put_lines(struct mp_buffer *out, const char *request, const char *text)
{
	for (struct mp_str lines = mp_str(text); lines.size;) {
		mp_put_text(out, request);
		put_roff_line(out, mp_str_split(&lines, '\n'));
	}
}

static void put_options(struct mp_buffer *out, const struct mp_option_group *group)
{
	MP_AUTO(mp_buffer) text = {0};
	MP_EACH_OPTION(option, group) {
		text.size = 0;
		mp_put_option_synopsis(&text, option);
		put_lines(out, ".TP\n.B\n", mp_buffer_text(&text));
		text.size = 0;
		mp_put_option_help(&text, option);
		put_lines(out, "", mp_buffer_text(&text));
	}
}

static void put_command(struct mp_buffer *out, const struct mp_command *command)
{
	mp_printf(out, ".SS %s\n.B mpconv %s\n", command->name, command->name);
	put_lines(out, "", command->usage);
	mp_printf(out, ".PP\n%s.\n", command->summary);
	put_lines(out, ".PP\n", command->description);
	mp_put_text(out, ".PP\n.RS\n.EX\n");
	put_lines(out, "", command->examples);
	mp_put_text(out, ".EE\n.RE\n");
	for (const struct mp_option_use *use = command->options; use->group; use++)
		put_options(out, use->group);
}

void mp_put_manual(struct mp_buffer *out)
{
	mp_put_text(out, ".TH MPCONV 1 \"\" \"" PACKAGE_STRING "\" \"User Commands\"\n.nh\n.ad l\n"
					 ".SH NAME\nmpconv \\- convert, merge, check and compare the profiles that steer LLVM's optimiser\n"
					 ".SH SYNOPSIS\n.B mpconv\nCOMMAND [OPTION]... INPUT...\n.SH DESCRIPTION\n");
	put_lines(out, ".PP\n", mp_common_rules);
	mp_put_text(out, ".SH OPTIONS OF EVERY COMMAND\n");
	put_options(out, &mp_session_options);
	mp_put_text(out, ".SH COMMANDS\n");
	for (const struct mp_command *const *command = mp_commands; *command; command++)
		put_command(out, *command);
	mp_put_text(out, ".SH SEE ALSO\n.BR llvm\\-profdata (1),\n.BR llvm\\-profgen (1),\n.BR perf\\-record (1)\n");
}
