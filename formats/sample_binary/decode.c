#include "formats/sample_binary/decode.h"

#include "formats/sample_binary/layout.h"
#include "model/limits.h"
#include "model/sample/counts.h"

#include <inttypes.h>

// Most numbers in a profile take one byte or two.
static inline uint64_t take_number(struct mp_cursor *cursor)
{
	const uint8_t *bytes = cursor->at;
	if (mp_cursor_left(cursor) < 2 || (bytes[0] & bytes[1] & 0x80))
		return mp_take_uleb128(cursor);
	if (bytes[0] < 0x80)
		return *cursor->at++;
	cursor->at += 2;
	return (bytes[0] & 0x7fU) | (uint64_t)bytes[1] << 7;
}

// `numbers` is the least that one item consists of.
static inline size_t take_count(struct mp_cursor *cursor, size_t numbers, const char *plural)
{
	uint64_t count = take_number(cursor);
	return count ? mp_check_count(cursor, count, numbers, plural) : 0;
}

static inline struct mp_error *take_below(struct mp_cursor *cursor, uint64_t bound, const char *what, uint32_t *value)
{
	size_t offset = mp_cursor_offset(cursor);
	uint64_t number = take_number(cursor);
	*value = (uint32_t)number;
	if (!MP_UNLIKELY(number >= bound || !mp_cursor_ok(cursor)))
		return NULL;
	MP_TRY(mp_cursor_error(cursor));
	return mp_fail(MP_BYTE(cursor->path, offset), "the %s is %" PRIu64 ", but must be below %" PRIu64 "; %s", what,
				   number, bound, MP_SAMPLE_REMEDY);
}

static inline struct mp_error *take_location(struct mp_cursor *cursor, struct mp_sample_location *at)
{
	MP_TRY(take_below(cursor, MP_MAX_SAMPLE_OFFSET + 1, "line offset", &at->offset));
	return take_below(cursor, UINT64_C(1) << 32, "discriminator", &at->discriminator);
}

static struct mp_error *take_name(const struct mp_sample_decoder *decoder, struct mp_cursor *cursor, uint64_t *guid)
{
	uint32_t index;
	MP_TRY(take_below(cursor, decoder->names.count, "index of a name", &index));
	*guid = decoder->names.items[index].guid;
	return NULL;
}

// The key of a top-level node.
static struct mp_error *take_context(const struct mp_sample_decoder *decoder, struct mp_cursor *cursor,
									 mp_stack_id *context)
{
	uint32_t index;
	if (decoder->profile->samples.has_contexts) {
		MP_TRY(take_below(cursor, decoder->contexts.count, "index of a context", &index));
		*context = decoder->contexts.items[index];
		return NULL;
	}
	MP_TRY(take_below(cursor, decoder->names.count, "index of a name", &index));
	struct mp_decoded_name *name = &decoder->names.items[index];
	if (name->context == MP_NO_ID)
		MP_TRY(mp_sample_base_context(&decoder->profile->stacks, name->guid, &name->context));
	*context = name->context;
	return NULL;
}

static inline struct mp_error *add_number(struct mp_cursor *cursor, uint64_t *sum)
{
	return mp_add_samples(sum, take_number(cursor));
}

struct mp_error *mp_decode_summary(struct mp_sample_decoder *decoder, struct mp_cursor *cursor)
{
	struct mp_sample_summary *summary = &decoder->summary;
	decoder->has_summary = true;
	summary->sum = take_number(cursor);
	summary->greatest_count = take_number(cursor);
	summary->greatest_head = take_number(cursor);
	summary->counts = take_number(cursor);
	summary->functions = take_number(cursor);
	size_t cutoffs = take_count(cursor, 3, "cutoffs");
	for (size_t i = 0; i < cutoffs; i++) {
		struct mp_sample_percentile percentile;
		MP_TRY(take_below(cursor, MP_CUTOFF_SCALE + 1, "cutoff", &percentile.cutoff));
		percentile.least_count = take_number(cursor);
		percentile.counts = take_number(cursor);
		if (cutoffs == MP_CUTOFF_COUNT)
			summary->percentiles[i] = percentile;
	}
	return mp_cursor_error(cursor);
}

