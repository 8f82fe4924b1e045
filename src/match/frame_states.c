#include "match/frame_states.h"

#include "binary/code/calls.h"
#include "binary/pseudo_probes.h"
#include "model/sample/nodes.h"

// The compiler keeps 16 bits of a line offset, and of a column.
enum { OFFSET_MASK = 0xffff, COLUMN_MASK = 0xffff };

static const struct {
	const char *name, *text;
} state_words[MP_FRAME_STATE_COUNT] = {
	[MP_FRAME_LIVE] = {"live", "live"},
	[MP_FRAME_NEVER_MATCHES] = {"never-matches", "no source line, so it never could match"},
	[MP_FRAME_ELSEWHERE] = {"elsewhere", "in a library that was not given"},
	[MP_FRAME_UNDESCRIBED] = {"undescribed", "the debug information cannot tell"},
	[MP_FRAME_FUNCTION_GONE] = {"function-gone", "function gone"},
	[MP_FRAME_LINES_MOVED] = {"lines-moved", "lines moved"},
	[MP_FRAME_COLUMN_MOVED] = {"column-moved", "column moved"},
	[MP_FRAME_CHECKSUM_CHANGED] = {"checksum-changed", "control flow changed"},
};

const char *mp_frame_state_name(enum mp_frame_state state)
{
	return state_words[state].name;
}

const char *mp_frame_state_text(enum mp_frame_state state)
{
	return state_words[state].text;
}

// What the binaries say of one of the profile's functions.
struct facts {
	const struct mp_binary *found_in; // the last that describes it, or NULL
	bool has_symbol;
	bool is_changed;     // by its checksum
	uint32_t intact_end; // the lines before this offset have not moved, since a frame at the last of them is live
};

struct judge {
	const struct mp_view *view;
	struct mp_binaries *binaries;
	struct mp_log *log;
	mp_sample_nodes nodes; // of a probe profile
	struct facts *facts;   // beside the view's functions
	const struct mp_binary *binary;
	struct mp_call_finder calls; // in that binary
	struct mp_strings given_modules;
	const char *obstacle; // of the last binary that could tell nothing
	bool can_tell;

	// Of place_key, each also with a column of 0 for "any": the places in the profile, and those on its lines where the
	// binaries have code that could be a frame.
	struct mp_keys profiled_places, places;
	// Of place_key with an offset of 0: the columns of code that no frame of the profile accounts for.
	struct mp_keys spare_columns;
	bool saw_column;
};

static void judge_deinit(struct judge *judge)
{
	free(judge->facts);
	MP_VEC_FREE(&judge->nodes);
	mp_call_finder_deinit(&judge->calls);
	mp_strings_deinit(&judge->given_modules);
	mp_keys_deinit(&judge->places);
	mp_keys_deinit(&judge->spare_columns);
	mp_keys_deinit(&judge->profiled_places);
}

static uint64_t place_key(uint32_t function, uint32_t offset, uint32_t column)
{
	return (uint64_t)function << 32 | (offset & OFFSET_MASK) << 16 | (column & COLUMN_MASK);
}

static bool has_key(const struct mp_keys *keys, uint64_t key)
{
	return mp_keys_find(keys, key) != MP_NO_ID;
}

static struct mp_error *add_place(struct mp_keys *places, uint32_t function, uint32_t offset, uint32_t column)
{
	MP_TRY(mp_keys_add(places, place_key(function, offset, column), NULL));
	return mp_keys_add(places, place_key(function, offset, 0), NULL);
}

static uint32_t function_number(const struct judge *judge, uint64_t guid)
{
	return mp_keys_find(&judge->view->functions.guids, guid);
}

// A sampled frame has a discriminator in place of a column, and those depend on how the code was optimised.
static uint32_t column_of(const struct judge *judge, const struct mp_frame *frame)
{
	return judge->view->kind->is_sampled ? 0 : frame->column;
}

// A line above the function's first has a negative offset, which a sampled frame holds in 16 bits.
static bool never_matches(const struct judge *judge, const struct mp_frame *frame)
{
	if (judge->view->has_probes)
		return false;
	return frame->line_offset > (judge->view->kind->is_sampled ? OFFSET_MASK / 2 : OFFSET_MASK);
}

static struct mp_error *note_place(void *context, const struct mp_source_frame *frame, struct mp_span code)
{
	struct judge *judge = context;
	judge->saw_column |= frame->column > 0;
	uint32_t function = function_number(judge, frame->function.guid);
	if (function == MP_NO_ID)
		return NULL;
	judge->facts[function].found_in = judge->binary;
	// Line 0 is a real place only in a function that the compiler made up, which starts there too.
	if (!frame->line && frame->function.line)
		return NULL;
	uint32_t offset = frame->line - frame->function.line;
	if (!has_key(&judge->profiled_places, place_key(function, offset, frame->column)))
		MP_TRY(mp_keys_add(&judge->spare_columns, place_key(function, 0, frame->column), NULL));
	if (!has_key(&judge->profiled_places, place_key(function, offset, 0)))
		return NULL;
	// A heap frame is a call. Indenting `p = new T` by two puts the assignment where the call was.
	bool needs_call = !judge->view->kind->is_sampled && code.start < code.end;
	if (needs_call && !mp_may_call(&judge->calls, code.start, code.end))
		return NULL;
	return add_place(&judge->places, function, offset, frame->column);
}

