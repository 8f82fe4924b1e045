#include "binary/code/code.h"

#include "base/parallel.h"

// A mark is final once it has DECODED, and says all by itself, so it is read without the lock. Its size is 0 unless an
// instruction starts there. Before that it is 0, or JUMP_TARGET.
enum { SIZE_MASK = 0x0f, FLOW_SHIFT = 4, FLOW_MASK = 0x07, DECODED = 0x80, JUMP_TARGET = 1 };

size_t mp_first_symbol_from(const mp_symbol_vec *symbols, uint64_t address)
{
	return MP_COUNT_LEADING(symbol, symbols, symbol->address < address);
}

size_t mp_symbol_around(const mp_symbol_vec *symbols, uint64_t instruction)
{
	return mp_first_symbol_from(symbols, instruction + 1) - 1;
}

static int compare_symbols(const void *a, const void *b, void *context)
{
	const struct mp_symbol *symbols = context;
	uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
	int order = MP_ORDER(symbols[first].address, symbols[second].address);
	return order ? order : MP_ORDER(first, second);
}

struct mp_error *mp_select_code_symbols(const struct mp_image *image, const mp_symbol_vec *all, mp_symbol_vec *symbols)
{
	MP_AUTO_FREE mp_u32_vec in_code = {0};
	for (uint32_t i = 0; i < all->count; i++)
		if (image->sections.items[all->items[i].section].is_code)
			MP_TRY(MP_PUSH(&in_code, i));
	MP_SORT_WITH(&in_code, compare_symbols, all->items);
	MP_EACH(id, &in_code)
		MP_TRY(MP_PUSH(symbols, all->items[*id]));
	return NULL;
}

struct mp_error *mp_load_code_symbols(const struct mp_image *image, mp_symbol_vec *symbols)
{
	MP_AUTO_FREE mp_symbol_vec all = {0};
	MP_TRY(mp_image_symbols(image, MP_SYMTAB, &all));
	return mp_select_code_symbols(image, &all, symbols);
}

// What precedes a section's first symbol is not decoded, so neither are .plt.got and .plt.sec, which have none.
static struct mp_error *add_section(struct mp_code *code, const struct mp_section *section)
{
	if (section->bytes.size > UINT64_MAX - section->address)
		return NULL;
	size_t first = mp_first_symbol_from(code->symbols, section->address);
	uint64_t skipped = section->bytes.size;
	if (first < code->symbols->count && strcmp(section->name, ".plt") != 0)
		skipped = MP_MIN(skipped, code->symbols->items[first].address - section->address);
	if (skipped)
		MP_TRY(MP_PUSH(&code->undecoded, (struct mp_span){section->address, section->address + skipped}));
	if (skipped == section->bytes.size)
		return NULL;
	struct mp_code_section added = {.start = section->address + skipped,
									.size = section->bytes.size - skipped,
									.bytes = (const uint8_t *)section->bytes.data + skipped};
	MP_TRY(MP_RESERVE(&code->sections, code->sections.count + 1));
	MP_TRY(MP_ALLOCATE(&added.marks, added.size));
	return MP_PUSH(&code->sections, added);
}

static int compare_sections(const void *a, const void *b)
{
	const struct mp_code_section *first = a, *second = b;
	return MP_ORDER(first->start, second->start);
}

struct mp_error *mp_code_init(struct mp_code *code, const struct mp_image *image, const mp_symbol_vec *symbols)
{
	code->symbols = symbols;
	code->image = image;
	MP_TRY(MP_ALLOCATE(&code->decoder_lock, 1));
	pthread_mutex_init(code->decoder_lock, NULL);
	MP_TRY(mp_error_locate(mp_decoder_create(image->machine, &code->decoder), MP_FILE(image->path)));
	MP_EACH(section, &image->sections)
		if (section->is_code)
			MP_TRY(add_section(code, section));
	MP_SORT(&code->sections, compare_sections);
	return NULL;
}

void mp_code_deinit(struct mp_code *code)
{
	MP_EACH(section, &code->sections)
		free((void *)section->marks);
	MP_VEC_FREE(&code->sections);
	MP_VEC_FREE(&code->undecoded);
	mp_decoder_destroy(code->decoder);
	free(code->decoder_lock);
	*code = (struct mp_code){0};
}

static inline uint8_t mark_at(const struct mp_code_section *section, uint64_t offset)
{
	return atomic_load_explicit(&section->marks[offset], memory_order_relaxed);
}

