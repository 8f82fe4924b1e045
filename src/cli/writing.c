#include "cli/writing.h"

#include "base/paths.h"
#include "cli/scopes.h"
#include "formats/gcov/gcov.h"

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
		 "Leave out the annex, which holds names, build ids, the account and a checksum, and which LLVM ignores."},
		{0},
	},
	&(const struct mp_option_scope){.outputs = MP_ONLY(MP_FORMAT_INDEXED)},
};

const struct mp_option_group mp_yaml_options = {
	"YAML output",
	(const struct mp_option[]){
		{"names", MP_OPTION_FLAG, FIELD(save.yaml.uses_names), NULL,
		 "Write a function's name for its GUID where known."},
		{"compact", MP_OPTION_FLAG, FIELD(save.yaml.is_compact), NULL,
		 "Write each context once, with its id, class and source lines, for a person to edit. LLVM does not read it."},
		{0},
	},
	&(const struct mp_option_scope){.outputs = MP_ONLY(MP_FORMAT_YAML)},
};

const struct mp_option_group mp_extbinary_options = {
	"Extbinary output",
	(const struct mp_option[]){
		{"use-md5", MP_OPTION_FLAG, FIELD(save.extbinary.uses_md5), NULL,
		 "Write each function's MD5 in place of its name, for a smaller file."},
		{"compress-all-sections", MP_OPTION_FLAG, FIELD(save.extbinary.compresses), NULL,
		 "Compress the sections with zlib."},
		{"sample-profile-format-version", MP_OPTION_COUNT, FIELD(save.extbinary.version), "N",
		 "103, or 104, which needs clang 23 (default: 103).",
		 .scope = &(const struct mp_option_scope){.outputs = MP_ONLY(MP_FORMAT_SAMPLE_EXTBINARY)}},
		{0},
	},
	&(const struct mp_option_scope){.outputs = MP_ONLY(MP_FORMAT_SAMPLE_EXTBINARY), .is_binding = true},
};

const struct mp_option_group mp_gcov_options = {
	"Output for GCC",
	(const struct mp_option[]){
		{"for-gcc", MP_OPTION_COUNT, FIELD(save.gcc_release), "N",
		 "Write the version that this release of GCC reads. By default it is the one that built the binary or reads "
		 "the input, or else 12 to 15."},
		{0},
	},
	&(const struct mp_option_scope){.outputs = MP_ONLY(MP_FORMAT_GCOV), .is_binding = true},
};

const struct mp_option_group mp_export_options = {
	"Folded, pprof and HTML output",
	(const struct mp_option[]){
		{"value", MP_OPTION_TEXT, FIELD(save.value), "NAME",
		 "The amount to write, or for pprof to show first: bytes (the default) or allocations of a heap profile."},
		{0},
	},
	&(const struct mp_option_scope){.outputs = MP_ALL_WITH(MP_HOLDS_VIEW)},
};

// Neither need exist yet.
static struct mp_error *refuse_same_name(const char *path, const struct mp_destination *other)
{
	MP_AUTO(mp_buffer) first = {0}, second = {0};
	MP_TRY(mp_put_full_path(&first, path));
	MP_TRY(mp_put_full_path(&second, other->path));
	if (!mp_str_equal(mp_buffer_str(&first), mp_buffer_str(&second)))
		return mp_destination_spare(other, path, "a file of --report");
	return mp_fail_as(MP_BAD_REQUEST, MP_FILE(path), "two reports would go to this file; give each a name of its own");
}

static struct mp_error *plan_report(struct mp_session *session, const char *path, mp_format_set offered)
{
	struct mp_destination report;
	mp_format_set named = mp_formats_of_extension(mp_without_codec(mp_str(path)));
	named = !named && __builtin_popcountll(offered) == 1 ? offered : named & offered;
	MP_AUTO(mp_buffer) extensions = {0};
	MP_EACH_FORMAT(format, offered)
		if (mp_formats[format].extensions)
			mp_printf(&extensions, " %s", mp_formats[format].extensions);
	if (!named)
		return mp_fail_as(MP_BAD_REQUEST, MP_FILE(path),
						  "--report takes the format from the extension; give the file one of these:%s",
						  mp_buffer_text(&extensions));
	MP_TRY(refuse_same_name(path, &session->destination));
	MP_EACH(other, &session->reports)
		MP_TRY(refuse_same_name(path, other));
	MP_TRY(mp_destination_plan(&report, path, offered, named));
	return MP_PUSH(&session->reports, report);
}

void mp_settle_compiler(struct mp_session *session, bool is_for_gcc)
{
	if (is_for_gcc && mp_set_has(session->destination.formats, MP_FORMAT_GCOV))
		session->destination.formats = MP_ONLY(MP_FORMAT_GCOV);
}

struct mp_error *mp_plan_output(struct mp_session *session, const struct mp_write_settings *settings)
{
	MP_TRY(mp_check_extbinary_options(&settings->save.extbinary));
	if (mp_option_given(&session->arguments, "for-gcc"))
		MP_TRY(mp_check_gcc_release(settings->save.gcc_release));
	mp_format_set offered = settings->only;
	MP_EACH(target, &session->arguments.targets)
		MP_EACH_OPTION(option, target->group)
			offered = offered ? offered : option->formats;
	MP_TRY(mp_destination_plan(&session->destination, settings->output, offered, settings->asked));
	mp_settle_compiler(session, settings->save.gcc_release);
	MP_EACH(path, &settings->reports)
		MP_TRY(plan_report(session, *path, settings->report_formats ? settings->report_formats : offered));
	MP_EACH(file, &session->response_files)
		MP_TRY(mp_spare_file(session, *file, "a file of arguments"));
	return NULL;
}

struct mp_error *mp_begin_output(struct mp_session *session, mp_format_set inputs, enum mp_content content,
								 enum mp_format *format, struct mp_output *output)
{
	MP_TRY(mp_destination_format(&session->destination, content, format));
	MP_TRY(mp_check_scopes(session, inputs, *format));
	if (mp_destination_suits_both_compilers(&session->destination) && inputs == MP_ONLY(MP_FORMAT_SAMPLE_TEXT))
		MP_TRY(mp_note(&session->log, MP_RULE_OTHER_COMPILER, MP_FILE(session->destination.path),
					   "text does not say which compiler it is for, so this is extbinary, for clang; for GCC, give "
					   "--to gcov"));
	return mp_open_result(session, *format, output);
}
