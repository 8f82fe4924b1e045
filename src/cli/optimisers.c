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

void mp_suit_collecting_to_optimiser(struct mp_collect_options *options, const struct mp_session *session)
{
	options->is_for_bolt = mp_is_for_bolt(session);
	options->ignores_stacks |= options->is_for_bolt || session->destination.formats == MP_ONLY(MP_FORMAT_GCOV);
}

struct mp_error *mp_open_for_optimiser(struct mp_subject *subject, struct mp_program_options options,
									   struct mp_session *session, struct mp_log *log)
{
	struct mp_program *program = &subject->program;
	struct mp_profile *profile = &subject->profile;
	options.needs_code_only = mp_is_for_bolt(session);
	// llvm-profgen writes for neither, and its habits would hide counts from them.
	if (mp_is_for_bolt(session) || session->destination.formats == MP_ONLY(MP_FORMAT_GCOV))
		options.habits = 0;
	MP_TRY(mp_program_open(program, &options, &profile->names, log));

	struct mp_compilers compilers = {0};
	if (program->symbolizer)
		MP_TRY(mp_find_compilers(program->symbolizer, &compilers));
	// Under any other name than .afdo, and with --like-llvm, scripts expect extbinary, as from llvm-profgen.
	mp_settle_compiler(session, compilers.bytes_by_gcc > compilers.bytes_by_others && !options.habits &&
									mp_destination_suits_both_compilers(&session->destination));
	mp_format_set formats = session->destination.formats;
	if (formats == MP_ONLY(MP_FORMAT_GCOV)) {
		program->has_probes = false; // some code by clang may have them
		profile->samples.gcc_release = compilers.gcc_release;
		return check_built_by_gcc(program, &compilers, log);
	}
	if (!compilers.gcc_release || compilers.bytes_by_others || !mp_set_has(formats, MP_FORMAT_SAMPLE_EXTBINARY) ||
		session->is_llvm_profgen)
		return NULL;
	return mp_warn(log, MP_RULE_OTHER_COMPILER, MP_FILE(program->path),
				   "it was built by GCC, which cannot read extbinary; for -fauto-profile, give --to gcov");
}
