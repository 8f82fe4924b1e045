// Writes a sample profile in the version that one release of GCC reads.
#include "formats/gcov/gcov.h"

#include "formats/gcov/layout.h"
#include "formats/gcov/look_ups.h"
#include "model/sample/nodes.h"
#include "model/sample/order.h"
#include "model/sample/summary.h"

#include <inttypes.h>

// It looks discriminators up, and 12 reads its file too.
enum { USUAL_RELEASE = MP_FIRST_GCC_WITH_DISCRIMINATORS };

struct writer {
	enum mp_gcov_version version;
	struct mp_profile profile; // arranged for GCC
	mp_sample_nodes roots;
	struct mp_keys names; // in order of first use
	struct mp_buffer functions;
	mp_sample_entries lines, targets;
	mp_sample_entries inlinees; // of all the nodes that are open
};

static void writer_deinit(struct writer *writer)
{
	mp_profile_deinit(&writer->profile);
	MP_VEC_FREE(&writer->roots);
	mp_keys_deinit(&writer->names);
	mp_buffer_deinit(&writer->functions);
	MP_VEC_FREE(&writer->lines);
	MP_VEC_FREE(&writer->targets);
	MP_VEC_FREE(&writer->inlinees);
}

// GCC stops with an internal error at a call target whose index is 0, so the table starts with an empty name.
static struct mp_error *put_name(struct writer *writer, uint64_t function, size_t width)
{
	uint32_t id;
	MP_TRY(mp_keys_add(&writer->names, function, &id));
	mp_put_integer(&writer->functions, (uint64_t)id + 1, width);
	return NULL;
}

static void put_location(struct mp_buffer *out, struct mp_sample_location at)
{
	mp_put_u32(out, at.offset << MP_GCOV_LOCATION_BITS | at.discriminator);
}

// Before 13, GCC ignores discriminators and keeps the last count of each line. So that is the greatest.
static int compare_lines(const void *first, const void *second)
{
	const struct mp_sample_entry *a = first, *b = second;
	if (a->at.offset != b->at.offset)
		return MP_ORDER(a->at.offset, b->at.offset);
	return a->count != b->count ? MP_ORDER(a->count, b->count) : MP_ORDER(a->at.discriminator, b->at.discriminator);
}

static struct mp_error *put_lines(struct writer *writer, const struct mp_sample_node *node)
{
	struct mp_buffer *out = &writer->functions;
	writer->lines.count = writer->targets.count = 0;
	MP_TRY(mp_list_by_name(&writer->profile.names, &node->records, &writer->lines));
	MP_TRY(mp_list_by_count(&writer->profile.names, &node->targets, &writer->targets));
	MP_SORT(&writer->lines, compare_lines);
	MP_EACH(line, &writer->lines) {
		size_t next =
			MP_COUNT_LEADING(target, &writer->targets, mp_location_key(target->at) < mp_location_key(line->at));
		size_t targets = mp_count_at_location(&writer->targets, next, line->at);
		put_location(out, line->at);
		mp_put_u32(out, (uint32_t)targets);
		mp_put_u64(out, line->count);
		for (; targets; targets--, next++) {
			mp_put_u32(out, MP_GCOV_CALL_TARGETS);
			MP_TRY(put_name(writer, writer->targets.items[next].function, sizeof(uint64_t)));
			mp_put_u64(out, writer->targets.items[next].count);
		}
	}
	return NULL;
}

static struct mp_error *put_node(struct writer *writer, const struct mp_sample_node *node)
{
	MP_TRY(put_name(writer, node->function, MP_GCOV_WORD));
	mp_put_u32(&writer->functions, node->records.count);
	mp_put_u32(&writer->functions, node->inlinees.count);
	MP_TRY(put_lines(writer, node));
	size_t first = writer->inlinees.count;
	MP_TRY(mp_list_by_name(&writer->profile.names, &node->inlinees, &writer->inlinees));
	for (size_t i = first; i < first + node->inlinees.count; i++) {
		put_location(&writer->functions, writer->inlinees.items[i].at);
		MP_TRY(put_node(writer, writer->inlinees.items[i].inlinee));
	}
	writer->inlinees.count = first;
	return NULL;
}

