// Prints what `llvm-profdata show --memory` prints, to the byte, or else the compact form.
#include "formats/yaml/compact.h"
#include "formats/yaml/printed.h"

#include <inttypes.h>

static struct mp_error *put_summary(struct mp_buffer *out, const struct mp_profile *profile,
									const struct mp_thresholds *thresholds)
{
	static const char *const labels[MP_SUMMARY_FIELDS] = {
		"Total contexts",
		"Total cold contexts",
		"Total hot contexts",
		"Maximum cold context total size",
		"Maximum warm context total size",
		"Maximum hot context total size",
	};
	const struct mp_data_access *data = &profile->data_access;
	struct mp_summary summary = profile->origin.summary;
	if (!profile->origin.has_summary || thresholds)
		MP_TRY(mp_summarize(&profile->heap, &profile->stacks, true, thresholds, &summary));
	mp_put_text(out, "---\n# MemProfSummary:\n");
	for (size_t i = 0; i < MP_SUMMARY_FIELDS; i++)
		mp_printf(out, "#   %s: %" PRIu64 "\n", labels[i], summary.field[i]);
	if (!mp_data_access_is_empty(data)) {
		mp_printf(out, "#   Num hot symbols and string literals: %zu\n", data->records.count);
		mp_printf(out, "#   Num known cold symbols: %zu\n", data->cold_symbols.list.count);
		mp_printf(out, "#   Num known cold string literals: %zu\n", data->cold_literals.list.count);
	}
	return NULL;
}

static struct mp_error *put_printed(struct mp_buffer *out, const struct mp_profile *profile,
									struct mp_yaml_options options, const struct mp_thresholds *thresholds,
									const struct mp_log *log)
{
	bool has_data_access = !mp_data_access_is_empty(&profile->data_access);
	MP_TRY(put_summary(out, profile, thresholds));
	mp_put_text(out, profile->heap.records.count ? "---\nHeapProfileRecords:\n"
					 : has_data_access           ? "---\n"
												 : "---\n{}\n");
	return mp_yaml_put_records(out, profile, options, log);
}

struct mp_error *mp_yaml_write(struct mp_buffer *out, const struct mp_profile *profile, struct mp_yaml_options options,
							   const struct mp_thresholds *thresholds, struct mp_log *log)
{
	if (profile->pgo.container_version)
		MP_TRY(mp_warn(log, MP_RULE_COUNTERS_LEFT_OUT, MP_FILE(profile->origin.path),
					   "YAML cannot hold the PGO counters, so they are left out; indexed output keeps them"));
	if (profile->has_unknown_annex)
		MP_TRY(mp_warn(log, MP_RULE_NEWER_ANNEX, MP_NOWHERE, "YAML cannot hold what a newer mpconv put in the annex"));
	if (mp_account_says_more(&profile->account))
		MP_TRY(mp_note(
			log, MP_RULE_ACCOUNT_LEFT_OUT, MP_FILE(profile->origin.path),
			"YAML cannot hold the number of runs or the account of what was left out; indexed output keeps them"));
	if ((options.uses_names || options.is_compact) && profile->heap.records.count && !profile->names.functions.count)
		MP_TRY(mp_note(log, MP_RULE_NO_NAMES, MP_FILE(profile->origin.path),
					   "no names are known, so functions appear as GUIDs; give the program with --binary"));
	MP_TRY(options.is_compact ? mp_yaml_put_contexts(out, profile, thresholds, log)
							  : put_printed(out, profile, options, thresholds, log));
	if (!mp_data_access_is_empty(&profile->data_access))
		MP_TRY(mp_yaml_put_data_access(out, profile, log));
	mp_put_text(out, "...\n");
	return mp_buffer_error(out);
}
