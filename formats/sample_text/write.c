// Prints a sample profile as text, in the order that LLVM does.
#include "formats/sample_text/sample_text.h"

#include "base/in_order.h"
#include "formats/sample_text/names.h"
#include "model/sample/context_text.h"
#include "model/sample/order.h"

#include <errno.h>

enum { ENTRIES_PER_PIECE = 4096 };

struct writer {
	struct mp_buffer *out;
	const struct mp_profile *profile;
	mp_sample_entries records, targets;
	mp_sample_entries inlinees; // of all the nodes that are open
	size_t indent;
};

static void writer_deinit(struct writer *writer)
{
	MP_VEC_FREE(&writer->records);
	MP_VEC_FREE(&writer->targets);
	MP_VEC_FREE(&writer->inlinees);
}

static void put_name_and_count(struct writer *writer, uint64_t guid, uint64_t count)
{
	mp_put_sample_name(writer->out, &writer->profile->names, guid);
	mp_put_char(writer->out, ':');
	mp_put_decimal(writer->out, count);
}

static void begin_line(struct writer *writer, struct mp_sample_location at)
{
	mp_put_repeated(writer->out, ' ', writer->indent);
	mp_put_sample_location(writer->out, at);
	mp_put_text(writer->out, ": ");
}

// The vtables of a call follow its record, or its inlinees if it has no record.
struct vtables {
	mp_sample_entries list;
	size_t next;
};

static void vtables_deinit(struct vtables *vtables)
{
	MP_VEC_FREE(&vtables->list);
}

// Goes through the locations up to `last`, and writes those that have a record or those that have none.
static void put_vtables(struct writer *writer, const struct mp_sample_node *node, struct vtables *vtables,
						uint64_t last, bool with_record)
{
	while (vtables->next < vtables->list.count && mp_location_key(vtables->list.items[vtables->next].at) <= last) {
		const struct mp_sample_entry *first = &vtables->list.items[vtables->next];
		size_t count = mp_count_at_location(&vtables->list, vtables->next, first->at);
		vtables->next += count;
		if (with_record != (mp_sample_find(&node->records, first->at, 0) != NULL))
			continue;
		begin_line(writer, first->at);
		mp_put_text(writer->out, "vtables ");
		for (size_t i = 0; i < count; i++) {
			put_name_and_count(writer, first[i].function, first[i].count);
			mp_put_char(writer->out, ' ');
		}
		mp_put_char(writer->out, '\n');
	}
}

static struct mp_error *put_records(struct writer *writer, const struct mp_sample_node *node, struct vtables *vtables)
{
	writer->records.count = writer->targets.count = 0;
	MP_TRY(mp_list_by_name(&writer->profile->names, &node->records, &writer->records));
	MP_TRY(mp_list_by_count(&writer->profile->names, &node->targets, &writer->targets));
	size_t next = 0;
	MP_EACH(record, &writer->records) {
		begin_line(writer, record->at);
		mp_put_decimal(writer->out, record->count);
		for (size_t end = next + mp_count_at_location(&writer->targets, next, record->at); next < end; next++) {
			mp_put_char(writer->out, ' ');
			put_name_and_count(writer, writer->targets.items[next].function, writer->targets.items[next].count);
		}
		mp_put_char(writer->out, '\n');
		put_vtables(writer, node, vtables, mp_location_key(record->at), true);
	}
	return NULL;
}

static void put_metadata(struct writer *writer, const char *label, uint64_t value)
{
	mp_put_repeated(writer->out, ' ', writer->indent);
	mp_put_text(writer->out, label);
	mp_put_decimal(writer->out, value);
	mp_put_char(writer->out, '\n');
}

static struct mp_error *put_body(struct writer *writer, const struct mp_sample_node *node)
{
	MP_AUTO(vtables) vtables = {0};
	writer->indent++;
	if (node->vtables)
		MP_TRY(mp_list_by_name(&writer->profile->names, node->vtables, &vtables.list));
	MP_TRY(put_records(writer, node, &vtables));

	size_t first = writer->inlinees.count;
	MP_TRY(mp_list_by_name(&writer->profile->names, &node->inlinees, &writer->inlinees));
	vtables.next = 0;
	for (size_t i = first; i < writer->inlinees.count; i++) {
		struct mp_sample_entry site = writer->inlinees.items[i];
		if (mp_location_key(site.at))
			put_vtables(writer, node, &vtables, mp_location_key(site.at) - 1, false);
		begin_line(writer, site.at);
		put_name_and_count(writer, site.function, site.inlinee->total);
		mp_put_char(writer->out, '\n');
		MP_TRY(put_body(writer, site.inlinee));
	}
	put_vtables(writer, node, &vtables, UINT64_MAX, false);
	writer->inlinees.count = first;

