#include "cli/optimisers.h"

#include "base/units.h"
#include "binary/dwarf/compilers.h"

static struct mp_error *check_built_by_gcc(const struct mp_program *program, const struct mp_compilers *compilers,
										   struct mp_log *log)
{
	// The rest of a producer is its options, or where its sources came from.
	struct mp_str other = mp_str_before(mp_str_before(compilers->other, " -"), " (http");
	other = other.size ? other : mp_str("another compiler");
	if (!compilers->gcc_release)
		return mp_fail_as(MP_MISMATCH, MP_FILE(program->path),
						  "it was built by %.*s, whose lines and inlining are not those that GCC looks up; record a "
						  "build by 'gcc -O2 -g', or write the profile for clang with --to extbinary",
						  MP_SHOW(other));
	if (compilers->bytes_by_gcc >= compilers->bytes_by_others)
		return NULL;
	return mp_warn(log, MP_RULE_OTHER_COMPILER, MP_FILE(program->path),
				   "%s of its code was built by %.*s, and GCC can use the counts of its own code only; for the rest, "
				   "write a profile with --to extbinary",
				   mp_share(compilers->bytes_by_others, compilers->bytes_by_others + compilers->bytes_by_gcc).text,
				   MP_SHOW(other));
}

struct mp_error *mp_open_for_optimiser(struct mp_program *program, struct mp_profile *profile,
									   struct mp_profgen_settings *settings, struct mp_session *session)
{
	if (mp_is_for_bolt(session))
		settings->program.needs_code_only = settings->collect.is_for_bolt = settings->collect.ignores_stacks = true;
	MP_TRY(mp_program_open(program, &settings->program, &profile->names, &session->log));

	struct mp_compilers compilers = {0};
	if (program->symbolizer)
		MP_TRY(mp_find_compilers(program->symbolizer, &compilers));
	mp_settle_compiler(session, compilers.bytes_by_gcc > compilers.bytes_by_others);
	mp_format_set formats = session->destination.formats;
	if (formats == MP_ONLY(MP_FORMAT_GCOV)) {
		settings->collect.ignores_stacks = true;
		program->has_probes = false; // some code by clang may have them
		profile->samples.gcc_release = compilers.gcc_release;
		return check_built_by_gcc(program, &compilers, &session->log);
	}
	if (!compilers.gcc_release || compilers.bytes_by_others || !mp_set_has(formats, MP_FORMAT_SAMPLE_EXTBINARY) ||
		session->is_llvm_profgen)
		return NULL;
	return mp_warn(&session->log, MP_RULE_OTHER_COMPILER, MP_FILE(program->path),
				   "it was built by GCC, which cannot read extbinary; for -fauto-profile, give --to gcov");
}
