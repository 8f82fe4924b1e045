#include "jobs/verify.h"

#include "verify/checks.h"

#include <unistd.h>

static struct mp_error *check_payload(struct mp_verdict *verdict, struct mp_payload *payload, struct mp_builds *builds,
									  const struct mp_verify_options *options)
{
	struct mp_log *log = &verdict->log;
	struct mp_profile *profile = &payload->profile;
	if (payload->format == MP_FORMAT_UNSYMBOLIZED)
		return mp_note(log, MP_RULE_NOT_SYMBOLIZED, MP_FILE(payload->path),
					   "only its layout is checked; verify the profile that 'mpconv profgen' makes of it too");
	bool has_only_addresses = payload->addresses.version;
	if (has_only_addresses && options->budgets)
		return mp_fail_as(MP_MISMATCH, MP_FILE(payload->path),
						  "--budgets needs the frames of this raw profile; give the program with --binary");
	if (has_only_addresses) {
		MP_TRY(mp_check_addresses(&payload->addresses, payload->path, log));
		MP_TRY(mp_note(log, MP_RULE_NOT_SYMBOLIZED, MP_FILE(payload->path),
					   "only its layout and counters are checked; give --binary to check its frames too"));
	}
	if (profile->kind == MP_HEAP_PROFILE)
		MP_TRY(mp_check_heap_file(profile, options, log));
	if (has_only_addresses)
		return NULL;
	MP_TRY(mp_read_builds(builds, profile->kind, log));
	if (mp_is_given(&builds->after))
		MP_TRY(mp_name_from_inventory(profile, &builds->after.inventory));
	return mp_check_contents(verdict, profile, builds, options);
}

static bool is_compressed(const struct mp_input *input)
{
	return input && (input->inflater || is_compressed(input->inner));
}

static struct mp_error *check_source(struct mp_verdict *verdict, struct mp_source *source, struct mp_builds *builds,
									 const struct mp_verify_options *options)
{
	struct mp_log *log = &verdict->log;
	enum mp_content content = mp_formats[source->format].content;
	verdict->format = source->format;
	if (options->clangs && (content == MP_HOLDS_RECORDING || content == MP_HOLDS_COUNTERS))
		MP_TRY(mp_report(log, MP_ERROR, MP_RULE_WRONG_COMPILER, MP_FILE(source->input.path),
						 "clang reads profiles, not addresses; make one of this file with 'mpconv profgen'"));
	// A recording fits a binary wholly or not at all, which its build id decides.
	if (content == MP_HOLDS_RECORDING)
		return mp_check_recording(&source->input, &options->load, log);

	MP_AUTO(mp_payload) payload = {0};
	bool was_compressed = is_compressed(&source->input);
	struct mp_error *fault = mp_source_read(source, &payload, &options->load, log);
	// The file's bytes would otherwise add to the memory that reading the binaries takes.
	mp_source_deinit(source);
	*source = (struct mp_source){0};
	if (!fault && mp_has_binaries(&options->load))
		fault = mp_payload_symbolize(&payload, &options->load, log);
	if (fault) {
		MP_TRY(mp_tolerate(log, MP_RULE_UNREADABLE, fault));
		MP_TRY(mp_check_counters(&payload.profile, true, log));
		return mp_check_site_records(&payload.profile, log);
	}
	verdict->format = payload.format; // YAML in an unusual layout is known only now
	MP_TRY(mp_check_packaging(&payload.profile, was_compressed, options->clangs, log));
	return check_payload(verdict, &payload, builds, options);
}

struct mp_error *mp_verify_source(struct mp_verdict *verdict, struct mp_source *source, struct mp_builds *builds,
								  const struct mp_verify_options *options)
{
	verdict->log.audit = true;
	MP_TRY(check_source(verdict, source, builds, options));
	return mp_conclude(verdict, options);
}

// Takes over `fault`. What is wrong with the bytes is a finding even so.
static struct mp_error *judge_unopened(struct mp_verdict *verdict, struct mp_error *fault,
									   const struct mp_verify_options *options)
{
	verdict->log.audit = fault->kind != MP_NOT_FOUND && fault->kind != MP_SYSTEM_FAILURE;
	MP_TRY(mp_tolerate(&verdict->log, MP_RULE_UNREADABLE, fault));
	return mp_conclude(verdict, options);
}

struct mp_error *mp_leave_unchecked(struct mp_verdict *verdict, struct mp_error *error, const struct mp_builds *builds)
{
	if (!error || !builds->serves_many || builds->are_unreadable)
		return error;
	verdict->log.audit = verdict->is_unchecked = true;
	verdict->is_ok = false;
	return mp_tolerate(&verdict->log, MP_RULE_NOT_CHECKED, error);
}

struct mp_error *mp_verify_file(struct mp_verdict *verdict, const char *path, struct mp_builds *builds,
								const struct mp_verify_options *options, const struct mp_log *log)
{
	MP_AUTO(mp_source) source = {0};
	struct mp_error *fault = mp_source_open(&source, path, log);
	verdict->path = source.input.path;
	return mp_leave_unchecked(
		verdict, fault ? judge_unopened(verdict, fault, options) : mp_verify_source(verdict, &source, builds, options),
		builds);
}

struct mp_error *mp_verify_profile(struct mp_verdict *verdict, const struct mp_profile *profile,
								   struct mp_builds *builds, const struct mp_verify_options *options)
{
	verdict->log.audit = true;
	verdict->path = profile->origin.path;
	MP_TRY(mp_read_builds(builds, profile->kind, &verdict->log));
	MP_TRY(mp_check_contents(verdict, profile, builds, options));
	return mp_conclude(verdict, options);
}

// Shared settings also serve jobs on other files. So a glob is in order as long as what precedes its wildcards is
// there. A comma in it, though, is most often meant to start a second glob or a rule.
static struct mp_error *warn_if_idle(const struct mp_mute *mute, const struct mp_inputs *inputs, struct mp_log *log)
{
	const char *rule = mp_rules[mute->rule].name, *comma = strchr(mute->glob, ',');
	MP_AUTO(mp_buffer) start = {0};
	struct mp_str plain = {mute->glob, strcspn(mute->glob, "*?[")};
	plain.size -= mute->glob[plain.size] ? mp_base_name(plain).size : 0;
	mp_put_str(&start, plain.size ? plain : mp_str("."));
	bool is_used = access(mp_buffer_text(&start), F_OK) == 0 && (!comma || comma < mute->glob + plain.size);
	MP_TRY(mp_buffer_error(&start));
	for (size_t i = 0; !is_used && i < inputs->files.count; i++)
		MP_TRY(mp_glob_covers(mute->glob, inputs->files.items[i].path, &is_used));
	if (is_used)
		return NULL;
	if (comma)
		return mp_warn(log, MP_RULE_UNUSED_OPTION, MP_NOWHERE,
					   "--ignore %s:%s matches no input; '%s' starts with no rule, so it counts as part of the glob",
					   rule, mute->glob, comma + 1);
	return mp_warn(log, MP_RULE_UNUSED_OPTION, MP_NOWHERE,
				   "--ignore %s:%s matches no input, and there is no %s; give the path from the current directory",
				   rule, mute->glob, mp_buffer_text(&start));
}

struct mp_error *mp_warn_of_idle_globs(const struct mp_muting *muting, const struct mp_inputs *inputs,
									   struct mp_log *log)
{
	MP_EACH(mute, &muting->list)
		if (mute->glob)
			MP_TRY(warn_if_idle(mute, inputs, log));
	return NULL;
}
