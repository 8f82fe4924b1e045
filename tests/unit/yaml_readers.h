// Holds the recogniser to libyaml, for the property test and the fuzz target.
#ifndef MP_TESTS_YAML_READERS_H
#define MP_TESTS_YAML_READERS_H

#include "formats/yaml/yaml.h"

#include <inttypes.h>

enum yaml_verdict { BOTH_REFUSE, BOTH_READ, READERS_DIFFER };

// The contents, and the line that each part came from. False if the text is refused.
static inline bool describe_yaml(struct mp_buffer *out, struct mp_str text, bool uses_libyaml_only)
{
	MP_AUTO(mp_profile) profile = {0};
	MP_AUTO(mp_log) log = {0};
	MP_AUTO(mp_input) input = {0};
	struct mp_error *error = mp_input_open_memory(&input, "input", text);
	error = error ? error : mp_yaml_read(&profile, &input, uses_libyaml_only, NULL, &log);
	error = error ? error : mp_yaml_write(out, &profile, (struct mp_yaml_options){0}, NULL, &log);
	MP_EACH(record, &profile.heap.records) {
		mp_printf(out, "record %" PRIu64 "\n", record->read_at);
		MP_EACH(site, &record->alloc_sites)
			mp_printf(out, "allocation %" PRIu64 "\n", site->read_at);
		MP_EACH(site, &record->call_sites)
			mp_printf(out, "call %" PRIu64 "\n", site->read_at);
	}
	MP_EACH(finding, &log.findings)
		mp_put_text(out, finding->detail->message);
	bool is_read = !error;
	mp_error_destroy(error);
	return is_read;
}

static inline enum yaml_verdict compare_yaml_readers(struct mp_str text)
{
	MP_AUTO(mp_buffer) fast = {0};
	MP_AUTO(mp_buffer) slow = {0};
	bool is_read = describe_yaml(&fast, text, false);
	if (is_read != describe_yaml(&slow, text, true))
		return READERS_DIFFER;
	if (!is_read)
		return BOTH_REFUSE;
	return mp_str_equal(mp_buffer_str(&fast), mp_buffer_str(&slow)) ? BOTH_READ : READERS_DIFFER;
}

#endif
