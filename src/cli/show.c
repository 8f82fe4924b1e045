#include "cli/show.h"

#include "cli/commands.h"
#include "cli/convert.h"
#include "cli/thresholds.h"
#include "jobs/load_view.h"
#include "model/view/heap_view.h"

enum { AS_TEXT, AS_JSON };

struct settings {
	struct mp_read_settings read;
	struct mp_write_settings write;
	struct mp_threshold_settings thresholds;
	struct mp_context_filter filter;
	uint64_t top, frames;
	int order, format;
	bool prints_yaml;
};

#define FIELD(name) offsetof(struct settings, name)

static const char *order_word(size_t number)
{
	static const char *const words[] = {"", "bytes", "allocations", "lifetime", "density", "samples", "inclusive"};
	return number < MP_COUNT(words) ? words[number] : NULL;
}

static const char *class_word(size_t number)
{
	if (!number)
		return "";
	return number - 1 <= MP_HOT ? mp_heat_name((enum mp_heat)(number - 1)) : NULL;
}

static const struct mp_option_group show_options = {
	"What to show",
	(const struct mp_option[]){
		{"top", MP_OPTION_COUNT, FIELD(top), "N", "List this many (default: 10), or with 0 all."},
		{"by", MP_OPTION_CHOICE, FIELD(order), "VALUE",
		 "Rank a heap profile by bytes (the default), allocations, mean lifetime or mean access density, and a CPU "
		 "profile by own samples (the default) or inclusive ones.",
		 order_word},
		{"function", MP_OPTION_TEXT, FIELD(filter.function), "TEXT",
		 "Only contexts with a function, anywhere in their stack, whose name holds TEXT."},
		{"class", MP_OPTION_CHOICE, FIELD(filter.heat_plus_one), "CLASS", "Only contexts of this class.", class_word},
		{"context", MP_OPTION_TEXT, FIELD(filter.id), "ID",
		 "Print one context in full and explain its class. ID is the start of an id as listed (0x...), or the "
		 "decimal id that clang prints."},
		{"frames", MP_OPTION_COUNT, FIELD(frames), "N",
		 "Frames to print of each stack, apart from the standard library's (default: 3); with 0, whole stacks."},
		{"format", MP_OPTION_CHOICE, FIELD(format), "text|json",
		 "How to write it. By default it follows the output's extension, or else is text."},
		{"memory", MP_OPTION_FLAG, FIELD(prints_yaml), NULL,
		 "Print the whole heap profile as YAML instead, as llvm-profdata does."},
		{0},
	},
};

static void mp_show_deinit(struct mp_show *show)
{
	mp_view_deinit(&show->view);
	mp_input_facts_deinit(&show->facts);
	MP_VEC_FREE(&show->contexts);
	MP_VEC_FREE(&show->functions);
	MP_VEC_FREE(&show->call_paths);
}

static struct mp_error *print_yaml(struct mp_session *session, const struct settings *settings)
{
	static const char *const unused[] = {"top", "by", "function", "class", "context", "frames", "format"};
	for (size_t i = 0; i < MP_COUNT(unused); i++)
		if (mp_option_given(&session->arguments, unused[i]))
			return mp_fail(MP_NOWHERE, "--memory prints the whole profile as YAML; leave out either it or --%s",
						   unused[i]);
	struct mp_write_settings write = settings->write;
	write.format = MP_FORMAT_YAML;
	return mp_convert(session, &settings->read, &write);
}

static struct mp_error *load(struct mp_show *show, struct mp_session *session, const struct settings *settings,
							 const struct mp_inputs *inputs)
{
	struct mp_load_options options = mp_load_options_of(session, &settings->read);
	show->path = inputs->files.items[0].path;
	show->file_count = inputs->files.count;
	MP_EACH(file, &inputs->files) {
		if (file->weight != 1)
			return mp_fail(MP_NOWHERE, "show takes the counters as they are; 'mpconv merge' applies weights");
		MP_TRY(mp_view_add_file(&show->view, &show->facts, file->path, &options, &show->thresholds, &session->log));
	}
	if (show->file_count > 1 && show->view.kind->has_classes)
		mp_view_reclassify(&show->view, &show->thresholds);
	return mp_view_finish(&show->view);
}

