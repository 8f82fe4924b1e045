// The text is taken in pieces: a document's head, a record's head, or a site. A piece counts only once the start of
// the next is seen, since until then a further line could still change its meaning.
#include "formats/yaml/recogniser.h"

#include "formats/yaml/scalars.h"
#include "model/limits.h"

#include <inttypes.h>

enum piece { NOT_MINE, DOCUMENT, RECORD, ALLOC_SITE, CALL_SITE };

// Longer than any fixed text: a mismatch nearer than this to the window's end may be for want of input.
enum { LOOKAHEAD = 64 };

struct text {
	const char *at, *end;
	uint64_t line;
	bool is_last; // nothing follows `end`
};

struct recogniser {
	struct mp_yaml_builder *builder;
	struct mp_error *error; // of the model; it also stops the piece
	bool record_has_alloc_sites;
	bool saw_end_mark;
};

static inline bool sees(const struct text *text, const char *word)
{
	return mp_str_starts((struct mp_str){text->at, (size_t)(text->end - text->at)}, word);
}

static inline bool take(struct text *text, const char *word)
{
	if (MP_UNLIKELY(!sees(text, word))) // or gcc takes the end of a frame for rare, and calls memcmp there
		return false;
	text->at += strlen(word);
	return true;
}

static inline bool take_line_end(struct text *text)
{
	if (!take(text, "\n") && !take(text, "\r\n"))
		return false;
	text->line++;
	return true;
}

static inline bool take_line(struct text *text, const char *contents)
{
	struct text after = *text;
	if (!take(&after, contents) || !take_line_end(&after))
		return false;
	*text = after;
	return true;
}

static inline bool take_spaces(struct text *text)
{
	const char *start = text->at;
	while (text->at < text->end && *text->at == ' ')
		text->at++;
	return text->at > start;
}

// A comma, and the line break that may follow it.
static inline bool take_separator(struct text *text)
{
	if (!take(text, ","))
		return false;
	bool has_space = take(text, " ");
	return take_line_end(text) ? take_spaces(text) : has_space;
}

static inline bool take_decimal(struct text *text, uint64_t limit, uint64_t *value)
{
	enum { SAFE_DIGITS = 19 };
	const char *start = text->at;
	uint64_t number = 0;
	while (text->at < text->end && mp_is_digit(*text->at))
		number = number * 10 + (uint64_t)(*text->at++ - '0');
	struct mp_str digits = {start, (size_t)(text->at - start)};
	*value = number;
	if (!digits.size || (digits.size > 1 && *start == '0'))
		return false;
	return (digits.size <= SAFE_DIGITS || mp_parse_u64(digits, 10, value) == MP_NUMBER_OK) && *value <= limit;
}

#define EACH_BYTE(byte) (0x0101010101010101 * (uint64_t)(byte))

// Eight characters at once. Sets `count` to how many lower-case hex digits they start with, and returns the value
// that they would have if all eight were.
static inline uint64_t decode_hex_word(const char *bytes, unsigned *count)
{
	uint64_t word = mp_load_u64(bytes);
	uint64_t is_digit = (word + EACH_BYTE(0x80 - '0')) & ~(word + EACH_BYTE(0x7f - '9'));
	uint64_t is_letter = (word + EACH_BYTE(0x80 - 'a')) & ~(word + EACH_BYTE(0x7f - 'f'));
	uint64_t is_other = (~(is_digit | is_letter) | word) & EACH_BYTE(0x80);
	*count = is_other ? (unsigned)__builtin_ctzll(is_other) / 8 : 8;

	uint64_t value = __builtin_bswap64((word & EACH_BYTE(0x0f)) + (is_letter >> 7 & EACH_BYTE(1)) * 9);
	value = (value | value >> 4) & 0x00ff00ff00ff00ff;
	value = (value | value >> 8) & 0x0000ffff0000ffff;
	return (value | value >> 16) & 0xffffffff;
}

static inline bool take_hex(struct text *text, uint64_t *value)
{
	enum { MOST_DIGITS = 16 };
	if (text->end - text->at < MOST_DIGITS)
		return false;
	unsigned first_count, second_count;
	uint64_t all = decode_hex_word(text->at, &first_count) << 32 | decode_hex_word(text->at + 8, &second_count);
	unsigned count = first_count == 8 ? 8 + second_count : first_count;
	if (!count)
		return false;
	*value = all >> 4 * (MOST_DIGITS - count);
	text->at += count;
	return true;
}

static inline bool starts_name(char c)
{
	return mp_is_letter(c) || c == '_';
}