	if (writer->profile->samples.has_probes)
		put_metadata(writer, "!CFGChecksum: ", node->checksum);
	if (node->attributes)
		put_metadata(writer, "!Attributes: ", node->attributes);
	writer->indent--;
	return NULL;
}

static void put_context(struct writer *writer, mp_stack_id context)
{
	const struct mp_stacks *stacks = &writer->profile->stacks;
	struct mp_stack stack = mp_stack_of(stacks, context);
	mp_put_char(writer->out, '[');
	for (size_t i = stack.depth; i-- > 0;)
		mp_put_context_frame(writer->out, &writer->profile->names, mp_frame_of(stacks, stack.frames[i]), i == 0);
	mp_put_char(writer->out, ']');
}

static void put_heading(struct writer *writer, const struct mp_sample_node *node)
{
	if (writer->profile->samples.has_contexts)
		put_context(writer, node->context);
	else
		mp_put_sample_name(writer->out, &writer->profile->names, node->function);
	mp_put_char(writer->out, ':');
	mp_put_decimal(writer->out, node->total);
	mp_put_char(writer->out, ':');
	mp_put_decimal(writer->out, node->head);
	mp_put_char(writer->out, '\n');
}

static struct mp_error *report_losses(const struct mp_samples *samples, struct mp_log *log)
{
	if (samples->is_flow_sensitive)
		MP_TRY(mp_warn(log, MP_RULE_TEXT_DROPS_FLOW_SENSITIVITY, MP_NOWHERE,
					   "text cannot say that the discriminators are flow-sensitive; write extbinary to keep that"));
	if (samples->is_partial)
		MP_TRY(mp_warn(log, MP_RULE_TEXT_DROPS_PARTIAL_FLAG, MP_NOWHERE,
					   "text cannot say that the profile is partial; write extbinary to keep that"));
	if (samples->symbols.list.count)
		MP_TRY(mp_warn(log, MP_RULE_TEXT_DROPS_SYMBOL_LIST, MP_NOWHERE,
					   "text cannot hold the list of the binary's %zu functions; write extbinary to keep it",
					   samples->symbols.list.count));
	return NULL;
}

struct listing {
	const struct mp_profile *profile;
	mp_sample_nodes roots;
	mp_u64_vec piece_ends; // in `roots`
};

static void listing_deinit(struct listing *listing)
{
	MP_VEC_FREE(&listing->roots);
	MP_VEC_FREE(&listing->piece_ends);
}

// Adds those of the node to `entries`, but stops once they fill a piece.
static size_t count_entries(const struct mp_sample_node *node, size_t entries)
{
	entries += (size_t)1 + node->records.count + node->targets.count;
	for (size_t i = 0; i < node->inlinees.count && entries < ENTRIES_PER_PIECE; i++)
		entries = count_entries(node->inlinees.items[i].inlinee, entries);
	return entries;
}

// A thread holds a whole piece in memory, and a few functions may have most of the text.
static struct mp_error *cut_into_pieces(struct listing *listing)
{
	for (size_t end = 0; end < listing->roots.count;) {
		for (size_t entries = 0; entries < ENTRIES_PER_PIECE && end < listing->roots.count; end++) {
			const struct mp_sample_node *root = listing->roots.items[end];
			entries = count_entries(root, entries + mp_stack_of(&listing->profile->stacks, root->context).depth);
		}
		MP_TRY(MP_PUSH(&listing->piece_ends, end));
	}
	return NULL;
}

static void put_piece(const void *context, size_t piece, struct mp_buffer *out)
{
	const struct listing *listing = context;
	const uint64_t *ends = listing->piece_ends.items;
	MP_AUTO(writer) writer = {out, listing->profile};
	for (size_t i = piece ? ends[piece - 1] : 0; i < ends[piece] && !out->failure; i++) {
		put_heading(&writer, listing->roots.items[i]);
		struct mp_error *no_memory = put_body(&writer, listing->roots.items[i]);
		if (no_memory)
			out->failure = ENOMEM;
		mp_error_destroy(no_memory);
	}
}

struct mp_error *mp_sample_text_write(struct mp_buffer *out, const struct mp_profile *profile, unsigned threads,
									  struct mp_log *log)
{
	MP_AUTO(listing) listing = {profile};
	MP_TRY(mp_check_samples_are_whole(profile));
	MP_TRY(mp_check_names_for_text(profile));
	MP_TRY(mp_list_sample_roots(profile, &listing.roots));
	MP_TRY(cut_into_pieces(&listing));
	MP_TRY(report_losses(&profile->samples, log));
	return mp_put_in_order(out, listing.piece_ends.count, MP_MAX(threads, 1), put_piece, &listing);
}
