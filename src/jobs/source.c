#include "jobs/source.h"

#include "formats/gcov/gcov.h"
#include "formats/indexed/indexed.h"
#include "formats/raw/raw.h"
#include "formats/recognition.h"
#include "formats/sample_binary/sample_binary.h"
#include "formats/sample_text/sample_text.h"
#include "formats/unsymbolized/unsymbolized.h"
#include "formats/yaml/yaml.h"
#include "symbolize/heap.h"
#include "symbolize/modules.h"

struct mp_error *mp_source_open(struct mp_source *source, const char *path, const struct mp_log *log)
{
	MP_TRY(mp_input_open(&source->input, path, log));
	return mp_recognise(&source->input, &source->format);
}

struct mp_error *mp_source_open_memory(struct mp_source *source, const char *name, struct mp_str bytes)
{
	MP_TRY(mp_input_open_memory(&source->input, name, bytes));
	return mp_recognise(&source->input, &source->format);
}

struct mp_error *mp_format_of_file(const char *path, enum mp_format *format)
{
	MP_AUTO(mp_source) source = {0};
	struct mp_error *error = mp_source_open(&source, path, NULL);
	*format = source.format;
	return error;
}

struct mp_error *mp_may_be_profile(const char *path, bool *is_profile)
{
	MP_AUTO(mp_source) source = {0};
	struct mp_error *error = mp_source_open(&source, path, NULL);
	*is_profile = error ? error->kind != MP_MISMATCH : source.format || mp_is_named_like_a_profile(&source.input);
	*is_profile &= !mp_str_ends(mp_str(path), ".md"); // a README may well quote a profile
	return mp_only_out_of_memory(error);
}

static struct mp_error *read_raw(struct mp_payload *payload, struct mp_input *input,
								 const struct mp_load_options *options, struct mp_log *log)
{
	MP_TRY(mp_raw_read(
		&payload->addresses, input,
		(struct mp_raw_options){options->keeps_histograms, options->is_like_llvm, options->skipped_metrics}, log));
	payload->profile.origin.version = payload->addresses.version;
	// An audit does without binaries. The wrong one has to show now, while the input can still be named and skipped.
	return log->audit && !mp_has_binaries(options)
			   ? NULL
			   : mp_check_modules(&payload->addresses, options->binaries, input->path, log);
}

static struct mp_error *read_format(struct mp_payload *payload, struct mp_input *input,
									const struct mp_load_options *options, struct mp_log *log)
{
	switch (payload->format) {
	case MP_FORMAT_INDEXED:
		return mp_indexed_read(&payload->profile, input, log);
	case MP_FORMAT_RAW:
		return read_raw(payload, input, options, log);
	case MP_FORMAT_YAML:
		return mp_yaml_read(
			&payload->profile, input,
			(struct mp_yaml_read_options){options->uses_libyaml_only, options->threads, options->thresholds}, log);
	case MP_FORMAT_SAMPLE_EXTBINARY:
	case MP_FORMAT_SAMPLE_BINARY:
		return mp_sample_binary_read(&payload->profile, input, log);
	case MP_FORMAT_GCOV:
		return mp_gcov_read(&payload->profile, input, log);
	case MP_FORMAT_SAMPLE_TEXT:
		return mp_sample_text_read(&payload->profile, input, log);
	case MP_FORMAT_UNSYMBOLIZED:
		return mp_unsymbolized_read(&payload->counters, input, options->counter_base, log);
	case MP_FORMAT_PERF_DATA:
	case MP_FORMAT_PERF_SCRIPT:
		return mp_recording_read(&payload->recording, &payload->view, input, options, log);
	default:
		return mp_fail_as(
			MP_MISMATCH, MP_NOWHERE,
			"this is in no format that mpconv reads; give a heap profile, a sample profile or a perf recording%s",
			memchr(input->window.data, 0, input->window.size)
				? ", and if it is text, save it as UTF-8 or as UTF-16 with a byte-order mark"
				: "");
	}
}

struct mp_error *mp_source_read(struct mp_source *source, struct mp_payload *payload,
								const struct mp_load_options *options, struct mp_log *log)
{
	struct mp_input *input = &source->input;
	struct mp_origin *origin = &payload->profile.origin;
	payload->format = !source->format && mp_yaml_may_start(input->window) ? MP_FORMAT_YAML : source->format;
	payload->path = input->path;
	origin->format = mp_formats[payload->format].name;
	origin->unit = mp_formats[payload->format].is_binary ? MP_AT_BYTE : MP_AT_LINE;
	origin->path = strdup(input->path);
	if (!origin->path)
		return mp_out_of_memory();
	MP_TRY(mp_error_locate(read_format(payload, input, options, log), MP_FILE(input->path)));
	// It counts as one run from here on, and the account remembers that this was assumed.
	struct mp_profile *profile = &payload->profile;
	return mp_account_enter(&profile->account, MP_UNCOUNTED_FILE, mp_str(""),
							!profile->account.runs && profile->heap.records.count);
}

void mp_source_deinit(struct mp_source *source)
{
	mp_input_deinit(&source->input);
}

struct mp_error *mp_payload_symbolize(struct mp_payload *payload, const struct mp_load_options *options,
									  struct mp_log *log)
{
	if (!payload->addresses.version)
		return NULL;
	MP_AUTO(mp_addresses) addresses = {0};
	MP_SWAP(addresses, payload->addresses);
	struct mp_symbolize_options own = {options->binaries, options->threads};
	return mp_error_locate(mp_symbolize_heap(&payload->profile, &addresses, own, log), MP_FILE(payload->path));
}

struct mp_kind mp_kind_of_payload(const struct mp_payload *payload)
{
	if (payload->view.kind)
		return mp_kind_of_view(&payload->view);
	return payload->format == MP_FORMAT_UNSYMBOLIZED ? mp_kind_of_counters(&payload->counters)
													 : mp_kind_of_profile(&payload->profile);
}

void mp_payload_deinit(struct mp_payload *payload)
{
	mp_profile_deinit(&payload->profile);
	mp_addresses_deinit(&payload->addresses);
	mp_counters_deinit(&payload->counters);
	mp_view_deinit(&payload->view);
	mp_recording_facts_deinit(&payload->recording);
	*payload = (struct mp_payload){0};
}
