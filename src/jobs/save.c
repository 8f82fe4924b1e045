#include "jobs/save.h"

#include "formats/folded/folded.h"
#include "formats/gcov/gcov.h"
#include "formats/pprof/pprof.h"
#include "formats/sample_text/sample_text.h"
#include "model/view/profile_view.h"

struct mp_error *mp_refuse_format(enum mp_content content, enum mp_format format)
{
	static const char *const remedies[] = {
		[MP_HOLDS_HEAP] = "write it as indexed or yaml",
		[MP_HOLDS_SAMPLES] = "write it as sample-extbinary or sample-text",
		[MP_HOLDS_RECORDING] =
			"make a sample profile of it with 'mpconv profgen --binary PROGRAM', or write it as folded, pprof or html",
		[MP_HOLDS_COUNTERS] = "make a sample profile of it with 'mpconv profgen --binary PROGRAM', or merge it as text",
	};
	return mp_refuse("this is %s, which the format %s cannot hold; %s", mp_content_noun(content),
					 mp_formats[format].name, remedies[content]);
}

struct mp_error *mp_note_missing_names(const struct mp_view *view, struct mp_log *log)
{
	if (!view->functions.unnamed)
		return NULL;
	return mp_note(log, MP_RULE_NO_NAMES, MP_NOWHERE,
				   "%zu of %zu functions have no name and appear as GUIDs; give the program and its libraries, with "
				   "their debug information, with --binary",
				   view->functions.unnamed, view->functions.list.count);
}

struct mp_error *mp_save_view(struct mp_buffer *out, struct mp_show *subject, enum mp_format format,
							  const struct mp_save_options *options, struct mp_log *log)
{
	const struct mp_view *view = subject->view;
	uint32_t value = options->value ? mp_find_value(view->kind, mp_str(options->value)) : MP_WEIGHT;
	if (value >= view->kind->amount_count)
		return mp_refuse("a %s has no %s to write; leave out --value for its %s", view->kind->noun, options->value,
						 view->kind->values[MP_WEIGHT].name);
	MP_TRY(mp_note_missing_names(view, log));
	if (format != MP_FORMAT_HTML)
		return format == MP_FORMAT_PPROF ? mp_pprof_write(out, view, value) : mp_folded_write(out, view, value);
	subject->thresholds = options->thresholds ? *options->thresholds : mp_clang_thresholds;
	MP_TRY(mp_show_gather_head(subject));
	return mp_put_show_html(out, subject, value, options->title, log);
}

struct mp_error *mp_save_profile(struct mp_buffer *out, const struct mp_profile *profile, enum mp_format format,
								 const struct mp_save_options *options, struct mp_log *log)
{
	if (mp_formats[format].content == MP_HOLDS_VIEW) {
		MP_AUTO(mp_view) view = {0};
		MP_TRY(mp_view_of_profile(&view, profile, options->thresholds));
		return mp_save_view(out, &(struct mp_show){.view = &view}, format, options, log);
	}
	enum mp_content content = mp_kind_of_profile(profile).content;
	if (mp_formats[format].content != content)
		return mp_error_locate(mp_refuse_format(content, format), MP_FILE(profile->origin.path));
	struct mp_indexed_options indexed = options->indexed;
	indexed.thresholds = options->thresholds;
	struct mp_yaml_options yaml = options->yaml;
	indexed.threads = yaml.threads = options->threads;
	switch (format) {
	case MP_FORMAT_SAMPLE_EXTBINARY:
		return mp_extbinary_write(out, profile, &options->extbinary, log);
	case MP_FORMAT_SAMPLE_BINARY:
		return mp_sample_binary_write(out, profile, log);
	case MP_FORMAT_GCOV:
		return mp_gcov_write(out, profile, options->gcc_release, log);
	case MP_FORMAT_SAMPLE_TEXT:
		return mp_sample_text_write(out, profile, options->threads, log);
	case MP_FORMAT_INDEXED:
		return mp_indexed_write(out, profile, &indexed, log);
	case MP_FORMAT_YAML:
		return mp_yaml_write(out, profile, yaml, options->thresholds, log);
	default:
		return mp_refuse("mpconv does not write the format %s", mp_formats[format].name);
	}
}
