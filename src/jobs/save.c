#include "jobs/save.h"

#include "formats/folded/folded.h"
#include "formats/html/html.h"
#include "formats/pprof/pprof.h"
#include "formats/sample_text/sample_text.h"
#include "formats/yaml/yaml.h"
#include "jobs/load_view.h"
#include "model/view/profile_view.h"

bool mp_format_holds(enum mp_format format, const struct mp_profile *profile)
{
	return mp_formats[format].content != (profile->kind == MP_HEAP_PROFILE ? MP_HOLDS_SAMPLES : MP_HOLDS_HEAP);
}

enum mp_format mp_default_format(const struct mp_profile *profile)
{
	return profile->kind == MP_HEAP_PROFILE ? MP_FORMAT_INDEXED : MP_FORMAT_SAMPLE_EXTBINARY;
}

static struct mp_error *check_format(const struct mp_profile *profile, enum mp_format format,
									 const struct mp_save_options *options)
{
	bool is_heap = profile->kind == MP_HEAP_PROFILE;
	if (!mp_format_holds(format, profile))
		return mp_fail(MP_FILE(profile->origin.path),
					   "this is a %s profile, which the format %s cannot hold; write it as %s",
					   is_heap ? "heap" : "sample", mp_formats[format].name,
					   is_heap ? "indexed or yaml" : "sample-extbinary or sample-text");
	if (format != MP_FORMAT_SAMPLE_EXTBINARY && (options->extbinary.uses_md5 || options->extbinary.compresses))
		return mp_fail(MP_NOWHERE, "MD5 names and compressed sections are for extbinary only; leave out --use-md5 and "
								   "--compress-all-sections, or write that format");
	return NULL;
}

struct mp_error *mp_save_view(struct mp_buffer *out, const struct mp_view *view, enum mp_format format,
							  const struct mp_save_options *options, struct mp_log *log)
{
	uint32_t value = options->value ? mp_find_value(view->kind, mp_str(options->value)) : MP_WEIGHT;
	if (value >= view->kind->amount_count)
		return mp_fail(MP_NOWHERE, "a %s has no %s to write; leave out --value for its %s", view->kind->noun,
					   options->value, view->kind->values[MP_WEIGHT].name);
	MP_TRY(mp_note_missing_names(view, log));
	if (format == MP_FORMAT_HTML)
		return mp_html_write(out, view, value, options->title);
	return format == MP_FORMAT_PPROF ? mp_pprof_write(out, view, value) : mp_folded_write(out, view, value);
}

struct mp_error *mp_save_profile(struct mp_buffer *out, const struct mp_profile *profile, enum mp_format format,
								 const struct mp_save_options *options, struct mp_log *log)
{
	MP_TRY(check_format(profile, format, options));
	if (mp_formats[format].content == MP_HOLDS_VIEW) {
		MP_AUTO(mp_view) view = {0};
		MP_TRY(mp_view_of_profile(&view, profile, options->thresholds));
		return mp_save_view(out, &view, format, options, log);
	}
	switch (format) {
	case MP_FORMAT_SAMPLE_EXTBINARY:
		return mp_extbinary_write(out, profile, &options->extbinary, log);
	case MP_FORMAT_SAMPLE_BINARY:
		return mp_sample_binary_write(out, profile, log);
	case MP_FORMAT_SAMPLE_TEXT:
		return mp_sample_text_write(out, profile, log);
	case MP_FORMAT_INDEXED:
		return mp_indexed_write(out, profile, &options->indexed, log);
	case MP_FORMAT_YAML:
		return mp_yaml_write(out, profile, options->uses_names, log);
	default:
		return mp_fail(MP_NOWHERE, "mpconv does not write the format %s", mp_formats[format].name);
	}
}
