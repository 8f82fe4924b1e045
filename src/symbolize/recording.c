#include "symbolize/recording.h"

#include "formats/perf/summary.h"
#include "formats/registry.h"
#include "model/view/periods.h"
#include "symbolize/recording_stacks.h"

void mp_recording_reader_deinit(struct mp_recording_reader *reader)
{
	mp_recording_deinit(&reader->recording);
	MP_VEC_FREE(&reader->numbered);
	MP_VEC_FREE(&reader->wanted);
	MP_EACH(segments, &reader->segments)
		free(*segments);
	MP_VEC_FREE(&reader->segments);
}

void mp_find_kernel_anchors(const mp_symbol_vec *symbols, struct mp_wanted_binary *kernel)
{
	MP_EACH(symbol, symbols) {
		if (strcmp(symbol->name, "_text") == 0)
			kernel->text = symbol->address;
		else if (strcmp(symbol->name, "_stext") == 0)
			kernel->stext = symbol->address;
	}
}

static struct mp_error *find_anchors_in(const struct mp_image *image, struct mp_wanted_binary *kernel)
{
	MP_AUTO_FREE mp_symbol_vec symbols = {0};
	MP_TRY(mp_image_symbols(image, MP_SYMTAB, &symbols));
	mp_find_kernel_anchors(&symbols, kernel);
	return NULL;
}

static struct mp_error *describe_kernel(struct mp_binaries *binaries, struct mp_binary *binary,
										struct mp_wanted_binary *wanted)
{
	const struct mp_image *image;
	struct mp_image *debug_image;
	wanted->is_kernel = true;
	MP_TRY(mp_binary_image(binary, &image));
	MP_TRY(find_anchors_in(image, wanted));
	if (wanted->stext)
		return NULL;
	struct mp_error *lack = mp_binary_debug_image(binaries, binary, &debug_image);
	return lack ? mp_only_out_of_memory(lack) : find_anchors_in(debug_image, wanted);
}

struct mp_error *mp_describe_binary(struct mp_binaries *binaries, struct mp_binary *binary,
									struct mp_code_segment **segments, struct mp_wanted_binary *wanted)
{
	MP_TRY(MP_ALLOCATE(segments, binary->segments.count));
	*wanted = (struct mp_wanted_binary){binary->name, binary->build_id, *segments};
	MP_EACH(segment, &binary->segments)
		if (segment->is_code)
			(*segments)[wanted->segment_count++] =
				(struct mp_code_segment){segment->address, segment->offset, segment->memory_size};
	// Only a kernel is linked into the upper half of the address space.
	return wanted->segment_count && wanted->segments->address >> 63 ? describe_kernel(binaries, binary, wanted) : NULL;
}

static struct mp_error *describe(struct mp_recording_reader *reader, struct mp_binary *binary,
								 struct mp_wanted_binary *wanted)
{
	MP_TRY(MP_PUSH(&reader->segments, NULL));
	return mp_describe_binary(reader->binaries, binary, &reader->segments.items[reader->segments.count - 1], wanted);
}

static struct mp_error *find_binary(void *context, const struct mp_mapped_file *file, struct mp_wanted_binary *found)
{
	struct mp_recording_reader *reader = context;
	struct mp_binary *binary;
	MP_TRY(mp_binaries_add_found(reader->binaries, file->path.data, &binary));
	if (!binary || mp_file_is_other_build(file, &(struct mp_wanted_binary){.build_id = binary->build_id}))
		return NULL;
	MP_TRY(describe(reader, binary, found));
	MP_EACH(known, &reader->numbered)
		if (*known == binary)
			return NULL;
	return found->segment_count ? MP_PUSH(&reader->numbered, binary) : NULL;
}

struct mp_error *mp_recording_reader_open(struct mp_recording_reader *reader, struct mp_input *input,
										  const struct mp_load_options *options, struct mp_log *log)
{
	reader->binaries = options->binaries;
	// What another recording led to must not be matched by its name, as a binary that was given may be.
	for (size_t i = 0; options->binaries && i < options->binaries->list.count; i++) {
		struct mp_binary *binary = options->binaries->list.items[i];
		struct mp_wanted_binary wanted;
		if (binary->is_found)
			continue;
		MP_TRY(describe(reader, binary, &wanted));
		MP_TRY(MP_PUSH(&reader->wanted, wanted));
		MP_TRY(MP_PUSH(&reader->numbered, binary));
	}
	struct mp_recording_filter filter = {
		reader->wanted.items, reader->wanted.count, options->event,
		options->has_pid,     options->pid,         .finder = {options->finds_binaries ? find_binary : NULL, reader},
		.notes_reached = true};
	return mp_recording_open(&reader->recording, input, &filter, log);
}

// A binary that was merely found in a directory need not have run.
struct mp_error *mp_report_unsampled(const struct mp_recording_reader *reader)
{
	const struct mp_recording *recording = &reader->recording;
	for (uint32_t i = 0; i < reader->wanted.count; i++) {
		if (!reader->numbered.items[i]->is_named)
			continue;
		MP_AUTO(mp_buffer) cause = {0};
		mp_put_why_unsampled(&cause, recording, i);
		MP_TRY(mp_buffer_error(&cause));
		if (cause.size)
			MP_TRY(mp_report(recording->log, recording->log->audit ? MP_ERROR : MP_WARNING, MP_RULE_BINARY_NOT_SAMPLED,
							 MP_FILE(recording->input->path), "no sample lies in %s: %s",
							 reader->numbered.items[i]->path, mp_buffer_text(&cause)));
	}
	return NULL;
}

