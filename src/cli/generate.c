// The manual page, shell completion and the schema of YAML, each from the tables that mpconv itself goes by.
#include "cli/help.h"
#include "formats/yaml/yaml.h"

static const struct {
	const char *name;
	void (*put)(struct mp_buffer *out);
} products[] = {{"man", mp_put_manual},
				{"bash", mp_put_bash_completion},
				{"zsh", mp_put_zsh_completion},
				{"schema", mp_yaml_put_schema}};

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
	return mp_refuse("say what to generate: man, bash, zsh or schema");
}

const struct mp_command mp_generate_command = {
	.name = "generate",
	.summary = "Print the manual page, completion for a shell, or a JSON Schema of the YAML",
	.usage = "man|bash|zsh|schema",
	.description = "'make install' puts the first three in place, so those are for a program that was only copied. The "
				   "schema lets an editor check and complete a heap profile in either form of YAML.",
	.examples = "mpconv generate man | man -l -\n"
				"source <(mpconv generate bash)\n"
				"mpconv generate schema >profile.schema.json",
	.options = (const struct mp_option_use[]){{0}},
	.run = run,
};