// Leaves `name` empty if the function is given by its GUID.
static inline bool take_guid_or_name(struct text *text, uint64_t *guid, struct mp_str *name)
{
	*name = (struct mp_str){text->at, 0};
	if (take(text, "0x"))
		return take_hex(text, guid);
	while (text->at < text->end &&
		   (starts_name(*text->at) || mp_is_digit(*text->at) || *text->at == '.' || *text->at == '$'))
		text->at++;
	name->size = (size_t)(text->at - name->data);
	return name->size && starts_name(*name->data) && !mp_yaml_spells_null(*name);
}

static inline bool resolve_name(struct recogniser *recogniser, struct mp_str name, uint64_t *guid)
{
	return !name.size || !(recogniser->error = mp_yaml_name_function(recogniser->builder, name, guid));
}

static inline bool take_frame(struct recogniser *recogniser, struct text *text)
{
	struct mp_frame frame = {0};
	struct mp_str name;
	uint64_t line_offset, column;
	if (!take_guid_or_name(text, &frame.function, &name) || !take_separator(text) || !take(text, "LineOffset: ") ||
		!take_decimal(text, UINT32_MAX, &line_offset) || !take_separator(text) || !take(text, "Column: ") ||
		!take_decimal(text, UINT32_MAX, &column) || !take_separator(text))
		return false;
	frame.line_offset = (uint32_t)line_offset;
	frame.column = (uint32_t)column;
	frame.is_inline = take(text, "IsInlineFrame: true }");
	return (frame.is_inline || take(text, "IsInlineFrame: false }")) && take_line_end(text) &&
		   resolve_name(recogniser, name, &frame.function) &&
		   !(recogniser->error = mp_yaml_add_frame(recogniser->builder, &frame));
}

__attribute__((flatten)) static bool take_frames(struct recogniser *recogniser, struct text *shared_text)
{
	const mp_u32_vec *frames = &recogniser->builder->site.frames;
	struct text text = *shared_text; // a copy stays in registers
	bool is_mine = true;
	while (is_mine && take(&text, "          - { Function: "))
		is_mine = frames->count < MP_MAX_STACK_DEPTH && take_frame(recogniser, &text);
	*shared_text = text;
	return is_mine && frames->count;
}

// The counters must rise by field number, as printed, which also rules out a repeat.
static bool take_block(struct mp_yaml_site *site, struct text *text)
{
	for (unsigned metric = 0; take(text, "          "); metric++) {
		const char *colon = memchr(text->at, ':', (size_t)MP_MIN(text->end - text->at, LOOKAHEAD));
		if (!colon)
			return false;
		struct mp_str key = {text->at, (size_t)(colon - text->at)};
		while (metric < MP_METRIC_COUNT &&
			   (*text->at != *mp_metrics[metric].name || !mp_str_is(key, mp_metrics[metric].name)))
			metric++;
		if (metric == MP_METRIC_COUNT)
			return false;
		text->at += key.size + 1;
		site->schema |= MP_SCHEMA_OF(metric);
		if (!take_spaces(text) || !take_decimal(text, mp_metric_limit(metric), &site->block.value[metric]) ||
			!take_line_end(text))
			return false;
	}
	return site->schema;
}

static bool take_callees(struct recogniser *recogniser, struct text *text)
{
	if (!take_spaces(text) || !take(text, "[ "))
		return false;
	for (bool is_last = false; !is_last;) {
		uint64_t guid = 0;
		struct mp_str name;
		if (!take_guid_or_name(text, &guid, &name))
			return false;
		is_last = take(text, " ]");
		if ((!is_last && !take_separator(text)) || !resolve_name(recogniser, name, &guid))
			return false;
		recogniser->error = MP_PUSH(&recogniser->builder->site.callees, guid);
		if (recogniser->error)
			return false;
	}
	return take_line_end(text);
}

static bool sees_document_or_end(struct text text)
{
	return (text.at == text.end && text.is_last) || take_line(&text, "---");
}

// Steps over what lies between two pieces, and says what comes next.
static enum piece take_gap(struct recogniser *recogniser, struct text *text, enum piece piece)
{
	enum piece list = piece;
	if (piece == RECORD && take_line(text, "    AllocSites:"))
		list = ALLOC_SITE;
	else if (piece != CALL_SITE && take_line(text, "    CallSites:"))
		list = CALL_SITE;
	if (list == ALLOC_SITE && sees(text, "      - Callstack:"))
		return ALLOC_SITE;
	if (list == CALL_SITE && sees(text, "      - Frames:"))
		return CALL_SITE;
	if (list != piece)
		return NOT_MINE;
	if (sees(text, "  - GUID: "))
		return RECORD;
	recogniser->saw_end_mark = take_line(text, "...");
	return sees_document_or_end(*text) ? DOCUMENT : NOT_MINE;
}