struct mp_error *mp_decode_names(struct mp_sample_decoder *decoder, struct mp_cursor *cursor, uint64_t flags)
{
	size_t count = take_count(cursor, flags & MP_NAMES_HAVE_FIXED_SIZE ? 8 : 1, "names");
	decoder->names.count = 0;
	for (size_t i = 0; i < count && mp_cursor_ok(cursor); i++) {
		uint64_t guid;
		if (flags & MP_NAMES_HAVE_FIXED_SIZE)
			guid = mp_take_u64(cursor);
		else if (flags & MP_NAMES_ARE_GUIDS)
			guid = take_number(cursor);
		else
			MP_TRY(mp_sample_guid(&decoder->profile->names, mp_take_c_string(cursor), &guid));
		MP_TRY(MP_PUSH(&decoder->names, (struct mp_decoded_name){guid, MP_NO_ID}));
	}
	return mp_cursor_error(cursor);
}

static struct mp_error *decode_context(struct mp_sample_decoder *decoder, struct mp_cursor *cursor, mp_u32_vec *frames)
{
	struct mp_stacks *stacks = &decoder->profile->stacks;
	struct mp_place place = mp_cursor_place(cursor);
	size_t depth = take_count(cursor, 3, "frames");
	MP_TRY(mp_cursor_error(cursor));
	if (!depth)
		return mp_fail(place, "a context has no frames; " MP_SAMPLE_REMEDY);
	MP_TRY(mp_error_locate(mp_check_stack_limits(depth, depth), place));
	MP_TRY(MP_RESIZE(frames, depth));
	for (size_t i = depth; i-- > 0;) {
		struct mp_frame frame = {0};
		struct mp_sample_location at;
		MP_TRY(take_name(decoder, cursor, &frame.function));
		MP_TRY(take_location(cursor, &at));
		if (i) {
			frame.line_offset = at.offset;
			frame.column = at.discriminator;
		}
		MP_TRY(mp_add_frame(stacks, &frame, &frames->items[i]));
	}
	mp_stack_id context;
	MP_TRY(mp_add_stack(stacks, frames->items, depth, &context));
	return MP_PUSH(&decoder->contexts, context);
}

struct mp_error *mp_decode_contexts(struct mp_sample_decoder *decoder, struct mp_cursor *cursor)
{
	MP_AUTO_FREE mp_u32_vec frames = {0};
	decoder->contexts.count = 0;
	for (size_t left = take_count(cursor, 4, "contexts"); left; left--)
		MP_TRY(decode_context(decoder, cursor, &frames));
	return mp_cursor_error(cursor);
}

struct mp_error *mp_decode_offsets(struct mp_sample_decoder *decoder, struct mp_cursor *cursor)
{
	decoder->declared_offsets.count = 0;
	for (size_t left = take_count(cursor, 2, "offsets of functions"); left; left--) {
		struct mp_node_offset entry;
		MP_TRY(take_context(decoder, cursor, &entry.context));
		entry.offset = take_number(cursor);
		MP_TRY(MP_PUSH(&decoder->declared_offsets, entry));
	}
	return mp_cursor_error(cursor);
}

static struct mp_error *decode_callees(struct mp_sample_decoder *decoder, struct mp_cursor *cursor,
									   struct mp_sample_location at, struct mp_sample_table *table)
{
	for (size_t left = take_count(cursor, 2, "call targets"); left; left--) {
		uint64_t callee;
		struct mp_sample_entry *entry;
		MP_TRY(take_name(decoder, cursor, &callee));
		MP_TRY(mp_sample_touch(table, at, callee, &entry));
		MP_TRY(add_number(cursor, &entry->count));
	}
	return NULL;
}

static struct mp_error *decode_records(struct mp_sample_decoder *decoder, struct mp_cursor *cursor,
									   struct mp_sample_node *node)
{
	size_t count = take_count(cursor, 4, "records");
	MP_TRY(mp_sample_table_reserve(NULL, &node->records, count));
	struct mp_sample_summary *totals = node->depth ? &decoder->inlined : &decoder->top_level;
	totals->counts += count;
	for (size_t i = 0; i < count; i++) {
		struct mp_sample_location at;
		struct mp_sample_entry *record;
		MP_TRY(take_location(cursor, &at));
		MP_TRY(mp_sample_touch(&node->records, at, 0, &record));
		uint64_t samples = take_number(cursor);
		MP_TRY(mp_add_samples(&record->count, samples));
		totals->sum = mp_saturating_add(totals->sum, samples);
		totals->greatest_count = MP_MAX(totals->greatest_count, samples);
		MP_TRY(decode_callees(decoder, cursor, at, &node->targets));
	}
	return NULL;
}

