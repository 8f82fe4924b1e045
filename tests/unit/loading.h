// Reads a profile from memory, for the unit tests and the fuzz targets.
#ifndef MP_TESTS_UNIT_LOADING_H
#define MP_TESTS_UNIT_LOADING_H

#include "jobs/source.h"

/** After a failure `profile` holds what was read so far. */
static inline struct mp_error *load_with(struct mp_profile *profile, struct mp_str bytes,
										 const struct mp_load_options *options, bool audits)
{
	MP_AUTO(mp_log) log = {.audit = audits};
	MP_AUTO(mp_source) source = {0};
	MP_AUTO(mp_payload) payload = {0};
	MP_TRY(mp_source_open_memory(&source, "input", bytes));
	struct mp_error *error = mp_source_read(&source, &payload, options, &log);
	if (!error && mp_has_binaries(options))
		error = mp_payload_symbolize(&payload, options, &log);
	MP_SWAP(*profile, payload.profile);
	return error;
}

static inline struct mp_error *load(struct mp_profile *profile, struct mp_str bytes)
{
	return load_with(profile, bytes, &(struct mp_load_options){0}, false);
}

#endif
