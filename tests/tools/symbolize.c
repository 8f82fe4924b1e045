// Prints as JSON what the symbolizer says of each hexadecimal address on standard input, for the end-to-end tests.
// usage: symbolize BINARY [DEBUG_DIR]
#include "base/input.h"
#include "base/json.h"
#include "base/output.h"
#include "binary/binaries.h"
#include "binary/dwarf/survey.h"

#include <stdio.h>

static void put_location(struct mp_json *json, const struct mp_location *location)
{
	mp_json_begin_object(json, NULL);
	mp_json_u64(json, "end", location->end);
	mp_json_begin_array(json, "frames");
	for (size_t i = 0; i < location->depth; i++) {
		const struct mp_source_frame *frame = &location->frames[i];
		mp_json_begin_object(json, NULL);
		mp_json_str(json, "FunctionName", frame->function.name);
		mp_json_str(json, "StartFileName", frame->function.file);
		mp_json_u64(json, "StartLine", frame->function.line);
		mp_json_str(json, "FileName", frame->file);
		mp_json_u64(json, "Line", frame->line);
		mp_json_u64(json, "Column", frame->column);
		mp_json_u64(json, "Discriminator", frame->discriminator);
		mp_json_end_object(json);
	}
	mp_json_end_array(json);
	mp_json_end_object(json);
}

static struct mp_error *put_locations(struct mp_json *json, struct mp_symbolizer *symbolizer, struct mp_str addresses)
{
	mp_json_begin_array(json, "locations");
	for (uint64_t address; mp_parse_u64(mp_str_split(&addresses, '\n'), 16, &address) == MP_NUMBER_OK;) {
		struct mp_location location;
		MP_TRY(mp_symbolize(symbolizer, address, &location));
		put_location(json, &location);
	}
	mp_json_end_array(json);
	return NULL;
}

static struct mp_error *put_function(void *json, struct mp_str name, const mp_span_vec *ranges)
{
	MP_EACH(range, ranges) {
		mp_json_begin_array(json, NULL);
		mp_json_str(json, NULL, name);
		mp_json_u64(json, NULL, range->start);
		mp_json_u64(json, NULL, range->end);
		mp_json_end_array(json);
	}
	return NULL;
}

static struct mp_error *put_report(struct mp_json *json, struct mp_symbolizer *symbolizer, struct mp_log *log)
{
	MP_AUTO(mp_input) addresses = {0};
	MP_TRY(mp_input_open(&addresses, "-", NULL));
	MP_TRY(mp_input_fill_all(&addresses));

	mp_json_begin_object(json, NULL);
	MP_TRY(put_locations(json, symbolizer, addresses.window));
	mp_json_begin_array(json, "functions");
	MP_TRY(mp_each_function(symbolizer, put_function, json));
	mp_json_end_array(json);
	mp_json_end_object(json);
	return mp_symbolizer_warn(symbolizer, log);
}

static struct mp_error *run(const char *path, const char *debug_dir)
{
	MP_AUTO(mp_binaries) binaries = {.threads = 3};
	MP_AUTO(mp_log) log = {0};
	MP_AUTO(mp_output) output = {0};
	struct mp_symbolizer *symbolizer;
	if (debug_dir)
		MP_TRY(mp_binaries_add_debug_dir(&binaries, debug_dir));
	MP_TRY(mp_binaries_add(&binaries, path));
	MP_TRY(mp_binary_symbolizer(&binaries, binaries.list.items[0], &log, &symbolizer));
	MP_TRY(mp_output_open(&output, "-"));
	if (symbolizer)
		MP_TRY(put_report(&(struct mp_json){&output.buffer}, symbolizer, &log));
	MP_EACH(finding, &log.findings)
		fprintf(stderr, "%s\n", finding->detail->message);
	return mp_output_commit(&output);
}

int main(int count, char **words)
{
	struct mp_error *error = count > 1 ? run(words[1], words[2]) : mp_fail(MP_NOWHERE, "name a binary");
	if (!error)
		return 0;
	fprintf(stderr, "%s\n", error->message);
	mp_error_destroy(error);
	return 2;
}
