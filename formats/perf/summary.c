#include "formats/perf/summary.h"

#include "base/table.h"
#include "base/units.h"

#include <inttypes.h>

enum { LISTED_FILES = 8 };

static uint64_t recorded_samples(const struct mp_recording_totals *totals)
{
	return totals->samples + totals->samples_of_other_events + totals->samples_of_other_processes +
		   totals->samples_of_guests;
}

static const char *count_of(struct mp_figure *figure, uint64_t count)
{
	*figure = mp_amount(MP_UNIT_COUNT, count);
	return figure->text;
}

// Lists the sampled events that are chosen, or those that are not.
static void put_events(struct mp_buffer *out, const struct mp_recording *recording, bool is_chosen)
{
	MP_EACH(event, &recording->events)
		if (event->usable_samples && event->is_chosen == is_chosen &&
			(is_chosen || event->is_passed_over || !recording->filter.event))
			mp_printf(out, "%s%s (%s)", out->size ? ", " : "", event->name,
					  mp_amount(MP_UNIT_COUNT, event->usable_samples).text);
}

static struct mp_error *note_events(const struct mp_recording *recording)
{
	MP_AUTO(mp_buffer) chosen = {0};
	MP_AUTO(mp_buffer) others = {0};
	put_events(&chosen, recording, true);
	put_events(&others, recording, false);
	if (others.size)
		MP_TRY(mp_note(recording->log, MP_RULE_MIXED_EVENTS, MP_FILE(recording->input->path),
					   "the samples of %s are left out in favour of those of %s; --event chooses otherwise",
					   mp_buffer_text(&others), mp_buffer_text(&chosen)));
	MP_TRY(mp_buffer_error(&chosen));
	return mp_buffer_error(&others);
}

static void put_other_build(struct mp_buffer *out, const struct mp_mapped_file *file,
							const struct mp_wanted_binary *binary)
{
	mp_printf(out, "%.*s was recorded with the build id ", MP_SHOW(file->path));
	mp_put_hex_bytes(out, (const uint8_t *)file->build_id.data, file->build_id.size);
	mp_put_text(out, ", but the binary has ");
	mp_put_hex_bytes(out, (const uint8_t *)binary->build_id.data, binary->build_id.size);
	mp_put_text(out, "; give the build that ran, or record this one");
}

static bool is_namesake(const struct mp_mapped_file *file, const struct mp_wanted_binary *binary)
{
	return mp_file_is_named_like(file, binary) && mp_file_is_other_build(file, binary);
}

static struct mp_error *warn_of_file(const struct mp_recording *recording, const struct mp_mapped_file *file)
{
	struct mp_place place = MP_FILE(recording->input->path);
	struct mp_figure samples;
	if (file->is_assumed)
		return mp_warn(recording->log, MP_RULE_NO_MMAP_EVENT, place,
					   "%s samples come before any mmap event for %.*s, and are taken to be at its own addresses; "
					   "print the recording with 'perf script --show-mmap-events'",
					   count_of(&samples, file->samples), MP_SHOW(file->path));
	// Only a pipe, whose build ids come last, leaves a file matched to another build.
	const struct mp_wanted_binary *binaries = recording->filter.binaries;
	for (size_t i = 0; i < recording->filter.binary_count; i++) {
		if ((file->binary != MP_NO_ID && file->binary != i) || !is_namesake(file, &binaries[i]))
			continue;
		MP_AUTO(mp_buffer) text = {0};
		put_other_build(&text, file, &binaries[i]);
		MP_TRY(mp_buffer_error(&text));
		if (file->binary == i)
			return mp_tolerate(recording->log, MP_RULE_OTHER_BUILD,
							   mp_fail_as(MP_MISMATCH, place, "%s", mp_buffer_text(&text)));
		return mp_report(recording->log, recording->log->audit ? MP_ERROR : MP_WARNING, MP_RULE_OTHER_BUILD, place,
						 "%s samples are from another build: %s", count_of(&samples, file->samples),
						 mp_buffer_text(&text));
	}
	return NULL;
}

static struct mp_error *note_mappings(const struct mp_recording *recording)
{
	const struct mp_processes *processes = &recording->processes;
	MP_AUTO(mp_buffer) list = {0};
	MP_EACH(event, &processes->events) {
		mp_printf(&list, "%s%.*s", list.size ? ", " : "", MP_SHOW(processes->files.items[event->file].path));
		mp_printf(&list, " from offset 0x%" PRIx64 " at 0x%" PRIx64, event->offset, event->start);
	}
	MP_TRY(mp_buffer_error(&list));
	return mp_note(recording->log, MP_RULE_MMAP_EVENTS, MP_FILE(recording->input->path), "mapped %s",
				   mp_buffer_text(&list));
}

