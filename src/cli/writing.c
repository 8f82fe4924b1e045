#include "cli/writing.h"

#include <unistd.h>

#define FIELD(name) offsetof(struct mp_write_settings, name)

const char *mp_clang_word(size_t number)
{
	if (number < MP_OLDEST_CLANG)
		return "";
	return number <= MP_NEWEST_CLANG ? mp_clang_release((unsigned)number)->name : NULL;
}

static const char *version_word(size_t number)
{
	static const char *const words[] = {"", "0", "1", "2", "3", "4"};
	return number < MP_COUNT(words) ? words[number] : NULL;
}

static const char *format_word(size_t number)
{
	if (number >= MP_FORMAT_COUNT)
		return NULL;
	return mp_formats[number].is_written ? mp_formats[number].name : "";
}

const struct mp_option_group mp_output_options = {
	"Output",
	(const struct mp_option[]){
		{"output o", MP_OPTION_TEXT, FIELD(output), "FILE",
		 "Where to write (default: standard output). A file appears whole or not at all."},
		{0},
	},
};

const struct mp_option_group mp_format_options = {
	"Output format",
	(const struct mp_option[]){
		{"to", MP_OPTION_CHOICE, FIELD(format), "FORMAT",
		 "By default it follows the output's extension; failing that, a heap profile is written as indexed, and a "
		 "sample profile as sample-extbinary, or as sample-text without -o.",
		 format_word},
		{0},
	},
};

const struct mp_option_group mp_indexed_options = {
	"Indexed output",
	(const struct mp_option[]){
		{"for", MP_OPTION_CHOICE, FIELD(save.indexed.clang), "clang-N",
		 "Write the versions that this release reads, and only the fields that it uses. By default nothing is lost: "
		 "container 12, MemProf V3 (V4 if the data needs it) and every field of the input.",
		 mp_clang_word},
		{"memprof-version", MP_OPTION_CHOICE, FIELD(save.indexed.version_plus_one), "N",
		 "Write this version of the MemProf section.", version_word},
		{"memprof-full-schema", MP_OPTION_FLAG, FIELD(save.indexed.has_full_schema), NULL, "Write all 27 fields."},
		{"plain", MP_OPTION_FLAG, FIELD(save.indexed.is_plain), NULL,
		 "Leave out the annex, which holds names, build ids and a checksum and which LLVM ignores."},
		{0},
	},
};

const struct mp_option_group mp_yaml_options = {
	"YAML output",
	(const struct mp_option[]){
		{"names", MP_OPTION_FLAG, FIELD(save.uses_names), NULL, "Write a function's name for its GUID where known."},
		{0},
	},
};

const struct mp_option_group mp_extbinary_options = {
	"Extbinary output",
	(const struct mp_option[]){
		{"use-md5", MP_OPTION_FLAG, FIELD(save.extbinary.uses_md5), NULL,
		 "Write each function's MD5 in place of its name, for a smaller file."},
		{"compress-all-sections", MP_OPTION_FLAG, FIELD(save.extbinary.compresses), NULL,
		 "Compress the sections with zlib."},
		{0},
	},
};

const struct mp_option_group mp_export_options = {
	"Folded, pprof and HTML output",
	(const struct mp_option[]){
		{"value", MP_OPTION_TEXT, FIELD(save.value), "NAME",
		 "The amount to write, or for pprof to show first: bytes (the default) or allocations of a heap profile."},
		{0},
	},
};

enum mp_format mp_asked_format(const struct mp_write_settings *settings)
{
	return settings->format ? (enum mp_format)settings->format : mp_format_of_extension(settings->output);
}

int mp_report_format(const struct mp_session *session, const struct mp_write_settings *settings, int given,
					 const char *const *extensions)
{
	if (!settings->output || mp_option_given(&session->arguments, "format"))
		return given;
	for (int format = 0; extensions[format]; format++)
		if (mp_str_ends(mp_str(settings->output), extensions[format]))
			return format;
	return given;
}

static enum mp_format chosen_format(const struct mp_write_settings *settings, const struct mp_profile *profile)
{
	enum mp_format format = mp_asked_format(settings);
	// Profiles of both kinds are commonly named .profdata, and anything may be named .txt.
	bool is_a_guess = !settings->format && format != MP_FORMAT_YAML;
	if (format && (mp_format_holds(format, profile) || !is_a_guess))
		return format;
	return profile->kind == MP_SAMPLE_PROFILE && !settings->output ? MP_FORMAT_SAMPLE_TEXT : mp_default_format(profile);
}

struct mp_error *mp_check_result(const struct mp_write_settings *settings)
{
	MP_AUTO(mp_output) output = {0};
	bool is_standard = !settings->output || strcmp(settings->output, "-") == 0;
	if (is_standard && isatty(STDOUT_FILENO) && mp_formats[mp_asked_format(settings)].is_binary)
		return mp_open_result(&output, NULL, true);
	// What exists is not tried: it may be a pipe, whose reader would take the closing for the end.
	if (is_standard || access(settings->output, F_OK) == 0)
		return NULL;
	return mp_open_result(&output, settings->output, false);
}

static struct mp_error *warn_of_unused(struct mp_session *session, const struct mp_option_group *group,
									   enum mp_format format)
{
	MP_EACH_OPTION(option, group)
		MP_EACH(given, &session->arguments.given)
			if (*given == option)
				MP_TRY(mp_warn(&session->log, MP_RULE_UNUSED_OPTION, MP_NOWHERE,
							   "--%s has no effect on %s output; leave it out, or choose another format with --to",
							   option->names, mp_formats[format].name));
	return NULL;
}

// Opens the output, and warns where the command line suggests that something else was expected of it.
static struct mp_error *open_as(struct mp_output *output, enum mp_format format, struct mp_session *session,
								const struct mp_write_settings *settings)
{
	if (format != MP_FORMAT_INDEXED)
		MP_TRY(warn_of_unused(session, &mp_indexed_options, format));
	if (format != MP_FORMAT_YAML)
		MP_TRY(warn_of_unused(session, &mp_yaml_options, format));
	if (mp_formats[format].content != MP_HOLDS_VIEW)
		MP_TRY(warn_of_unused(session, &mp_export_options, format));
	struct mp_str path = mp_str(settings->output);
	if (mp_str_ends(path, ".zst") || (mp_str_ends(path, ".gz") && format != MP_FORMAT_PPROF))
		MP_TRY(mp_warn(&session->log, MP_RULE_NOT_COMPRESSED, MP_FILE(settings->output),
					   "despite its name, this is plain %s output; to compress it, leave out -o and pipe it to gzip "
					   "or zstd",
					   mp_formats[format].name));
	return mp_open_result(output, settings->output, mp_formats[format].is_binary);
}

struct mp_error *mp_write_result(struct mp_session *session, const struct mp_write_settings *settings,
								 const struct mp_profile *profile)
{
	MP_AUTO(mp_output) output = {0};
	enum mp_format format = chosen_format(settings, profile);
	MP_TRY(open_as(&output, format, session, settings));
	MP_TRY(mp_save_profile(&output.buffer, profile, format, &settings->save, &session->log));
	return mp_output_commit(&output);
}

struct mp_error *mp_write_view(struct mp_session *session, const struct mp_write_settings *settings,
							   const struct mp_view *view)
{
	MP_AUTO(mp_output) output = {0};
	enum mp_format format = mp_asked_format(settings);
	MP_TRY(open_as(&output, format, session, settings));
	MP_TRY(mp_save_view(&output.buffer, view, format, &settings->save, &session->log));
	return mp_output_commit(&output);
}
