// Finds the command, parses its options and runs it.
#include "cli/help.h"
#include "cli/response_files.h"

#include <config.h>

// What the parsed options point into.
struct command_line {
	mp_word_list words;
	struct mp_strings storage;
	MP_VEC(void *) settings; // the command's own come first
};

static struct mp_error *find_command(const char *name, const struct mp_command **found)
{
	struct mp_nearest nearest = {mp_str(name)};
	for (const struct mp_command *const *command = mp_commands; *command; command++) {
		*found = *command;
		if (strcmp((*command)->name, name) == 0)
			return NULL;
		mp_nearest_offer(&nearest, (*command)->name);
	}
	if (nearest.best)
		return mp_refuse("unknown command '%s'; did you mean %s?", name, nearest.best);
	return mp_refuse("unknown command '%s'; 'mpconv --help' lists the commands", name);
}

// With no command, the overview.
static struct mp_error *print_help(const struct mp_command *command)
{
	MP_AUTO(mp_output) output = {0};
	MP_TRY(mp_output_open(&output, "-"));
	if (command)
		mp_put_command_help(&output.buffer, command);
	else
		mp_put_overview(&output.buffer);
	return mp_output_commit(&output);
}

static struct mp_error *print_version(void)
{
	MP_AUTO(mp_output) output = {0};
	MP_TRY(mp_output_open(&output, "-"));
	mp_put_text(&output.buffer, PACKAGE_STRING "\n");
	return mp_output_commit(&output);
}

static struct mp_error *add_targets(mp_option_targets *targets, struct command_line *line,
									const struct mp_command *command)
{
	char *settings;
	MP_TRY(MP_RESERVE(&line->settings, line->settings.count + 1));
	MP_TRY(MP_ALLOCATE(&settings, command->settings_size));
	line->settings.items[line->settings.count++] = settings;
	if (command->default_settings)
		memcpy(settings, command->default_settings, command->settings_size);
	for (const struct mp_option_use *use = command->options; use->group; use++)
		MP_TRY(MP_PUSH(targets, (struct mp_option_target){use->group, settings + use->offset}));
	return NULL;
}

static struct mp_error *run_command(struct mp_session *session, struct command_line *line,
									const struct mp_command *command)
{
	struct mp_arguments *arguments = &session->arguments;
	MP_TRY(add_targets(&arguments->targets, line, command));
	for (const struct mp_command *const *other = mp_commands; *other; other++)
		if (command->shares_settings && (*other)->shares_settings && *other != command)
			MP_TRY(add_targets(&arguments->shared, line, *other));
	MP_TRY(MP_PUSH(&arguments->targets, (struct mp_option_target){&mp_session_options, session}));

	arguments->foreign = command->foreign_options;
	if (command->respell)
		command->respell(&line->words);
	MP_TRY(mp_parse_arguments(arguments, line->words.items + 1, line->words.count - 1));
	if (session->wants_help)
		return print_help(command);
	if (session->wants_version)
		return print_version();
	mp_session_start(session);
	return command->run(session, line->settings.items[0]);
}

static struct mp_error *run(struct mp_session *session, struct command_line *line, int argc, char **argv)
{
	session->is_llvm_profgen = argc && mp_str_find(mp_base_name(mp_str(argv[0])), "llvm-profgen");
	if (session->is_llvm_profgen)
		MP_TRY(MP_PUSH(&line->words, (struct mp_word){mp_profgen_command.name}));
	for (int i = 1; i < argc; i++)
		MP_TRY(mp_expand_word(&line->words, &session->response_files, &line->storage, argv[i]));
	if (!line->words.count)
		return mp_refuse("no command is given; 'mpconv --help' lists them");

	const char *first = line->words.items[0].text, *bare = first + strspn(first, "-");
	const struct mp_command *command = NULL;
	if (strcmp(bare, "version") == 0)
		return print_version();
	if (strcmp(bare, "help") == 0 || strcmp(first, "-h") == 0) {
		if (line->words.count > 1)
			MP_TRY(find_command(line->words.items[1].text, &command));
		return print_help(command);
	}
	MP_TRY(find_command(first, &command));
	return run_command(session, line, command);
}

int main(int argc, char **argv)
{
	struct mp_session session = {0};
	struct command_line line = {0};
	int status = mp_session_finish(&session, run(&session, &line, argc, argv));
	MP_EACH(settings, &line.settings)
		free(*settings);
	MP_VEC_FREE(&line.settings);
	MP_VEC_FREE(&line.words);
	mp_strings_deinit(&line.storage);
	return status;
}
