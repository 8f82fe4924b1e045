#include "jobs/load.h"

#include "formats/indexed/indexed.h"
#include "formats/raw/raw.h"
#include "formats/sample_binary/sample_binary.h"
#include "formats/sample_text/sample_text.h"
#include "formats/yaml/yaml.h"
#include "symbolize/heap.h"
#include "symbolize/modules.h"
#include "verify/heap_checks.h"

static struct mp_error *read_raw(struct mp_profile *profile, struct mp_input *input,
								 const struct mp_load_options *options, struct mp_log *log)
{
	struct mp_binaries *binaries = options->binaries;
	MP_AUTO(mp_addresses) addresses = {0};
	MP_TRY(mp_raw_read(&addresses, input, log));
	profile->origin.version = addresses.version;
	if (log->audit && (!binaries || !binaries->list.count)) {
		MP_EACH(site, &addresses.sites)
			MP_TRY(mp_check_block(&site->block, site->schema, MP_BYTE(input->path, site->read_at), log));
		if (addresses.version == 1)
			MP_TRY(mp_warn_of_no_density(MP_FILE(input->path), log));
		return mp_note(log, MP_RULE_NOT_SYMBOLIZED, MP_FILE(input->path),
					   "only its layout and counters are checked; give --binary to check its frames too");
	}
	MP_TRY(mp_check_modules(&addresses, binaries, input->path, log));
	MP_TRY(mp_symbolize_heap(profile, &addresses, binaries, options->threads, log));
	if (addresses.sites.count && !profile->heap.records.count)
		return mp_fail(MP_FILE(input->path),
					   "no allocation has a frame in the binaries given; compile the code that "
					   "allocates with -gmlt -fdebug-info-for-profiling, and name it with --binary");
	return NULL;
}

static struct mp_error *read_format(struct mp_profile *profile, struct mp_input *input, enum mp_format format,
									const struct mp_load_options *options, struct mp_log *log)
{
	switch (format) {
	case MP_FORMAT_SAMPLE_EXTBINARY:
	case MP_FORMAT_SAMPLE_BINARY:
		return mp_sample_binary_read(profile, input, log);
	case MP_FORMAT_SAMPLE_TEXT:
		return mp_sample_text_read(profile, input, log);
	case MP_FORMAT_PERF_DATA:
	case MP_FORMAT_PERF_SCRIPT:
		return mp_fail(MP_NOWHERE,
					   "this is a perf recording; make a profile of it with 'mpconv profgen --binary PROGRAM'");
	case MP_FORMAT_UNSYMBOLIZED:
		return mp_fail(MP_NOWHERE, "these are unsymbolized counters; make a profile of them with 'mpconv profgen "
								   "--binary PROGRAM --unsymbolized-profile'");
	case MP_FORMAT_RAW:
		return read_raw(profile, input, options, log);
	case MP_FORMAT_INDEXED:
		return mp_indexed_read(profile, input, log);
	default:
		return mp_yaml_read(profile, input, options->uses_libyaml_only, log);
	}
}

struct mp_error *mp_load_input(struct mp_profile *profile, struct mp_input *input,
							   const struct mp_load_options *options, struct mp_log *log)
{
	enum mp_format format;
	MP_TRY(mp_detect_format(input, &format));
	if (format == MP_FORMAT_UNKNOWN) {
		MP_TRY(mp_refuse_foreign_input(input));
		format = MP_FORMAT_YAML; // whose reader can say on which line the text goes wrong
	}
	profile->origin.format = mp_formats[format].name;
	profile->origin.unit = mp_formats[format].is_binary ? MP_AT_BYTE : MP_AT_LINE;
	profile->origin.path = strdup(input->path);
	if (!profile->origin.path)
		return mp_out_of_memory();
	return mp_error_locate(read_format(profile, input, format, options, log), MP_FILE(input->path));
}

struct mp_error *mp_load_profile(struct mp_profile *profile, const char *path, const struct mp_load_options *options,
								 struct mp_log *log)
{
	MP_AUTO(mp_input) input = {0};
	MP_TRY(mp_input_open(&input, path, log));
	return mp_load_input(profile, &input, options, log);
}
