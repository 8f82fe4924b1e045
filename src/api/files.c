// Reading and writing.
#include "api/boundary.h"
#include "base/output.h"
#include "jobs/merge.h"
#include "jobs/save.h"

static struct mp_error *add_up_files(struct mp_sum *sum, const char *const *paths, const char *const *lists,
									 const struct mp_sum_options *options, struct mp_log *log)
{
	MP_AUTO(mp_inputs) inputs = {0};
	MP_TRY(mp_add_listed_inputs(&inputs, paths, lists, log));
	return mp_merge_inputs(sum, &inputs, options, log);
}

// With no paths, the input is `bytes`.
static struct mp_error *read_profile(const char *const *paths, bool takes_lists, struct mp_str bytes,
									 const struct mpconv_read_options *given, struct mpconv_profile **profile)
{
	struct mpconv_read_options options;
	MP_AUTO(mp_binaries) binaries = {0};
	MP_AUTO(mp_sum) sum = {0};
	MP_AUTO(mp_log) log = {0};
	*profile = NULL;
	MP_TRY(mp_adopt_options(&options, sizeof(options), given));
	if (options.input_lists && !takes_lists)
		return mp_refuse("input_lists is for mpconv_profile_read_all; call that, or leave it NULL");
	MP_TRY(mp_add_listed_binaries(&binaries, options.binaries, options.debug_dirs));
	struct mp_sum_options own = {.load = {.threads = 1, .binaries = &binaries}};
	struct mp_error *error = paths ? add_up_files(&sum, paths, options.input_lists, &own, &log)
								   : mp_merge_memory(&sum, "<memory>", bytes, &own, &log);
	MP_TRY(mp_tell(options.listener, &log, error));
	return mp_deliver(&sum.total.profile, profile);
}

struct mpconv_error *mpconv_profile_read(const char *path, const struct mpconv_read_options *options,
										 struct mpconv_profile **profile)
{
	return mp_publish(read_profile((const char *[]){path, NULL}, false, mp_str(""), options, profile));
}

struct mpconv_error *mpconv_profile_read_all(const char *const *paths, const struct mpconv_read_options *options,
											 struct mpconv_profile **profile)
{
	return mp_publish(read_profile(paths ? paths : (const char *[]){NULL}, true, mp_str(""), options, profile));
}

struct mpconv_error *mpconv_profile_read_memory(const void *bytes, size_t size,
												const struct mpconv_read_options *options,
												struct mpconv_profile **profile)
{
	return mp_publish(read_profile(NULL, false, (struct mp_str){bytes, size}, options, profile));
}

static struct mp_error *save(struct mp_buffer *out, const struct mp_profile *profile,
							 const struct mpconv_write_options *given)
{
	static const enum mp_format formats[] = {
		[MPCONV_FORMAT_INDEXED] = MP_FORMAT_INDEXED,
		[MPCONV_FORMAT_YAML] = MP_FORMAT_YAML,
		[MPCONV_FORMAT_SAMPLE_TEXT] = MP_FORMAT_SAMPLE_TEXT,
		[MPCONV_FORMAT_SAMPLE_EXTBINARY] = MP_FORMAT_SAMPLE_EXTBINARY,
		[MPCONV_FORMAT_SAMPLE_BINARY] = MP_FORMAT_SAMPLE_BINARY,
		[MPCONV_FORMAT_FOLDED] = MP_FORMAT_FOLDED,
		[MPCONV_FORMAT_PPROF] = MP_FORMAT_PPROF,
		[MPCONV_FORMAT_HTML] = MP_FORMAT_HTML,
		[MPCONV_FORMAT_GCOV] = MP_FORMAT_GCOV,
	};
	struct mpconv_write_options options;
	MP_TRY(mp_adopt_options(&options, sizeof(options), given));
	MP_TRY(mp_check_clang_release(options.clang));
	if ((size_t)options.format >= MP_COUNT(formats) || (size_t)options.memprof_version > MPCONV_MEMPROF_V4 ||
		options.flags >= 2 * MPCONV_WRITE_COMPRESSED)
		return mp_refuse("libmpconv %s does not know that format, version or flag; upgrade it", mpconv_version());

	struct mp_save_options own = {
		.indexed = {.clang = (int)options.clang,
					.version_plus_one = (int)options.memprof_version,
					.has_full_schema = options.flags & MPCONV_WRITE_FULL_SCHEMA,
					.is_plain = options.flags & MPCONV_WRITE_PLAIN},
		.extbinary = {.uses_md5 = options.flags & MPCONV_WRITE_MD5,
					  .compresses = options.flags & MPCONV_WRITE_COMPRESSED},
		.yaml.uses_names = options.flags & MPCONV_WRITE_NAMES,
	};
	MP_AUTO(mp_log) log = {0};
	enum mp_format usual = profile->kind == MP_HEAP_PROFILE ? MP_FORMAT_INDEXED : MP_FORMAT_SAMPLE_EXTBINARY;
	enum mp_format format = options.format ? formats[options.format] : usual;
	if (format != MP_FORMAT_SAMPLE_EXTBINARY && (own.extbinary.uses_md5 || own.extbinary.compresses))
		return mp_refuse(
			"MD5 names and compressed sections are for extbinary only; leave out those flags, or write that format");
	MP_TRY(mp_tell(options.listener, &log, mp_save_profile(out, profile, format, &own, &log)));
	return mp_buffer_error(out);
}

static struct mp_error *save_file(const struct mp_profile *profile, const char *path,
								  const struct mpconv_write_options *options)
{
	MP_AUTO(mp_output) output = {0};
	MP_TRY(mp_output_open(&output, path));
	MP_TRY(save(&output.buffer, profile, options));
	return mp_output_commit(&output);
}

struct mpconv_error *mpconv_profile_write(const struct mpconv_profile *profile, const char *path,
										  const struct mpconv_write_options *options)
{
	return mp_publish(save_file(&profile->model, path, options));
}

struct mpconv_error *mpconv_profile_write_memory(const struct mpconv_profile *profile,
												 const struct mpconv_write_options *options, void **bytes, size_t *size)
{
	MP_AUTO(mp_buffer) out = {0};
	struct mp_error *error = save(&out, &profile->model, options);
	*bytes = error ? NULL : out.data;
	*size = error ? 0 : out.size;
	if (!error)
		out.data = NULL;
	return mp_publish(error);
}
