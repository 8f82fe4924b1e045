#include "profgen/source_rows.h"

#include "base/parallel.h"
#include "binary/dwarf/batch.h"
#include "model/limits.h"
#include "model/sample/discriminator.h"
#include "profgen/program.h"

enum { NUMBERS_AT_A_TIME = 1024 };

// Stands in a region that waits for the batch, or that nothing describes.
static const struct mp_source_row unknown_row = {UINT64_MAX};

typedef MP_VEC(const struct mp_source_scope *) scope_vec;

// One thread's work on one region after another.
struct describer {
	struct mp_program *program;
	pthread_mutex_t *lock; // for the program's names and its limit of scopes
	struct mp_arena arena;
	struct mp_keys named; // the functions that need not be added to the names again
	uint32_t next_number;

	MP_VEC(struct mp_source_row) rows;
	scope_vec scopes;
	struct mp_index scope_index;
	scope_vec path; // by depth: the scope that was last found there
	char apart[64]; // from the cache lines of the next thread
};

static void describer_deinit(struct describer *describer)
{
	if (describer->program)
		mp_arena_adopt(&describer->program->sources.arena, &describer->arena);
	mp_keys_deinit(&describer->named);
	MP_VEC_FREE(&describer->rows);
	MP_VEC_FREE(&describer->scopes);
	mp_index_deinit(&describer->scope_index);
	MP_VEC_FREE(&describer->path);
}

static struct mp_error *add_name(struct describer *describer, uint64_t guid, struct mp_str name)
{
	if (mp_keys_find(&describer->named, guid) != MP_NO_ID)
		return NULL;
	mp_lock_briefly(describer->lock);
	struct mp_error *error = mp_program_add_name(describer->program, guid, mp_shorten_function_name(name));
	pthread_mutex_unlock(describer->lock);
	return error ? error : mp_keys_add(&describer->named, guid, NULL);
}

static uint32_t take_number(struct describer *describer)
{
	if (describer->next_number % NUMBERS_AT_A_TIME == 0) {
		mp_lock_briefly(describer->lock);
		describer->next_number = describer->program->sources.scope_limit;
		describer->program->sources.scope_limit += NUMBERS_AT_A_TIME;
		pthread_mutex_unlock(describer->lock);
	}
	return describer->next_number++;
}

static bool is_same_scope(const struct mp_source_scope *a, const struct mp_source_scope *b)
{
	return a->function == b->function && a->caller == b->caller && mp_same_location(a->at, b->at);
}

static struct mp_error *find_scope(struct describer *describer, struct mp_source_scope wanted, struct mp_str name,
								   const struct mp_source_scope **scope)
{
	uint64_t hash = mp_hash_pair(wanted.function + mp_location_key(wanted.at), (uintptr_t)wanted.caller);
	for (struct mp_probe probe = mp_probe(hash); mp_index_next(&describer->scope_index, &probe);) {
		*scope = describer->scopes.items[probe.id];
		if (is_same_scope(*scope, &wanted))
			return NULL;
	}
	struct mp_source_scope *added;
	MP_TRY(add_name(describer, wanted.function, name));
	MP_TRY(MP_ARENA_TAKE(&describer->arena, &added, 1));
	*added = wanted;
	added->number = take_number(describer);
	*scope = added;
	MP_TRY(MP_PUSH(&describer->scopes, added));
	return mp_index_add(&describer->scope_index, hash, describer->scopes.count - 1);
}

static struct mp_sample_location location_of(const struct mp_program *program, const struct mp_source_frame *frame)
{
	struct mp_sample_location at = {frame->line - frame->function.line, frame->discriminator};
	if (frame->gcc_release && !(program->habits & MP_LLVM_MISREADS_GCC)) {
		at.offset = frame->line - mp_first_line_of(&frame->function);
		at.discriminator =
			mp_restate_gcc_discriminator(at.discriminator, frame->gcc_release, program->is_flow_sensitive);
	}
	at.offset &= MP_MAX_SAMPLE_OFFSET;
	return at;
}

// `outermost`, if not 0, replaces the GUID of the outermost frame, and has a name already.
static struct mp_error *describe(struct describer *describer, const struct mp_location *location, uint64_t outermost,
								 struct mp_source_row *row)
{
	// What was inlined into a nameless function has no place in a profile.
	size_t first = location->depth;
	while (first && location->frames[first - 1].function.name.size)
		first--;
	if (describer->path.count < location->depth)
		MP_TRY(MP_RESIZE(&describer->path, location->depth));
	*row = (struct mp_source_row){location->end};
	for (uint32_t depth = 0; depth < location->depth - first; depth++) {
		const struct mp_source_frame *frame = &location->frames[location->depth - 1 - depth];
		struct mp_source_scope wanted = {!depth && outermost ? outermost : frame->function.guid, row->scope, row->at,
										 depth};
		const struct mp_source_scope **scope = &describer->path.items[depth];
		if (!*scope || !is_same_scope(*scope, &wanted))
			MP_TRY(find_scope(describer, wanted, frame->function.name, scope));
		row->scope = *scope;
		row->at = location_of(describer->program, frame);
	}
	return NULL;
}