// What follows the key.
static struct mp_error *decode_body(struct mp_sample_decoder *decoder, struct mp_cursor *cursor,
									struct mp_sample_node *node)
{
	struct mp_sample_location at;
	MP_TRY(add_number(cursor, &node->total));
	MP_TRY(decode_records(decoder, cursor, node));
	for (size_t left = take_count(cursor, 6, "inlinees"); left; left--) {
		uint64_t function;
		struct mp_sample_node *inlinee;
		MP_TRY(take_location(cursor, &at));
		MP_TRY(take_name(decoder, cursor, &function));
		MP_TRY(mp_sample_inlinee(&decoder->profile->samples, node, at, function, &inlinee));
		MP_TRY(decode_body(decoder, cursor, inlinee));
	}
	for (size_t left = decoder->has_vtables ? take_count(cursor, 3, "virtual calls") : 0; left; left--) {
		MP_TRY(take_location(cursor, &at));
		MP_TRY(mp_sample_give_vtables(node));
		MP_TRY(decode_callees(decoder, cursor, at, node->vtables));
	}
	return NULL;
}

struct mp_error *mp_decode_nodes(struct mp_sample_decoder *decoder, struct mp_cursor *cursor)
{
	size_t start = mp_cursor_offset(cursor);
	decoder->real_offsets.count = 0;
	while (mp_cursor_left(cursor)) {
		struct mp_place place = mp_cursor_place(cursor);
		struct mp_node_offset entry = {.offset = place.at - start};
		struct mp_sample_node *node;
		uint64_t head = take_number(cursor);
		decoder->top_level.functions++;
		decoder->top_level.greatest_head = MP_MAX(decoder->top_level.greatest_head, head);
		MP_TRY(take_context(decoder, cursor, &entry.context));
		MP_TRY(MP_PUSH(&decoder->real_offsets, entry));
		MP_TRY(mp_sample_context(decoder->profile, entry.context, &node));
		MP_TRY(mp_error_locate(mp_add_samples(&node->head, head), place));
		MP_TRY(mp_error_locate(decode_body(decoder, cursor, node), place));
	}
	return mp_cursor_error(cursor);
}

struct mp_error *mp_decode_symbols(struct mp_sample_decoder *decoder, struct mp_cursor *cursor)
{
	while (mp_cursor_left(cursor)) {
		mp_string_id id;
		MP_TRY(mp_strings_add(&decoder->profile->samples.symbols, mp_take_c_string(cursor), &id));
	}
	return mp_cursor_error(cursor);
}

// What follows the key. `node` is NULL where the file has metadata and no counts.
static struct mp_error *decode_metadata_of(struct mp_sample_decoder *decoder, struct mp_cursor *cursor, uint64_t flags,
										   struct mp_sample_node *node, size_t depth)
{
	if (depth > MP_MAX_INLINE_DEPTH)
		return mp_fail(mp_cursor_place(cursor), "metadata nest deeper than any inlinee; " MP_SAMPLE_REMEDY);
	uint64_t checksum = flags & MP_METADATA_HAS_CHECKSUMS ? take_number(cursor) : 0;
	uint32_t attributes = 0;
	if (flags & MP_METADATA_HAS_ATTRIBUTES)
		MP_TRY(take_below(cursor, UINT16_MAX + 1, "set of attributes", &attributes));
	if (node) {
		MP_TRY(mp_agree_on_checksum(&node->checksum, checksum, node->function, &decoder->profile->names));
		mp_sample_add_attributes(&decoder->profile->samples, node, (uint16_t)attributes);
	}
	if (decoder->profile->samples.has_contexts)
		return NULL;
	for (size_t left = take_count(cursor, 4, "inlinees"); left; left--) {
		struct mp_sample_location at;
		uint64_t function;
		MP_TRY(take_location(cursor, &at));
		MP_TRY(take_name(decoder, cursor, &function));
		const struct mp_sample_entry *site = node ? mp_sample_find(&node->inlinees, at, function) : NULL;
		MP_TRY(decode_metadata_of(decoder, cursor, flags, site ? site->inlinee : NULL, depth + 1));
	}
	return NULL;
}

struct mp_error *mp_decode_metadata(struct mp_sample_decoder *decoder, struct mp_cursor *cursor, uint64_t flags)
{
	while (mp_cursor_left(cursor)) {
		struct mp_place place = mp_cursor_place(cursor);
		mp_stack_id context;
		MP_TRY(take_context(decoder, cursor, &context));
		struct mp_sample_node *node = mp_sample_find_context(&decoder->profile->samples, context);
		MP_TRY(mp_error_locate(decode_metadata_of(decoder, cursor, flags, node, 0), place));
	}
	return mp_cursor_error(cursor);
}

void mp_sample_decoder_deinit(struct mp_sample_decoder *decoder)
{
	MP_VEC_FREE(&decoder->names);
	MP_VEC_FREE(&decoder->contexts);
	MP_VEC_FREE(&decoder->declared_offsets);
	MP_VEC_FREE(&decoder->real_offsets);
}