static struct mp_error *read_lines(struct judge *judge, const struct mp_image *image, struct mp_symbolizer *symbolizer)
{
	mp_call_finder_deinit(&judge->calls);
	MP_TRY(mp_call_finder_open(&judge->calls, image));
	struct mp_survey survey = {.visit_frame = note_place, .context = judge};
	MP_TRY(mp_survey_source(symbolizer, &survey));
	if (survey.terse_bytes > survey.code_bytes / 2)
		judge->obstacle = "the binary's debug information has no linkage names or start lines; build with -g, or add "
						  "-fdebug-info-for-profiling to -gmlt";
	else if (!judge->view->kind->is_sampled && survey.gcc_bytes && survey.gcc_bytes == survey.code_bytes)
		judge->obstacle = "the binary was compiled by GCC, whose columns and start lines are not clang's; give a build "
						  "by clang";
	else
		judge->can_tell = true;
	return NULL;
}

static struct mp_error *read_probes(struct judge *judge, const struct mp_image *image)
{
	struct mp_cursor section = mp_image_section_cursor(image, ".pseudo_probe_desc");
	if (!mp_cursor_left(&section)) {
		judge->obstacle = "the profile counts pseudo-probes and the binary has none; build with "
						  "-fpseudo-probe-for-profiling";
		return NULL;
	}
	judge->can_tell = true;
	MP_AUTO(mp_pseudo_probes) probes = {0};
	MP_TRY(mp_read_probe_descriptors(&probes, section));
	for (size_t i = 0; i < judge->view->functions.list.count; i++)
		if (mp_probe_descriptor_of(&probes, judge->view->functions.list.items[i].guid))
			judge->facts[i].found_in = judge->binary;

	MP_EACH(node, &judge->nodes) {
		const struct mp_probe_descriptor *descriptor = mp_probe_descriptor_of(&probes, (*node)->function);
		uint32_t function = function_number(judge, (*node)->function);
		if (descriptor && function != MP_NO_ID && (*node)->checksum && (*node)->checksum != descriptor->checksum)
			judge->facts[function].is_changed = true;
	}
	return NULL;
}

static struct mp_error *read_symbols(struct judge *judge, const struct mp_image *image)
{
	MP_AUTO_FREE mp_symbol_vec symbols = {0};
	MP_TRY(mp_image_symbols(image, MP_SYMTAB, &symbols));
	MP_EACH(symbol, &symbols) {
		uint32_t function = symbol->is_function ? function_number(judge, mp_heap_guid(mp_str(symbol->name))) : MP_NO_ID;
		if (function != MP_NO_ID)
			judge->facts[function].has_symbol = true;
	}
	return NULL;
}

// The module of the profile that has most of its functions in the binary at hand; empty if none has any.
static struct mp_error *find_likeliest_module(const struct judge *judge, struct mp_str *likeliest)
{
	MP_AUTO(mp_strings) modules = {0};
	MP_AUTO_FREE mp_u64_vec votes = {0};
	uint64_t most = 0;
	for (size_t i = 0; i < judge->view->functions.list.count; i++) {
		struct mp_str module = judge->view->functions.list.items[i].module;
		mp_string_id id;
		if (judge->facts[i].found_in != judge->binary || mp_str_equal(module, judge->binary->name))
			continue;
		MP_TRY(mp_strings_add(&modules, module, &id));
		MP_TRY(MP_RESIZE(&votes, modules.list.count + 1));
		if (++votes.items[id] > most) {
			most = votes.items[id];
			*likeliest = module;
		}
	}
	return NULL;
}

// A later build has another id, and may have been renamed as well: app-2.1 for app.
static struct mp_error *note_given_module(struct judge *judge)
{
	const struct mp_binary *binary = judge->binary;
	struct mp_str given = {0};
	MP_EACH(module, &judge->view->names.modules)
		if (mp_str_equal(module->name, binary->name) ||
			(module->build_id.size && mp_str_equal(module->build_id, binary->build_id)))
			given = module->name;
	if (!given.size && binary->is_named)
		MP_TRY(find_likeliest_module(judge, &given));
	mp_string_id id;
	return mp_strings_add(&judge->given_modules, given, &id);
}

static struct mp_error *read_binary(void *context, struct mp_binary *binary)
{
	struct judge *judge = context;
	const struct mp_image *image;
	judge->binary = binary;
	MP_TRY(mp_binary_image(binary, &image));
	if (judge->view->has_probes) {
		MP_TRY(read_probes(judge, image));
	} else {
		struct mp_symbolizer *symbolizer;
		struct mp_image *debug_image;
		MP_TRY(mp_binary_symbolizer(judge->binaries, binary, judge->log, &symbolizer));
		if (!symbolizer)
			return NULL;
		MP_TRY(read_lines(judge, image, symbolizer));
		MP_TRY(mp_binary_debug_image(judge->binaries, binary, &debug_image));
		image = debug_image;
	}
	MP_TRY(read_symbols(judge, image));
	return note_given_module(judge);
}