static struct mp_error *lay_out_functions(struct writer *writer)
{
	mp_put_u32(&writer->functions, (uint32_t)writer->roots.count);
	MP_EACH(root, &writer->roots) {
		mp_put_u64(&writer->functions, (*root)->head);
		if (writer->version == MP_GCOV_WITH_SUMMARY)
			mp_put_u64(&writer->functions, 0); // when it first ran is unknown
		MP_TRY(put_node(writer, *root));
	}
	return mp_buffer_error(&writer->functions);
}

static struct mp_error *put_summary(struct mp_buffer *out, const struct writer *writer)
{
	struct mp_sample_summary summary;
	MP_TRY(mp_sample_summarize(&writer->roots, false, &summary));
	mp_put_u32(out, mp_gcov_tag(MP_GCOV_SUMMARY));
	mp_put_u64(out, summary.sum);
	mp_put_u64(out, summary.greatest_count);
	mp_put_u64(out, summary.greatest_head);
	mp_put_u64(out, summary.counts);
	mp_put_u64(out, summary.functions);
	mp_put_u64(out, MP_CUTOFF_COUNT);
	for (size_t i = 0; i < MP_CUTOFF_COUNT; i++) {
		mp_put_u32(out, summary.percentiles[i].cutoff);
		mp_put_u64(out, summary.percentiles[i].least_count);
		mp_put_u64(out, summary.percentiles[i].counts);
	}
	return NULL;
}

// GCC and LLVM both pass over a section's length.
static void begin_section(struct mp_buffer *out, enum mp_gcov_section section)
{
	mp_put_u32(out, mp_gcov_tag(section));
	mp_put_u32(out, 0);
}

static void put_table_entry(struct mp_buffer *out, enum mp_gcov_version version, struct mp_str name)
{
	size_t unit = version == MP_GCOV_IN_WORDS ? MP_GCOV_WORD : 1, length = name.size / unit + 1;
	mp_put_u32(out, (uint32_t)length);
	mp_put_str(out, name);
	mp_put_repeated(out, '\0', length * unit - name.size);
	if (version == MP_GCOV_WITH_SUMMARY)
		mp_put_u32(out, UINT32_MAX); // in whichever source file
}

static void put_names(struct mp_buffer *out, const struct writer *writer)
{
	begin_section(out, MP_GCOV_NAMES);
	if (writer->version == MP_GCOV_WITH_SUMMARY)
		mp_put_u32(out, 0); // source files
	mp_put_u32(out, (uint32_t)writer->names.list.count + 1);
	put_table_entry(out, writer->version, mp_str(""));
	MP_EACH(function, &writer->names.list)
		put_table_entry(out, writer->version, mp_sample_name(&writer->profile.names, *function));
}

static struct mp_error *check_kind(const struct mp_samples *samples)
{
	if (samples->has_probes || samples->is_flow_sensitive)
		return mp_fail_as(MP_MISMATCH, MP_NOWHERE,
						  "the profile counts by clang's %s, which GCC does not have; record a build by GCC, and make "
						  "the profile with 'mpconv profgen --to gcov'",
						  samples->has_probes ? "pseudo-probes" : "flow-sensitive discriminators");
	if (samples->has_contexts)
		return mp_fail_as(MP_MISMATCH, MP_NOWHERE,
						  "the profile has counts for each call path, which GCC's format cannot hold; make it with "
						  "'mpconv profgen --to gcov', which leaves call stacks out");
	if (samples->has_base_copies || samples->is_preinlined)
		return mp_fail_as(MP_MISMATCH, MP_NOWHERE,
						  "the profile has call paths that were pre-inlined for clang, which GCC would count wrongly; "
						  "make it with 'mpconv profgen --to gcov', which leaves call stacks out");
	return NULL;
}

