// The manual page and shell completion, from the tables of commands and options.
#include "cli/help.h"

static const struct {
	const char *name;
	void (*put)(struct mp_buffer *out);
} products[] = {{"man", mp_put_manual}, {"bash", mp_put_bash_completion}, {"zsh", mp_put_zsh_completion}};

static struct mp_error *run(struct mp_session *session, MP_UNUSED void *settings)
{
	const mp_text_list *operands = &session->arguments.operands;
	for (size_t i = 0; operands->count == 1 && i < MP_COUNT(products); i++) {
		if (strcmp(operands->items[0], products[i].name) != 0)
			continue;
		MP_AUTO(mp_output) output = {0};
		MP_TRY(mp_output_open(&output, "-"));
		products[i].put(&output.buffer);
		return mp_output_commit(&output);
	}
	return mp_refuse("say what to generate: man, bash or zsh");
}

const struct mp_command mp_generate_command = {
	.name = "generate",
	.summary = "Print the manual page, or completion for a shell",
	.usage = "man|bash|zsh",
	.description = "'make install' puts all three in place. This is for a program that was only copied.",
	.examples = "mpconv generate man | man -l -\n"
				"source <(mpconv generate bash)",
	.options = (const struct mp_option_use[]){{0}},
	.run = run,
};