// Binaries that stand for none of the profile's modules are of another program, for which all of it is stale.
static bool is_elsewhere(const struct judge *judge, uint32_t function)
{
	const struct mp_label *label = &judge->view->functions.list.items[function];
	const struct mp_binary *found_in = judge->facts[function].found_in;
	return judge->given_modules.list.count && mp_strings_find(&judge->given_modules, label->module) == MP_NO_ID &&
		   !(found_in && mp_str_equal(found_in->name, label->module));
}

static bool is_live(const struct judge *judge, uint32_t function, const struct mp_frame *frame)
{
	if (judge->view->has_probes)
		return judge->facts[function].found_in && !judge->facts[function].is_changed;
	uint32_t column = judge->saw_column ? column_of(judge, frame) : 0;
	return !never_matches(judge, frame) && has_key(&judge->places, place_key(function, frame->line_offset, column));
}

// A call that keeps its column has most likely moved to a line whose code the profile does not account for.
static enum mp_frame_state guess_move(const struct judge *judge, uint32_t function, const struct mp_frame *frame)
{
	if (!has_key(&judge->places, place_key(function, frame->line_offset, 0)))
		return MP_FRAME_LINES_MOVED;
	if (frame->line_offset < judge->facts[function].intact_end)
		return MP_FRAME_COLUMN_MOVED;
	return has_key(&judge->spare_columns, place_key(function, 0, frame->column)) ? MP_FRAME_LINES_MOVED
																				 : MP_FRAME_COLUMN_MOVED;
}

static enum mp_frame_state state_of(const struct judge *judge, uint32_t function, const struct mp_frame *frame)
{
	const struct facts *facts = &judge->facts[function];
	if (is_live(judge, function, frame))
		return MP_FRAME_LIVE;
	if (is_elsewhere(judge, function))
		return MP_FRAME_ELSEWHERE;
	if (!facts->found_in && facts->has_symbol)
		return MP_FRAME_UNDESCRIBED;
	if (never_matches(judge, frame))
		return MP_FRAME_NEVER_MATCHES;
	if (!facts->found_in)
		return MP_FRAME_FUNCTION_GONE;
	return facts->is_changed ? MP_FRAME_CHECKSUM_CHANGED : guess_move(judge, function, frame);
}

static struct mp_error *list_states(struct judge *judge, struct mp_frame_states *states)
{
	const struct mp_frame *frames = judge->view->stacks.frames.items;
	const uint32_t *functions = judge->view->frame_functions.items;
	size_t count = judge->view->stacks.frames.count;
	bool needs_columns = false;
	for (size_t i = 0; i < count; i++) {
		struct facts *facts = &judge->facts[functions[i]];
		needs_columns |= column_of(judge, &frames[i]) > 0;
		if (is_live(judge, functions[i], &frames[i]))
			facts->intact_end = MP_MAX(facts->intact_end, frames[i].line_offset + 1);
	}
	MP_TRY(MP_RESIZE(&states->list, count));
	for (size_t i = 0; i < count; i++)
		states->list.items[i] = (uint8_t)state_of(judge, functions[i], &frames[i]);
	if (!needs_columns || judge->saw_column)
		return NULL;
	return mp_warn(judge->log, MP_RULE_NO_COLUMNS, MP_FILE(judge->binary->path),
				   "the profile has columns and this binary has none, so only lines were compared; the compiler needs "
				   "them to match, so build with -gcolumn-info");
}

struct mp_error *mp_judge_frames(struct mp_frame_states *states, const struct mp_view *view,
								 const struct mp_samples *samples, struct mp_binaries *binaries, struct mp_log *log)
{
	MP_AUTO(judge) judge = {view, binaries, log,
							.obstacle = "no binary has debug information; build with -g, or with -gmlt "
										"-fdebug-info-for-profiling"};
	MP_TRY(MP_ALLOCATE(&judge.facts, view->functions.list.count));
	if (view->has_probes && samples)
		MP_TRY(mp_list_sample_nodes(samples, &judge.nodes));
	for (mp_frame_id id = 0; id < view->stacks.frames.count; id++) {
		const struct mp_frame *frame = mp_frame_of(&view->stacks, id);
		uint32_t function = view->frame_functions.items[id];
		MP_TRY(add_place(&judge.profiled_places, function, frame->line_offset, column_of(&judge, frame)));
	}
	MP_TRY(mp_each_binary(binaries, read_binary, &judge));
	states->obstacle = judge.can_tell ? NULL : judge.obstacle;
	return judge.can_tell ? list_states(&judge, states) : NULL;
}

void mp_frame_states_deinit(struct mp_frame_states *states)
{
	MP_VEC_FREE(&states->list);
}
