#include "profgen/roll_call.h"

#include "base/table.h"
#include "base/units.h"
#include "formats/registry.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

// A JIT compiler may leave a file for each function, so further files that are passed over are summed by cause.
enum { LISTED_PASSED_OVER = 20 };

// What may be true of many profiles at once is a remark in their rows, and a warning for the largest only.
static const struct {
	enum mp_rule_id rule;
	const char *text;
} remarks[] = {
	{MP_RULE_FEW_SAMPLES, "few samples"},
	{MP_RULE_LOW_DENSITY, "sparse"},
	{MP_RULE_OTHER_COMPILER, "another compiler"},
};

struct row {
	uint64_t samples;
	struct mp_str path;
	struct mp_str fate;                 // its output, or why it has none
	const struct mp_candidate *written; // NULL if it has none
};

struct roll {
	struct mp_roster *roster;
	MP_VEC(struct row) rows;
	size_t profiles;
	uint64_t profiled, listed;
	uint64_t of_lost_builds, of_unknown_builds; // the losses that the user can mend
	uint64_t of_largest_failure;
};

static void roll_deinit(struct roll *roll)
{
	MP_VEC_FREE(&roll->rows);
}

static struct mp_error *add_row(struct roll *roll, struct row row)
{
	roll->profiles += row.written != NULL;
	roll->profiled += row.written ? row.samples : 0;
	roll->listed += row.samples;
	return row.samples || row.written ? MP_PUSH(&roll->rows, row) : NULL;
}

// Naming the binary with --binary gives the whole message.
static struct mp_str first_clause(const char *cause)
{
	return mp_str_before(mp_str_before(mp_str_before(mp_str(cause), "; "), ", "), " (");
}

static struct mp_error *add_candidate(struct roll *roll, const struct mp_candidate *candidate)
{
	if (candidate->failure)
		roll->of_largest_failure = MP_MAX(roll->of_largest_failure, candidate->samples);
	if (candidate->is_matched_blindly && !candidate->is_confirmed)
		roll->of_unknown_builds += candidate->samples;
	return add_row(
		roll, (struct row){candidate->samples, mp_str(candidate->binary->path),
						   candidate->failure ? first_clause(candidate->failure->cause) : mp_str(candidate->output),
						   candidate->failure ? NULL : candidate});
}

// NULL for a file that could have been found.
static const char *why_never_sought(const struct mp_roster *roster, struct mp_str path)
{
	if (mp_str_is(path, "[kernel.kallsyms]"))
		return "the kernel's image was not given";
	if (mp_str_ends(mp_without_codec(path), ".ko") || mp_str_ends(path, ".ko.xz"))
		return "it is a kernel module";
	if (!mp_str_starts(path, "/") || mp_str_starts(path, "//") || mp_str_starts(path, "/memfd:") ||
		mp_str_starts(path, "/anon_hugepage"))
		return "its code is in no file";
	return roster->load->finds_binaries ? NULL : "it was not given";
}

static struct mp_error *why_not_found(const struct mp_roster *roster, const struct mp_tally *stray, const char **cause)
{
	struct mp_binary *binary;
	MP_TRY(mp_binaries_add_found(roster->load->binaries, stray->name.data, &binary));
	if (mp_is_found_too_late(roster, stray))
		*cause = "its build was found only later in the pipe, at another path";
	else if (access(stray->name.data, R_OK) != 0)
		*cause = errno == EACCES ? "it may not be read" : "the file is not there";
	else if (!stray->detail.size)
		*cause = MP_NO_RECORDED_ID;
	else
		*cause = binary ? "the file is not the build that ran" : "the file is no 64-bit binary with a build id";
	return NULL;
}

static struct mp_error *add_stray(struct roll *roll, const struct mp_tally *stray)
{
	const char *cause = why_never_sought(roll->roster, stray->name);
	if (!cause) {
		*(stray->detail.size ? &roll->of_lost_builds : &roll->of_unknown_builds) += stray->weight;
		MP_TRY(why_not_found(roll->roster, stray, &cause));
	}
	return add_row(roll, (struct row){stray->weight, stray->name, mp_str(cause)});
}

static int compare_rows(const void *first, const void *second)
{
	const struct row *a = first, *b = second;
	if (a->samples != b->samples)
		return MP_ORDER(b->samples, a->samples);
	int order = mp_str_compare(a->path, b->path);
	return order ? order : mp_str_compare(a->fate, b->fate);
}

static struct mp_error *list_rows(struct roll *roll)
{
	struct mp_roster *roster = roll->roster;
	MP_EACH(candidate, &roster->candidates)
		MP_TRY(add_candidate(roll, *candidate));
	MP_EACH(stray, &roster->strays.list)
		MP_TRY(add_stray(roll, stray));
	MP_TRY(add_row(roll, (struct row){roster->samples - roll->listed, mp_str("[unknown]"),
									  mp_str("nothing is known to be mapped there")}));
	MP_SORT(&roll->rows, compare_rows);
	return NULL;
}

// Its place among the remarks, or their number.
static size_t remark_on(const struct mp_finding *finding)
{
	size_t remark = 0;
	while (remark < MP_COUNT(remarks) && remarks[remark].rule != finding->rule)
		remark++;
	return finding->severity == MP_WARNING ? remark : MP_COUNT(remarks);
}

static void put_remarks(struct mp_buffer *out, const struct mp_log *log)
{
	size_t count = 0;
	MP_EACH(finding, &log->findings)
		if (remark_on(finding) < MP_COUNT(remarks))
			mp_printf(out, "%s%s", count++ ? ", " : " (", remarks[remark_on(finding)].text);
	mp_put_text(out, count ? ")" : "");
}