// The last row is followed by one that ends at 0, which tells mp_source_at to look elsewhere.
static struct mp_error *finish_region(struct describer *describer, struct mp_region *region)
{
	struct mp_source_row *rows;
	size_t count = describer->rows.count;
	MP_TRY(MP_ARENA_TAKE(&describer->arena, &rows, count + 1));
	memcpy(rows, describer->rows.items, count * sizeof(*rows));
	rows[count] = (struct mp_source_row){0};
	region->rows = rows;
	region->row_count = count;
	describer->rows.count = describer->scopes.count = 0;
	mp_index_clear(&describer->scope_index);
	return NULL;
}

static struct mp_error *add_row(void *context, uint32_t number, uint64_t start, const struct mp_location *location,
								unsigned worker)
{
	struct describer *describer = (struct describer *)context + worker;
	struct mp_program *program = describer->program;
	const struct mp_span *span = &program->sources.wanted.items[number];
	struct mp_region *region = &program->regions.list.items[span->owner];
	const struct mp_program_function *function =
		region->range && start < region->range->end ? &program->functions.list.items[region->range->function] : NULL;

	struct mp_source_row row;
	MP_TRY(describe(describer, location, function && function->had_short_name ? function->callee_guid : 0, &row));
	row.end = MP_MIN(row.end, span->end);
	const struct mp_source_row *last = describer->rows.count ? &describer->rows.items[describer->rows.count - 1] : NULL;
	if (last && last->scope == row.scope && mp_same_location(last->at, row.at))
		describer->rows.count--;
	MP_TRY(MP_PUSH(&describer->rows, row));
	return row.end == span->end ? finish_region(describer, region) : NULL;
}

struct mp_error *mp_want_sources(struct mp_program *program, uint64_t first, uint64_t last)
{
	const uint64_t *lasts = program->regions.lasts.list.items;
	for (size_t id = mp_region_at(&program->regions, first);; id++) {
		struct mp_region *region = &program->regions.list.items[id];
		struct mp_span span = {id ? lasts[id - 1] + 1 : 0, mp_saturating_add(lasts[id], 1), (uint32_t)id};
		if (!region->rows && region->range && program->functions.list.items[region->range->function].had_short_name)
			MP_TRY(mp_program_name_function(program, region->range->function));
		if (!region->rows && program->symbolizer && span.start < span.end)
			MP_TRY(MP_PUSH(&program->sources.wanted, span));
		if (!region->rows)
			region->rows = &unknown_row;
		if (lasts[id] >= last)
			return NULL;
	}
}

struct mp_error *mp_describe_wanted(struct mp_program *program, unsigned threads)
{
	mp_span_vec *wanted = &program->sources.wanted;
	if (!wanted->count)
		return NULL;
	// Which damage is reported must not depend on which thread saw which sample.
	MP_TRY(mp_sort_spans(wanted, MP_LOWEST_OWNER_WINS));
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	MP_AUTO_FREE struct describer *describers = NULL;
	threads = mp_thread_count(threads, wanted->count);
	MP_TRY(MP_ALLOCATE(&describers, threads));
	for (unsigned i = 0; i < threads; i++)
		describers[i] = (struct describer){program, &lock};
	struct mp_error *error = mp_symbolize_spans(program->symbolizer, wanted, threads, add_row, describers);
	for (unsigned i = 0; i < threads; i++)
		describer_deinit(&describers[i]);
	if (!error)
		wanted->count = 0;
	return error;
}

struct mp_error *mp_describe_location(struct mp_program *program, const struct mp_location *location,
									  struct mp_source_row *row)
{
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	MP_AUTO(describer) describer = {program, &lock};
	return describe(&describer, location, 0, row);
}

void mp_source_rows_deinit(struct mp_source_rows *sources)
{
	mp_arena_deinit(&sources->arena);
	MP_VEC_FREE(&sources->wanted);
}

const struct mp_source_row *mp_source_at(const struct mp_regions *regions, uint64_t address,
										 const struct mp_source_row *near)
{
	if (near && near != &unknown_row && address < MP_MAX(near[0].end, near[1].end))
		return near + (address >= near->end);
	const struct mp_region *region = &regions->list.items[mp_region_at(regions, address)];
	struct {
		const struct mp_source_row *items;
		size_t count;
	} rows = {region->rows, region->row_count};
	return region->rows + MP_COUNT_LEADING(row, &rows, row->end <= address);
}

bool mp_have_same_callers(const struct mp_source_scope *a, const struct mp_source_scope *b)
{
	if (!a || !b || a->depth != b->depth)
		return a == b;
	for (; a != b && a->caller; a = a->caller, b = b->caller)
		if (!mp_same_location(a->at, b->at) || a->caller->function != b->caller->function)
			return false;
	return true;
}
