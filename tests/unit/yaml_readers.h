// Holds the fast path to libyaml, for the property tests and the fuzz target.
#ifndef MP_TESTS_YAML_READERS_H
#define MP_TESTS_YAML_READERS_H

#include "formats/yaml/yaml.h"

#include <inttypes.h>

enum yaml_verdict { BOTH_REFUSE, BOTH_READ, READERS_DIFFER };

// The contents, the line that each part came from, and the warnings; or the error, and then the result is false.
static inline bool describe_yaml(struct mp_buffer *out, struct mp_str text, struct mp_yaml_read_options options)
{
	MP_AUTO(mp_profile) profile = {0};
	MP_AUTO(mp_log) log = {0};
	MP_AUTO(mp_input) input = {0};
	struct mp_error *error = mp_input_open_memory(&input, "input", text);
	error = error ? error : mp_yaml_read(&profile, &input, options, &log);
	error = error ? error : mp_yaml_write(out, &profile, (struct mp_yaml_options){.uses_names = true}, NULL, &log);
	if (error) {
		mp_put_text(out, error->message);
		mp_error_destroy(error);
		return false;
	}
	MP_EACH(record, &profile.heap.records) {
		mp_printf(out, "record %" PRIu64 "\n", record->read_at);
		MP_EACH(site, &record->alloc_sites)
			mp_printf(out, "allocation %" PRIu64 " of stack %" PRIu32 "\n", site->read_at, site->stack);
		MP_EACH(site, &record->call_sites)
			mp_printf(out, "call %" PRIu64 " of stack %" PRIu32 "\n", site->read_at, site->stack);
	}
	MP_EACH(finding, &log.findings)
		mp_printf(out, "%s, %" PRIu64 " times\n", finding->detail->message, finding->count);
	return true;
}

static inline bool is_about_encoding(struct mp_str message)
{
	return mp_str_find(message, "is not text") || mp_str_find(message, "not Unicode text");
}

// Of two mistakes, libyaml may name the later: it decodes ahead of where it started, and scans ahead of its events.
static inline bool may_name_another_mistake(struct mp_str by_libyaml, struct mp_str fast)
{
	return is_about_encoding(by_libyaml) || is_about_encoding(fast) || mp_str_find(by_libyaml, "not valid YAML") ||
		   mp_str_find(by_libyaml, "a key must be a word");
}

/** Reads the text with libyaml alone, and by the fast path both on one thread and as `fast` says. */
static inline enum yaml_verdict compare_yaml_readers(struct mp_str text, struct mp_yaml_read_options fast)
{
	MP_AUTO(mp_buffer) by_libyaml = {0};
	MP_AUTO(mp_buffer) alone = {0};
	MP_AUTO(mp_buffer) threaded = {0};
	bool is_read = describe_yaml(&by_libyaml, text, (struct mp_yaml_read_options){.uses_libyaml_only = true});
	describe_yaml(&threaded, text, fast);
	fast.threads = 1;
	if (describe_yaml(&alone, text, fast) != is_read || !mp_str_equal(mp_buffer_str(&alone), mp_buffer_str(&threaded)))
		return READERS_DIFFER;
	if (mp_str_equal(mp_buffer_str(&alone), mp_buffer_str(&by_libyaml)))
		return is_read ? BOTH_READ : BOTH_REFUSE;
	return !is_read && may_name_another_mistake(mp_buffer_str(&by_libyaml), mp_buffer_str(&alone)) ? BOTH_REFUSE
																								   : READERS_DIFFER;
}

#endif
