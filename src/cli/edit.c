// edit: changes the classes of contexts, drops some, or derives what clang needs.
#include "edit/edit.h"
#include "cli/commands.h"
#include "cli/job.h"

struct settings {
	struct mp_job job;
	mp_text_list selections[MP_EDIT_ACTIONS];
	bool trims, repairs;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct mp_option_group output_options = MP_OUTPUT_OPTIONS(MP_PROFILE_FORMATS, MP_USUAL_PROFILE_FORMAT);
static const struct mp_option_scope heap_only = {MP_ALL_WITH(MP_HOLDS_HEAP), .is_binding = true};

static const struct mp_option_group edit_options = {
	"Edits",
	(const struct mp_option[]){
		{"cold", MP_OPTION_LIST, FIELD(selections[MP_MAKE_COLD]), "WHAT", "Make these contexts cold. May be repeated.",
		 .scope = &heap_only},
		{"notcold", MP_OPTION_LIST, FIELD(selections[MP_MAKE_NOT_COLD]), "WHAT",
		 "Make these contexts not cold, even if --cold selects them. May be repeated.", .scope = &heap_only},
		{"drop", MP_OPTION_LIST, FIELD(selections[MP_DROP]), "WHAT",
		 "Leave out these contexts, even if --keep selects them. May be repeated."},
		{"keep", MP_OPTION_LIST, FIELD(selections[MP_KEEP]), "WHAT", "Leave out all other contexts. May be repeated."},
		{"trim", MP_OPTION_FLAG, FIELD(trims), NULL, "Keep only what gives clang the same cold hints.",
		 .scope = &heap_only},
		{"repair", MP_OPTION_FLAG, FIELD(repairs), NULL,
		 "Derive from the stacks the copies and call sites that clang needs. Any other edit does that too.",
		 .scope = &heap_only},
		{0},
	},
};

static struct mp_error *change(struct mp_session *session, struct mp_job *job, struct mp_profile *profile)
{
	const struct settings *settings = (const struct settings *)job;
	struct mp_edit edit = {.trims = settings->trims, .thresholds = job->thresholds.given};
	for (size_t action = 0; action < MP_EDIT_ACTIONS; action++) {
		edit.selections[action].items = settings->selections[action].items;
		edit.selections[action].count = settings->selections[action].count;
	}
	MP_TRY(mp_suit_output_to_input(session, job, profile));
	return mp_edit_profile(profile, &edit, &session->log);
}

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	struct settings *settings = untyped;
	bool has_work = settings->trims || settings->repairs;
	for (size_t action = 0; action < MP_EDIT_ACTIONS; action++)
		has_work |= settings->selections[action].count > 0;
	if (!has_work)
		return mp_refuse("say what to change: --cold, --notcold, --drop, --keep, --trim or --repair");
	settings->job.change = change;
	return mp_job_convert(session, &settings->job);
}

const struct mp_command mp_edit_command = {
	.name = "edit",
	.summary = "Make contexts cold or not cold, drop some, or trim or repair a profile",
	.usage = "INPUT... -o OUTPUT [--cold|--notcold|--drop|--keep WHAT]... [--trim] [--repair] [OPTION]...",
	.description = "WHAT is a context's id as show prints it, file:GLOB, or text in a function's name. A file or a "
				   "function selects each context that has a frame in it, and to select nothing is an error.\n"
				   "--drop and --keep take sample profiles too. Give the thresholds that you give clang.",
	.examples = "mpconv edit app.profdata --cold load_place_names --notcold 'file:net/*' -o edited.profdata\n"
				"mpconv edit app.profdata --trim -o small.profdata\n"
				"mpconv edit app.prof --drop test_ -o without-tests.prof",
	.options = (const struct mp_option_use[]){{&edit_options, 0},
											  MP_USE(output_options, write),
											  MP_USE(mp_indexed_options, write),
											  MP_USE(mp_yaml_options, write),
											  MP_USE(mp_extbinary_options, write),
											  MP_JOB_INPUT_OPTIONS,
											  {0}},
	.settings_size = sizeof(struct settings),
	.run = run,
};