static struct mp_error *gather_facts(struct mp_recording_facts *facts, const struct mp_recording *recording)
{
	facts->format = mp_formats[recording->data ? MP_FORMAT_PERF_DATA : MP_FORMAT_PERF_SCRIPT].name;
	facts->totals = recording->totals;
	MP_EACH(event, &recording->events) {
		if ((event->is_chosen || event->is_passed_over) && event->samples && event->name[0])
			MP_TRY(mp_add_tally(&facts->events,
								(struct mp_tally){mp_str(event->name), .weight = event->samples, event->samples}));
	}
	MP_EACH(file, &recording->processes.files)
		if (file->samples)
			MP_TRY(mp_add_tally(&facts->files,
								(struct mp_tally){file->path, file->build_id, file->periods, file->samples}));
	return NULL;
}

static struct mp_error *draw_up_account(struct mp_view *view, const struct mp_recording *recording)
{
	const struct mp_recording_totals *totals = &recording->totals;
	struct mp_account *account = &view->account;
	uint64_t recorded = 0;
	MP_EACH(event, &recording->events)
		recorded += event->samples;
	MP_TRY(mp_account_enter(account, MP_OTHER_EVENT, mp_str(""), totals->samples_of_other_events));
	MP_TRY(mp_account_enter(account, MP_OTHER_PROCESS, mp_str(""), totals->samples_of_other_processes));
	MP_TRY(mp_account_enter(account, MP_IN_GUEST, mp_str(""), totals->samples_of_guests));
	MP_TRY(mp_check_balance(recorded, mp_view_amount(view) + mp_left_out(account), "naming the stacks"));
	MP_TRY(mp_account_enter(account, MP_OTHER_EVENT, mp_str(""), totals->samples_of_no_event));
	return mp_account_enter(account, MP_LOST_BY_KERNEL, mp_str(""), totals->lost_samples);
}

struct mp_error *mp_recording_read(struct mp_recording_facts *facts, struct mp_view *view, struct mp_input *input,
								   const struct mp_load_options *options, struct mp_log *log)
{
	MP_AUTO(mp_recording_reader) reader = {0};
	MP_AUTO(mp_address_stacks) stacks = {0};
	struct mp_recording *recording = &reader.recording;
	view->kind = &mp_period_kind;
	MP_TRY(mp_recording_reader_open(&reader, input, options, log));
	MP_TRY(mp_gather_address_stacks(&stacks, recording, mp_recording_threads(recording, options->threads)));
	MP_TRY(mp_recording_check_stacks(recording));
	MP_TRY(mp_recording_warn(recording));
	MP_TRY(mp_report_unsampled(&reader));
	MP_TRY(mp_name_address_stacks(facts, view, &stacks, &reader));
	if (!reader.wanted.count && !view->names.modules.count)
		MP_TRY(mp_note(
			log, MP_RULE_NO_BINARY, MP_NOWHERE,
			"samples are told apart only by file; for functions, give the program and its libraries with --binary"));
	view->event = mp_recording_event(recording);
	facts->weight = view->totals[MP_WEIGHT];
	MP_TRY(draw_up_account(view, recording));
	return gather_facts(facts, recording);
}

static void level_periods(struct mp_recording_facts *facts, struct mp_view *view)
{
	if (view->kind != &mp_period_kind)
		return;
	MP_EACH(file, &facts->files.list)
		file->weight = mp_weight_as_samples(view, file->weight);
	MP_EACH(symbol, &facts->symbols.list)
		symbol->weight = mp_weight_as_samples(view, symbol->weight);
	mp_level_periods(view);
	facts->weight = view->totals[MP_WEIGHT];
}

struct mp_error *mp_add_recording(struct mp_recording_facts *sum, struct mp_view *sum_view,
								  struct mp_recording_facts *facts, struct mp_view *view, uint64_t weight)
{
	MP_AUTO_FREE mp_u32_vec contexts = {0};
	// Text has no periods, so beside it a sample is the only unit.
	if (sum->format && (sum->format != facts->format || sum_view->kind != view->kind)) {
		level_periods(sum, sum_view);
		level_periods(facts, view);
	}
	sum->format = facts->format;
	mp_recording_totals_add(&sum->totals, &facts->totals, weight);
	MP_TRY(mp_add_exactly(&sum->weight, facts->weight, weight));
	MP_TRY(mp_add_tallies(&sum->events, &facts->events, weight));
	MP_TRY(mp_add_tallies(&sum->files, &facts->files, weight));
	MP_TRY(mp_add_tallies(&sum->symbols, &facts->symbols, weight));
	return mp_view_add_view(sum_view, view, weight, &contexts);
}

struct mp_error *mp_recording_facts_rank(struct mp_recording_facts *facts)
{
	MP_TRY(mp_rank_tallies(&facts->events));
	MP_TRY(mp_rank_tallies(&facts->files));
	return mp_rank_tallies(&facts->symbols);
}

void mp_recording_facts_deinit(struct mp_recording_facts *facts)
{
	mp_tallies_deinit(&facts->events);
	mp_tallies_deinit(&facts->files);
	mp_tallies_deinit(&facts->symbols);
}