struct mp_error *mp_recording_warn(const struct mp_recording *recording)
{
	const struct mp_recording_totals *totals = &recording->totals;
	uint64_t kept = recorded_samples(totals);
	if (recording->processes.events.count)
		MP_TRY(note_mappings(recording));
	if (totals->lost_samples)
		MP_TRY(mp_warn(recording->log, MP_RULE_LOST_SAMPLES, MP_FILE(recording->input->path),
					   "the kernel lost %s samples (%s) while recording; sample less often, or give 'perf record' a "
					   "larger --mmap-pages",
					   mp_amount(MP_UNIT_COUNT, totals->lost_samples).text,
					   mp_share(totals->lost_samples, mp_saturating_add(kept, totals->lost_samples)).text));
	MP_EACH(file, &recording->processes.files)
		if (file->samples)
			MP_TRY(warn_of_file(recording, file));
	if (totals->samples_of_guests)
		MP_TRY(mp_note(recording->log, MP_RULE_GUEST_SAMPLES, MP_FILE(recording->input->path),
					   "%s samples (%s) were taken in the guest of a virtual machine, and are left out; record inside "
					   "the guest for those",
					   mp_amount(MP_UNIT_COUNT, totals->samples_of_guests).text,
					   mp_share(totals->samples_of_guests, kept).text));
	return note_events(recording);
}

struct mp_error *mp_recording_check_stacks(const struct mp_recording *recording)
{
	if (recording->totals.stacks_of_offsets <= recording->totals.stacks_of_addresses)
		return NULL;
	return mp_fail(MP_FILE(recording->input->path),
				   "the call stacks hold offsets into unnamed files, not addresses, as perf 6.1 and 6.3 "
				   "print them, so the callers are unknown; give the perf.data file itself (--perfdata)");
}

static int compare_files(const void *first, const void *second)
{
	const struct mp_mapped_file *a = first, *b = second;
	if (a->samples != b->samples)
		return MP_ORDER(b->samples, a->samples);
	return mp_str_compare(a->path, b->path);
}

static void add_row(struct mp_table *table, uint64_t samples, uint64_t total, struct mp_str place)
{
	if (!samples)
		return;
	mp_table_skip(table, 1);
	mp_table_text(table, MP_PLAIN, mp_amount(MP_UNIT_COUNT, samples).text);
	mp_table_text(table, MP_PLAIN, mp_share(samples, total).text);
	mp_put_str(mp_table_cell(table, MP_PLAIN), place);
}

struct mp_error *mp_put_sample_places(struct mp_buffer *out, const struct mp_recording *recording)
{
	MP_AUTO_FREE MP_VEC(struct mp_mapped_file) files = {0};
	MP_TRY(MP_APPEND(&files, recording->processes.files.items, recording->processes.files.count));
	MP_SORT(&files, compare_files);

	const struct mp_recording_totals *totals = &recording->totals;
	uint64_t total = recorded_samples(totals);
	uint64_t unlisted = 0;
	MP_AUTO(mp_table) table = {.alignments = "lrrl"};
	for (size_t i = 0; i < files.count; i++) {
		if (i < LISTED_FILES)
			add_row(&table, files.items[i].samples, total, files.items[i].path);
		else
			unlisted += files.items[i].samples;
	}
	add_row(&table, unlisted, total, mp_str("other files"));
	add_row(&table, totals->unmapped_samples, total, mp_str("no known mapping"));
	add_row(&table, totals->samples_of_other_events, total, mp_str("other events"));
	add_row(&table, totals->samples_of_other_processes, total, mp_str("other processes"));
	add_row(&table, totals->samples_of_guests, total, mp_str("guests of virtual machines"));
	return mp_put_table(out, &table);
}

void mp_put_why_unsampled(struct mp_buffer *out, const struct mp_recording *recording, uint32_t binary)
{
	const struct mp_wanted_binary *wanted = mp_numbered_binary(&recording->processes, binary);
	const struct mp_mapped_file *namesake = NULL;
	bool is_mapped = false, has_mappings = false, has_build_ids = false;
	MP_EACH(file, &recording->processes.files) {
		if (file->binary == binary && (file->samples || file->is_reached))
			return;
		is_mapped |= file->binary == binary && !file->is_assumed;
		has_mappings |= !file->is_assumed;
		has_build_ids |= file->build_id.size > 0;
		namesake = is_namesake(file, wanted) ? file : namesake;
	}
	const struct mp_recording_totals *totals = &recording->totals;
	if (recording->filter.has_pid && (!totals->samples || !has_mappings))
		mp_printf(out, "the process %d has no samples; check --pid", (int)recording->filter.pid);
	else if (!totals->samples)
		mp_put_text(out, "nothing was sampled; record for longer, or sample more often");
	else if (is_mapped)
		mp_put_text(out, "it was loaded, but never sampled; record a load that runs its code");
	else if (namesake)
		put_other_build(out, namesake, wanted);
	else if (!has_mappings)
		mp_put_text(out, "nothing says where it was loaded; text needs 'perf script --show-mmap-events'");
	else if (has_build_ids && wanted->build_id.size)
		mp_put_text(out, "no recorded file has its build id or its name; give the program or library that ran");
	else
		mp_put_text(out, "no recorded file has its name, and there are no build ids to go by; if the binary was "
						 "renamed, give it the name that it ran under");
}