static inline void set_mark(const struct mp_code_section *section, uint64_t offset, unsigned mark)
{
	atomic_store_explicit(&section->marks[offset], (uint8_t)mark, memory_order_relaxed);
}

static bool has_jump_target(const struct mp_code_section *section, uint64_t start, uint64_t end)
{
	while (start < end && mark_at(section, start) != JUMP_TARGET)
		start++;
	return start < end;
}

// Sweeps from the symbol at or below `offset` to the next one. Assembly code may jump over data, so no instruction
// reaches across the target of a jump.
static void decode_around(const struct mp_code *code, const struct mp_code_section *section, uint64_t offset)
{
	size_t next = mp_first_symbol_from(code->symbols, section->start + offset + 1);
	uint64_t at = code->symbols->items[next - 1].address - section->start;
	uint64_t end = section->size;
	if (next < code->symbols->count)
		end = MP_MIN(end, code->symbols->items[next].address - section->start);

	for (uint64_t last_target = 0; at < end;) {
		struct mp_instruction instruction = mp_decode(code->decoder, section->bytes + at, section->size - at);
		if (at < last_target && has_jump_target(section, at + 1, MP_MIN(at + instruction.size, end)))
			instruction = (struct mp_instruction){0};
		uint64_t distance = mp_forward_distance(section->bytes + at, instruction);
		uint64_t after = at + (instruction.size ? instruction.size : mp_decoder_alignment(code->decoder));
		if (distance && after + distance < end) {
			set_mark(section, after + distance, JUMP_TARGET);
			last_target = MP_MAX(last_target, after + distance);
		}
		set_mark(section, at, DECODED | instruction.flow << FLOW_SHIFT | instruction.size);
		while (++at < MP_MIN(after, end))
			set_mark(section, at, DECODED);
	}
}

__attribute__((noinline)) static uint8_t decoded_mark(const struct mp_code *code, const struct mp_code_section *section,
													  uint64_t offset)
{
	mp_lock_briefly(code->decoder_lock);
	if (!(mark_at(section, offset) & DECODED))
		decode_around(code, section, offset);
	pthread_mutex_unlock(code->decoder_lock);
	return mark_at(section, offset);
}

static inline struct mp_instruction instruction_at(const struct mp_code *code, const struct mp_code_section *section,
												   uint64_t offset)
{
	uint8_t mark = mark_at(section, offset);
	if (MP_UNLIKELY(!(mark & DECODED)))
		mark = decoded_mark(code, section, offset);
	return (struct mp_instruction){mark & SIZE_MASK, (mark >> FLOW_SHIFT) & FLOW_MASK};
}

static const struct mp_code_section *section_of(const struct mp_code *code, uint64_t address)
{
	MP_EACH(section, &code->sections)
		if (address - section->start < section->size)
			return section;
	return NULL;
}

struct mp_instruction mp_code_at(const struct mp_code *code, uint64_t address)
{
	const struct mp_code_section *section = section_of(code, address);
	return section ? instruction_at(code, section, address - section->start) : (struct mp_instruction){0};
}

bool mp_code_is_undecoded(const struct mp_code *code, uint64_t address)
{
	MP_EACH(span, &code->undecoded)
		if (span->start <= address && address < span->end)
			return true;
	return false;
}

uint64_t mp_code_from(const struct mp_code *code, uint64_t address)
{
	MP_EACH(section, &code->sections)
		for (uint64_t offset = MP_MAX(address, section->start) - section->start; offset < section->size; offset++)
			if (instruction_at(code, section, offset).size)
				return section->start + offset;
	return UINT64_MAX;
}

uint64_t mp_code_before(const struct mp_code *code, uint64_t address)
{
	for (size_t i = code->sections.count; i-- > 0;) {
		const struct mp_code_section *section = &code->sections.items[i];
		if (address <= section->start)
			continue;
		for (uint64_t offset = MP_MIN(address - section->start, section->size); offset-- > 0;)
			if (instruction_at(code, section, offset).size)
				return section->start + offset;
	}
	return 0;
}

uint64_t mp_code_call_site(const struct mp_code *code, uint64_t address)
{
	uint64_t before = mp_code_before(code, address);
	return mp_code_at(code, before).flow == MP_FLOW_CALL ? before : 0;
}

uint64_t mp_code_target(const struct mp_code *code, uint64_t address)
{
	const struct mp_code_section *section = section_of(code, address);
	uint64_t offset = address - section->start;
	return mp_direct_target(code->image->machine, section->bytes + offset, instruction_at(code, section, offset),
							address);
}