static void put_row(struct mp_table *table, struct row row, uint64_t all_samples)
{
	mp_table_skip(table, 1);
	mp_table_text(table, MP_PLAIN, mp_amount(MP_UNIT_COUNT, row.samples).text);
	mp_table_text(table, MP_PLAIN, mp_share(row.samples, all_samples).text);
	mp_put_str(mp_table_cell(table, MP_PLAIN), row.path);
	mp_put_text(mp_table_cell(table, MP_PLAIN), row.written ? "-> " : "passed over: ");
	struct mp_buffer *fate = mp_table_span(table, MP_PLAIN);
	mp_put_str(fate, row.fate);
	if (row.written)
		put_remarks(fate, &row.written->log);
}

static struct mp_error *put_rows(struct mp_buffer *out, const struct roll *roll)
{
	MP_AUTO(mp_table) table = {.alignments = "lrrll"};
	MP_AUTO(mp_tallies) rest = {0}; // their `samples` count files
	size_t passed_over = 0;
	MP_EACH(row, &roll->rows) {
		if (row->written || passed_over++ < LISTED_PASSED_OVER)
			put_row(&table, *row, roll->roster->samples);
		else
			MP_TRY(mp_add_tally(&rest, (struct mp_tally){row->fate, .weight = row->samples, 1}));
	}
	MP_TRY(mp_rank_tallies(&rest));
	MP_EACH(cause, &rest.list) {
		char files[64];
		snprintf(files, sizeof(files), "%s more file%s", mp_amount(MP_UNIT_COUNT, cause->samples).text,
				 mp_plural(cause->samples));
		put_row(&table, (struct row){cause->weight, mp_str(files), cause->name}, roll->roster->samples);
	}
	return mp_put_table(out, &table);
}

// Most messages do not say which binary they are about, since a job has only one.
static struct mp_error *report_of(struct mp_log *log, const struct mp_candidate *candidate, enum mp_severity severity,
								  enum mp_rule_id rule, const struct mp_error *detail)
{
	const char *path = candidate->binary->path;
	return mp_report(log, severity, rule, MP_FILE(path), "%s",
					 mp_str_is(mp_str(detail->place.path), path) ? detail->cause : detail->message);
}

static struct mp_error *repeat_findings(const struct roll *roll, struct mp_log *log)
{
	bool has_warned[MP_COUNT(remarks)] = {0};
	MP_EACH(row, &roll->rows) {
		if (!row->written)
			continue;
		// A program only passes through the loader and most system libraries.
		bool matters = row->written->binary->is_named || row->samples > roll->profiled / 100;
		MP_EACH(finding, &row->written->log.findings) {
			size_t remark = remark_on(finding);
			if (remark < MP_COUNT(remarks)) {
				if (has_warned[remark] || !matters)
					continue;
				has_warned[remark] = true;
			}
			MP_TRY(report_of(log, row->written, finding->severity, finding->rule, finding->detail));
		}
	}
	return NULL;
}

static struct mp_error *report_named_failures(const struct mp_roster *roster, struct mp_log *log, size_t *count)
{
	MP_EACH(candidate, &roster->candidates) {
		if (!(*candidate)->failure || !(*candidate)->binary->is_named)
			continue;
		++*count;
		MP_TRY(report_of(log, *candidate, MP_ERROR, MP_RULE_NO_USABLE_SAMPLES, (*candidate)->failure));
	}
	return NULL;
}

static const char *remedy_for(const struct roll *roll)
{
	if (!roll->roster->samples)
		return "; nothing was sampled, so record for longer, or check --pid and --event";
	if (roll->of_lost_builds + roll->of_unknown_builds > (roll->roster->samples - 1) / 100)
		return roll->of_lost_builds >= roll->of_unknown_builds
				   ? "; give the builds that ran with --binary, or a directory of them"
				   : "; give a perf.data with build ids, which 'perf record -o -' writes only with --buildid-mmap, or "
					 "give the binaries with --binary";
	return roll->profiles && roll->profiled >= roll->of_largest_failure
			   ? ""
			   : "; name a binary with --binary to learn more of why it was passed over";
}

struct mp_error *mp_call_roll(struct mp_roster *roster, struct mp_log *log)
{
	MP_AUTO(roll) roll = {roster};
	MP_AUTO(mp_buffer) table = {0};
	size_t named_failures = 0;
	MP_TRY(list_rows(&roll));
	MP_TRY(put_rows(&table, &roll));
	const char *rows = mp_buffer_text(&table), *remedy = remedy_for(&roll);
	MP_TRY(mp_buffer_error(&table));
	MP_TRY(repeat_findings(&roll, log));
	MP_TRY(report_named_failures(roster, log, &named_failures));

	if (!roll.profiles)
		return mp_error_append(
			mp_fail_as(MP_MISMATCH, MP_NOWHERE, "no binary gives a profile%s", named_failures ? "" : remedy), rows);
	struct mp_figure share = mp_share(roll.profiled, roster->samples);
	if (named_failures)
		return mp_error_append(
			mp_fail_as(MP_MISMATCH, MP_NOWHERE,
					   "%zu of the binaries that were named gave no profile; wrote %zu, for %s of the samples",
					   named_failures, roll.profiles, share.text),
			rows);
	return mp_log_add(log, *remedy ? MP_WARNING : MP_NOTE, MP_RULE_BINARIES_PROFILED,
					  mp_error_append(mp_fail(MP_NOWHERE, "wrote %zu profile%s, for %s of the samples%s", roll.profiles,
											  mp_plural(roll.profiles), share.text, remedy),
									  rows));
}
