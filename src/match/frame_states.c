#include "match/frame_states.h"

#include "model/sample/nodes.h"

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
	struct mp_log *log;
	mp_sample_nodes nodes; // of a probe profile
	struct facts *facts;   // beside the view's functions
	const struct mp_binary *binary;
	struct mp_strings given_modules;
	const char *obstacle; // of the last binary that could tell nothing
	bool can_tell;

	// Of mp_place_key, each also with a column of 0 for "any": the places in the profile, and those on its lines where
	// the binaries have code that could be a frame.
	struct mp_keys profiled_places, places;
	// Of mp_place_key with an offset of 0: the columns of code that no frame of the profile accounts for.
	struct mp_keys spare_columns;
	bool saw_column;
};

static void judge_deinit(struct judge *judge)
{
	free(judge->facts);
	MP_VEC_FREE(&judge->nodes);
	mp_strings_deinit(&judge->given_modules);
	mp_keys_deinit(&judge->places);
	mp_keys_deinit(&judge->spare_columns);
	mp_keys_deinit(&judge->profiled_places);
}

static bool has_key(const struct mp_keys *keys, uint64_t key)
{
	return mp_keys_find(keys, key) != MP_NO_ID;
}

static struct mp_error *add_place(struct mp_keys *places, uint32_t function, uint32_t offset, uint32_t column)
{
	MP_TRY(mp_keys_add(places, mp_place_key(function, offset, column), NULL));
	return mp_keys_add(places, mp_place_key(function, offset, 0), NULL);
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
	return frame->line_offset > (judge->view->kind->is_sampled ? INT16_MAX : UINT16_MAX);
}

static struct mp_error *note_places(struct judge *judge, uint32_t function, const struct mp_inventory *inventory,
									uint32_t place_plus_one)
{
	while (place_plus_one) {
		const struct mp_code_place *place = &inventory->places.items[place_plus_one - 1];
		place_plus_one = place->previous_plus_one;
		if (!has_key(&judge->profiled_places, mp_place_key(function, place->line_offset, place->column)))
			MP_TRY(mp_keys_add(&judge->spare_columns, mp_place_key(function, 0, place->column), NULL));
		// A heap frame is a call. Indenting `p = new T` by two puts the assignment where the call was.
		if ((place->may_call || judge->view->kind->is_sampled) &&
			has_key(&judge->profiled_places, mp_place_key(function, place->line_offset, 0)))
			MP_TRY(add_place(&judge->places, function, place->line_offset, place->column));
	}
	return NULL;
}

static struct mp_error *note_functions(struct judge *judge, const struct mp_inventory *inventory)
{
	MP_EACH(guid, mp_shorter_list(&judge->view->functions.guids, &inventory->guids)) {
		uint32_t function = function_number(judge, *guid), number = mp_keys_find(&inventory->guids, *guid);
		if (function == MP_NO_ID || number == MP_NO_ID)
			continue;
		const struct mp_inventory_function *known = &inventory->functions.items[number];
		judge->facts[function].has_symbol |= known->has_symbol;
		if (judge->view->has_probes ? known->has_probes : known->has_frames)
			judge->facts[function].found_in = inventory->binary;
		if (!judge->view->has_probes)
			MP_TRY(note_places(judge, function, inventory, known->last_place_plus_one));
	}
	return NULL;
}

static void compare_checksums(struct judge *judge, const struct mp_inventory *inventory)
{
	MP_EACH(node, &judge->nodes) {
		uint32_t function = function_number(judge, (*node)->function),
				 number = mp_keys_find(&inventory->guids, (*node)->function);
		if (function == MP_NO_ID || number == MP_NO_ID || !(*node)->checksum)
			continue;
		const struct mp_inventory_function *known = &inventory->functions.items[number];
		judge->facts[function].is_changed |= known->has_probes && known->checksum != (*node)->checksum;
	}
}

// Why the binary can tell nothing of this profile, or NULL.
static const char *find_obstacle(const struct mp_view *view, const struct mp_inventory *inventory)
{
	if (view->has_probes)
		return inventory->has_probes ? NULL
									 : "the profile counts pseudo-probes and the binary has none; build with "
									   "-fpseudo-probe-for-profiling";
	if (inventory->is_terse)
		return "the binary's debug information has no linkage names or start lines; build with -g, or add "
			   "-fdebug-info-for-profiling to -gmlt";
	if (inventory->is_by_gcc && !view->kind->is_sampled)
		return "the binary was compiled by GCC, whose columns and start lines are not clang's; give a build by clang";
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

static struct mp_error *consult(struct judge *judge, const struct mp_inventory *inventory)
{
	judge->binary = inventory->binary;
	if (!inventory->has_dwarf && !judge->view->has_probes)
		return NULL;
	const char *obstacle = find_obstacle(judge->view, inventory);
	judge->obstacle = obstacle ? obstacle : judge->obstacle;
	judge->can_tell |= !obstacle;
	judge->saw_column |= inventory->has_columns;
	if (inventory->has_probes)
		compare_checksums(judge, inventory);
	MP_TRY(note_functions(judge, inventory));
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
	return !never_matches(judge, frame) && has_key(&judge->places, mp_place_key(function, frame->line_offset, column));
}

// A call that keeps its column has most likely moved to a line whose code the profile does not account for.
static enum mp_frame_state guess_move(const struct judge *judge, uint32_t function, const struct mp_frame *frame)
{
	if (!has_key(&judge->places, mp_place_key(function, frame->line_offset, 0)))
		return MP_FRAME_LINES_MOVED;
	if (frame->line_offset < judge->facts[function].intact_end)
		return MP_FRAME_COLUMN_MOVED;
	return has_key(&judge->spare_columns, mp_place_key(function, 0, frame->column)) ? MP_FRAME_LINES_MOVED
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
								 const struct mp_samples *samples, const struct mp_inventories *inventories,
								 struct mp_log *log)
{
	MP_AUTO(judge) judge = {view, log,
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
	MP_EACH(inventory, &inventories->list)
		MP_TRY(consult(&judge, inventory));
	states->obstacle = judge.can_tell ? NULL : judge.obstacle;
	return judge.can_tell ? list_states(&judge, states) : NULL;
}

void mp_frame_states_deinit(struct mp_frame_states *states)
{
	MP_VEC_FREE(&states->list);
}