// GCC's counts are signed, and it adds up those of a function.
static struct mp_error *check_counts(const struct writer *writer)
{
	bool has_counts = false;
	MP_EACH(root, &writer->roots) {
		uint64_t greatest = MP_MAX((*root)->total, (*root)->head);
		has_counts |= greatest > 0;
		if (greatest > INT64_MAX)
			return mp_fail_as(MP_OVER_LIMIT, MP_NOWHERE,
							  "the counts of %.*s do not fit in GCC's 63 bits; use smaller weights",
							  MP_SHOW(mp_sample_name(&writer->profile.names, (*root)->function)));
	}
	return has_counts ? NULL
					  : mp_fail(MP_NOWHERE, "the profile has no counts, so GCC would have nothing to go by; record a "
											"longer run, and make it again");
}

static struct mp_error *report_losses(const struct mp_samples *samples, uint64_t release, struct mp_log *log)
{
	MP_AUTO_FREE mp_sample_nodes nodes = {0};
	MP_TRY(mp_list_sample_nodes(samples, &nodes));
	bool has_vtables = false, has_targets = false;
	MP_EACH(node, &nodes) {
		has_vtables |= (*node)->vtables && (*node)->vtables->count;
		has_targets |= (*node)->targets.count > 0;
	}
	if (has_targets && release < MP_FIRST_GCC_WITH_TARGETS)
		MP_TRY(mp_note(log, MP_RULE_GCOV_DROPS_METADATA, MP_NOWHERE,
					   "the targets of calls are left out, since GCC 11 crashes on them; GCC 12 and later use them"));
	const char *losses[] = {has_vtables ? "the counts of vtables" : NULL,
							samples->symbols.list.count ? "the list of the binary's functions" : NULL,
							samples->is_partial ? "the mark of a partial profile" : NULL};
	for (size_t i = 0; i < MP_COUNT(losses); i++)
		if (losses[i])
			MP_TRY(mp_warn(log, MP_RULE_GCOV_DROPS_METADATA, MP_NOWHERE,
						   "GCC's format cannot hold %s; write extbinary to keep that for clang", losses[i]));
	return NULL;
}

static enum mp_gcov_version version_for(uint64_t release)
{
	if (release < MP_FIRST_GCC_IN_BYTES)
		return MP_GCOV_IN_WORDS;
	return release < MP_FIRST_GCC_WITH_SUMMARY ? MP_GCOV_IN_BYTES : MP_GCOV_WITH_SUMMARY;
}

const char *mp_gcov_readers(uint64_t release)
{
	static const char *const readers[] = {
		[MP_GCOV_IN_WORDS] = "GCC up to 11", [MP_GCOV_IN_BYTES] = "GCC 12 to 15", [MP_GCOV_WITH_SUMMARY] = "GCC 16"};
	return readers[version_for(release)];
}

struct mp_error *mp_check_gcc_release(uint64_t release)
{
	if (release >= MP_FIRST_GCC_IN_WORDS)
		return NULL;
	return mp_refuse("GCC %" PRIu64 " has no -fauto-profile, which came with %d; give --for-gcc a release such as 14",
					 release, MP_FIRST_GCC_IN_WORDS);
}

struct mp_error *mp_gcov_write(struct mp_buffer *out, const struct mp_profile *profile, uint64_t release,
							   struct mp_log *log)
{
	release = release ? release : profile->samples.gcc_release;
	release = release ? release : USUAL_RELEASE;
	MP_AUTO(writer) writer = {version_for(release)};
	MP_TRY(mp_check_samples_are_whole(profile));
	MP_TRY(check_kind(&profile->samples));
	MP_TRY(mp_arrange_for_gcc(&writer.profile, profile, release));
	MP_TRY(mp_list_sample_roots(&writer.profile, &writer.roots));
	MP_TRY(check_counts(&writer));
	MP_TRY(report_losses(&profile->samples, release, log));
	MP_TRY(lay_out_functions(&writer));

	mp_put_text(out, MP_GCOV_MAGIC);
	mp_put_u32(out, writer.version);
	mp_put_u32(out, 0);
	if (writer.version == MP_GCOV_WITH_SUMMARY)
		MP_TRY(put_summary(out, &writer));
	put_names(out, &writer);
	begin_section(out, MP_GCOV_FUNCTIONS);
	mp_put_str(out, mp_buffer_str(&writer.functions));
	begin_section(out, MP_GCOV_MODULES);
	mp_put_u32(out, 0);
	return NULL;
}