static enum piece take_document_head(struct recogniser *recogniser, struct text *text)
{
	bool has_start_mark = take_line(text, "---");
	while (take(text, "#")) {
		while (text->at < text->end && *text->at >= ' ' && *text->at <= '~')
			text->at++;
		if (!take_line_end(text))
			return NOT_MINE;
	}
	recogniser->saw_end_mark = false;
	if (take_line(text, "HeapProfileRecords:"))
		return sees(text, "  - GUID: ") ? RECORD : NOT_MINE;
	return has_start_mark && sees_document_or_end(*text) ? DOCUMENT : NOT_MINE;
}

static enum piece take_record_head(struct recogniser *recogniser, struct text *text)
{
	struct mp_heap_record *record = &recogniser->builder->record;
	struct mp_str name;
	record->read_at = text->line;
	if (!take(text, "  - GUID:") || !take_spaces(text) || !take_guid_or_name(text, &record->function, &name) ||
		!take_line_end(text))
		return NOT_MINE;
	enum piece next = take_gap(recogniser, text, RECORD);
	recogniser->record_has_alloc_sites = next == ALLOC_SITE;
	return next && resolve_name(recogniser, name, &record->function) ? next : NOT_MINE;
}

static enum piece take_site(struct recogniser *recogniser, struct text *text, enum piece piece)
{
	struct mp_yaml_builder *builder = recogniser->builder;
	mp_yaml_begin_site(builder, text->line);
	bool is_mine = piece == ALLOC_SITE
					   ? take_line(text, "      - Callstack:") && take_frames(recogniser, text) &&
							 take_line(text, "        MemInfoBlock:") && take_block(&builder->site, text)
					   : take_line(text, "      - Frames:") && take_frames(recogniser, text) &&
							 (!take(text, "        CalleeGuids:") || take_callees(recogniser, text));
	return is_mine ? take_gap(recogniser, text, piece) : NOT_MINE;
}

static enum piece take_piece(struct recogniser *recogniser, struct text *text, enum piece piece)
{
	if (piece == DOCUMENT)
		return take_document_head(recogniser, text);
	return piece == RECORD ? take_record_head(recogniser, text) : take_site(recogniser, text, piece);
}

static struct mp_error *commit_piece(const struct recogniser *recogniser, enum piece piece, enum piece next,
									 uint64_t next_line)
{
	struct mp_yaml_builder *builder = recogniser->builder;
	if (piece == ALLOC_SITE)
		MP_TRY(mp_yaml_end_alloc_site(builder));
	if (piece == CALL_SITE)
		MP_TRY(mp_yaml_end_call_site(builder));
	if (piece != DOCUMENT && (next == RECORD || next == DOCUMENT))
		MP_TRY(mp_yaml_end_record(builder));
	if (next == DOCUMENT) {
		builder->document_line = next_line;
		builder->has_end_mark = recogniser->saw_end_mark;
	}
	return NULL;
}

// The keys that are open at the start of `piece`.
static struct mp_error *describe_position(const struct recogniser *recogniser, enum piece piece,
										  struct mp_yaml_handover *handover)
{
	const struct mp_heap_record *record = &recogniser->builder->record;
	struct mp_buffer *prefix = &handover->prefix;
	handover->line_of_prefix = record->read_at;
	if (piece != DOCUMENT)
		mp_put_text(prefix, "HeapProfileRecords:\n");
	if (piece == ALLOC_SITE || piece == CALL_SITE) {
		mp_printf(prefix, "  - GUID: 0x%" PRIx64 "\n", record->function);
		if (recogniser->record_has_alloc_sites)
			mp_put_text(prefix, "    AllocSites:\n");
	}
	if (piece == CALL_SITE)
		mp_put_text(prefix, "    CallSites:\n");
	return mp_buffer_error(prefix);
}

struct mp_error *mp_yaml_read_printed(struct mp_yaml_builder *builder, struct mp_input *input,
									  struct mp_yaml_handover *handover)
{
	struct recogniser recogniser = {builder};
	enum piece piece = DOCUMENT;
	while (input->window.size || !input->at_end) {
		const struct mp_str window = input->window;
		struct text text = {window.data, window.data + window.size, handover->lines_before + 1, input->at_end};
		enum piece next = take_piece(&recogniser, &text, piece);
		MP_TRY(recogniser.error);
		if (next != NOT_MINE) {
			MP_TRY(commit_piece(&recogniser, piece, next, text.line));
			mp_input_consume(input, (size_t)(text.at - window.data));
			handover->lines_before = text.line - 1;
			piece = next;
		} else if (!input->at_end && text.end - text.at < LOOKAHEAD && window.size < MP_LONGEST_YAML_PIECE / 2) {
			MP_TRY(mp_input_fill(input, 2 * window.size + LOOKAHEAD)); // doubling keeps a long piece linear
		} else {
			break;
		}
	}
	return describe_position(&recogniser, piece, handover);
}