uint64_t mp_code_block_end(const struct mp_code *code, uint64_t first, uint64_t end)
{
	uint64_t last = first;
	for (struct mp_instruction at = mp_code_at(code, last); at.flow == MP_FLOW_STRAIGHT;) {
		uint64_t next = last + at.size;
		at = mp_code_at(code, next);
		if (next >= end || !at.size)
			break;
		last = next;
	}
	return last;
}

bool mp_code_is_straight(const struct mp_code *code, uint64_t first, uint64_t last)
{
	MP_EACH(section, &code->sections) {
		if (last <= section->start)
			break;
		uint64_t end = MP_MIN(last - section->start, section->size);
		for (uint64_t offset = MP_MAX(first, section->start) - section->start; offset < end; offset++)
			if (instruction_at(code, section, offset).flow >= MP_FLOW_INDIRECT_JUMP)
				return false;
	}
	return first <= last;
}

struct mp_code_reader mp_read_symbol(const struct mp_code *code, size_t symbol)
{
	uint64_t start = code->symbols->items[symbol].address;
	const struct mp_code_section *section = section_of(code, start);
	uint64_t end = section ? section->start + section->size : start;
	if (symbol + 1 < code->symbols->count)
		end = MP_MIN(end, code->symbols->items[symbol + 1].address);
	return (struct mp_code_reader){code, section, start, end};
}

bool mp_read_instruction(struct mp_code_reader *reader)
{
	for (; reader->next < reader->end; reader->next++) {
		reader->instruction = instruction_at(reader->code, reader->section, reader->next - reader->section->start);
		if (!reader->instruction.size)
			continue;
		reader->address = reader->next;
		reader->bytes = reader->section->bytes + (reader->address - reader->section->start);
		reader->next += reader->instruction.size;
		reader->target =
			mp_direct_target(reader->code->image->machine, reader->bytes, reader->instruction, reader->address);
		return true;
	}
	return false;
}

// An epilogue may end in a jump to another function, and compilers move other work into it.
static bool has_left_frame(const struct mp_code *code, uint64_t address)
{
	enum { MOST_AFTER_FRAME = 16 };
	const struct mp_code_section *section = section_of(code, address);
	enum mp_flow flow = mp_code_at(code, address).flow;
	if (flow == MP_FLOW_RETURN || flow == MP_FLOW_CALL)
		return flow == MP_FLOW_RETURN;
	for (unsigned i = 0; i < MOST_AFTER_FRAME && (address = mp_code_before(code, address)) >= section->start; i++) {
		struct mp_instruction before = mp_code_at(code, address);
		if (!before.size || before.flow != MP_FLOW_STRAIGHT)
			break;
		if (mp_restores_frame_pointer(code->image->machine, section->bytes + (address - section->start), before))
			return true;
	}
	return false;
}

uint64_t mp_code_entry_of_frame(const struct mp_code *code, uint64_t address)
{
	// Quick ways out of a function may come before its prologue.
	enum { MOST_BEFORE_PROLOGUE = 64 };
	if (!mp_code_at(code, address).size || has_left_frame(code, address))
		return 0;
	struct mp_code_reader reader = mp_read_symbol(code, mp_symbol_around(code->symbols, address));
	uint64_t entry = reader.next;
	for (unsigned i = 0; i < MOST_BEFORE_PROLOGUE && mp_read_instruction(&reader) && reader.address < address; i++)
		if (mp_sets_frame_pointer(code->image->machine, reader.bytes, reader.instruction))
			return entry;
	return 0;
}

bool mp_code_walk_on(const struct mp_code *code, struct mp_code_walk *walk)
{
	if (walk->address <= walk->last)
		walk->address = mp_code_from(code, walk->address);
	return walk->address <= walk->last && walk->address != UINT64_MAX;
}

struct mp_code_amount mp_code_walk_to(const struct mp_code *code, struct mp_code_walk *walk, uint64_t end)
{
	const struct mp_code_section *section = section_of(code, walk->address);
	struct mp_code_amount amount = {0};
	end = MP_MIN(end, section->start + section->size);
	do {
		uint8_t size = instruction_at(code, section, walk->address - section->start).size;
		bool is_prefix = size == 1 && section->bytes[walk->address - section->start] == MP_LOCK_PREFIX;
		amount.instructions += size && !is_prefix;
		amount.lock_prefixes += is_prefix;
		amount.bytes += size;
		walk->address++;
	} while (walk->address < end && walk->address <= walk->last);
	return amount;
}