static struct mp_error *select_contexts(struct mp_show *show, const struct mp_context_filter *filter)
{
	const struct mp_view_kind *kind = show->view.kind;
	if (!kind->has_classes && (filter->heat_plus_one || filter->id))
		return mp_fail(MP_NOWHERE, "--class and --context are for heap profiles, and this is a %s; try --function",
					   kind->noun);
	if (filter->heat_plus_one == MP_HOT + 1 && !show->thresholds.uses_hot_hints)
		return mp_fail(MP_NOWHERE, "clang calls nothing hot unless asked to; add --memprof-use-hot-hints");
	show->is_filtered = filter->function || filter->heat_plus_one || filter->id;
	MP_TRY(mp_select_contexts(&show->view, filter, &show->contexts));
	if (filter->id && !show->contexts.count)
		return mp_fail(MP_NOWHERE,
					   "no context has the id '%s'; give the start of one that 'mpconv show' lists, with its 0x, or "
					   "the whole decimal id that clang prints",
					   filter->id);
	return NULL;
}

static struct mp_error *rank(struct mp_show *show, const char *order)
{
	const struct mp_view *view = &show->view;
	bool is_inclusive = view->kind->is_sampled && strcmp(order, "inclusive") == 0;
	uint32_t value = !*order || is_inclusive ? MP_WEIGHT : mp_find_value(view->kind, mp_str(order));
	if (value == MP_NO_ID)
		return mp_fail(MP_NOWHERE, "a %s cannot be ranked by '%s'; use --by %s", view->kind->noun, order,
					   view->kind->is_sampled ? "samples or inclusive" : "bytes, allocations, lifetime or density");
	mp_rank_contexts(view, value, show->top, &show->contexts);
	if (!view->kind->is_sampled)
		return NULL;
	MP_TRY(mp_group_contexts(view, &show->contexts, MP_BY_FUNCTION, is_inclusive, &show->functions));
	return mp_group_contexts(view, &show->contexts, MP_BY_CALL_PATH, is_inclusive, &show->call_paths);
}

static struct mp_error *put_result(struct mp_buffer *out, const struct mp_show *show, const struct mp_session *session,
								   const struct settings *settings)
{
	static const char *const extensions[] = {".txt", ".json", NULL};
	if (mp_report_format(session, &settings->write, settings->format, extensions) == AS_JSON)
		return mp_put_show_json(out, show);
	if (settings->filter.id && show->contexts.count == 1)
		return mp_put_explanation(out, show, show->contexts.items[0]);
	MP_TRY(mp_put_facts(out, show));
	return mp_put_rankings(out, show);
}

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	const struct settings *settings = untyped;
	if (settings->prints_yaml)
		return print_yaml(session, settings);

	MP_AUTO(mp_inputs) inputs = {0};
	MP_AUTO(mp_show) show = {.top = settings->top ? settings->top : SIZE_MAX, .frames = settings->frames};
	MP_TRY(mp_thresholds_of(&session->arguments, &settings->thresholds, &show.thresholds));
	MP_TRY(mp_gather_inputs(session, &settings->read, &inputs));
	MP_TRY(load(&show, session, settings, &inputs));
	MP_TRY(mp_note_missing_names(&show.view, &session->log));
	MP_TRY(select_contexts(&show, &settings->filter));
	MP_TRY(rank(&show, order_word((size_t)settings->order)));

	MP_AUTO(mp_output) output = {0};
	MP_TRY(mp_open_result(&output, settings->write.output, false));
	show.has_color = mp_uses_color(session, output.buffer.fd);
	MP_TRY(put_result(&output.buffer, &show, session, settings));
	return mp_output_commit(&output);
}

const struct mp_command mp_show_command = {
	.name = "show",
	.summary = "Say what a profile is, and where the memory or the time goes",
	.usage = "INPUT... [--binary PATH]... [OPTION]...",
	.description = "Prints the format, the totals and the largest contexts of a heap profile, classed exactly as clang "
				   "does; or the hottest functions, calling contexts and lines of a sample profile or a perf "
				   "recording. Each context counts once, and several inputs are added up.\n"
				   "Names come from the profile, if mpconv wrote it, or from --binary.",
	.examples = "mpconv show app.profdata --binary app\n"
				"mpconv show app.profdata --class cold --function Parser\n"
				"mpconv show app.profdata --context 0x7cabf73a\n"
				"mpconv show perf.data --binary app --by inclusive",
	.options = (const struct mp_option_use[]){{&show_options, 0},
											  {&mp_output_options, FIELD(write)},
											  {&mp_read_options, FIELD(read)},
											  {&mp_recording_options, FIELD(read)},
											  {&mp_threshold_options, FIELD(thresholds)},
											  {0}},
	.settings_size = sizeof(struct settings),
	.default_settings = &(const struct settings){.top = 10, .frames = 3},
	.run = run,
};
