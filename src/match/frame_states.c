#include "match/frame_states.h"

#include "match/kinship.h"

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
	[MP_FRAME_CALL_GONE] = {"call-gone", "call gone"},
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

// clang 22 finds the profile of a static function whose unique suffix has changed, and clang 19 does not.
enum { FIRST_CLANG_TO_IGNORE_SUFFIXES = 22 };

struct judge {
	struct mp_frame_states *states;
	const struct mp_view *view;
	const struct mp_inventory *build;
	unsigned clang;
	bool counts_all_samples; // as it does where the earlier build is known
	bool seems_profiled;     // the build, where the profile does not say which was
	struct mp_strings given_modules;
};

static void judge_deinit(struct judge *judge)
{
	mp_strings_deinit(&judge->given_modules);
}

// The build's function of the same name, or NULL.
static const struct mp_inventory_function *namesake_of(const struct judge *judge, uint32_t function)
{
	uint32_t number = mp_keys_find(&judge->build->guids, judge->view->functions.list.items[function].guid);
	return number == MP_NO_ID || !judge->build->functions.items[number].binary ? NULL
																			   : &judge->build->functions.items[number];
}

static bool can_tell(const struct mp_view *view, const struct mp_inventory_function *function)
{
	if (view->has_probes)
		return function->has_probes;
	return view->kind->is_sampled ? mp_has_frames(function) : function->description == MP_BY_CLANG;
}

// Why the binaries can tell nothing of this profile, or NULL. Only the code that the profile is about counts.
static const char *find_obstacle(const struct judge *judge)
{
	if (judge->view->has_probes)
		return judge->build->has_probes ? NULL
										: "the profile counts pseudo-probes and the binary has none; build with "
										  "-fpseudo-probe-for-profiling";
	size_t counts[MP_BY_CLANG + 1] = {0};
	for (uint32_t i = 0; i < judge->view->functions.list.count; i++) {
		const struct mp_inventory_function *function = namesake_of(judge, i);
		if (function)
			counts[can_tell(judge->view, function) ? MP_BY_CLANG : function->description]++;
	}
	if (counts[MP_TERSE] > counts[MP_BY_CLANG])
		return "the binary's debug information has no linkage names or start lines; build with -g, or add "
			   "-fdebug-info-for-profiling to -gmlt";
	if (counts[MP_BY_OTHER_COMPILER] > counts[MP_BY_CLANG])
		return "the binary was compiled by GCC or another compiler whose columns and start lines are not clang's; give "
			   "a build by clang";
	if (!judge->build->has_dwarf || counts[MP_UNDESCRIBED] > counts[MP_BY_CLANG])
		return "most of the profile's functions have no debug information; build with -g, or with -gmlt "
			   "-fdebug-info-for-profiling";
	return NULL;
}

const char *mp_find_obstacle(const struct mp_view *view, const struct mp_inventory *build)
{
	return find_obstacle(&(struct judge){.view = view, build});
}

// The module of the profile that has most of its functions in the binary; empty if none has any.
static struct mp_error *find_likeliest_module(const struct judge *judge, const struct mp_binary *binary,
											  struct mp_str *likeliest)
{
	MP_AUTO(mp_strings) modules = {0};
	MP_AUTO_FREE mp_u64_vec votes = {0};
	uint64_t most = 0;
	for (uint32_t i = 0; i < judge->view->functions.list.count; i++) {
		struct mp_str module = judge->view->functions.list.items[i].module;
		const struct mp_inventory_function *function = namesake_of(judge, i);
		mp_string_id id;
		if (!function || function->binary != binary || mp_str_equal(module, binary->name))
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

static bool is_build_of(const struct mp_module *module, const struct mp_binary *binary)
{
	return module->build_id.size && mp_str_equal(module->build_id, binary->build_id);
}

// A later build has another id, and may have been renamed as well: app-2.1 for app.
static struct mp_error *note_given_module(struct judge *judge, const struct mp_binary *binary)
{
	struct mp_str given = {0};
	MP_EACH(module, &judge->view->names.modules)
		if (mp_str_equal(module->name, binary->name) || is_build_of(module, binary))
			given = module->name;
	if (!given.size && binary->is_named)
		MP_TRY(find_likeliest_module(judge, binary, &given));
	mp_string_id id;
	return mp_strings_add(&judge->given_modules, given, &id);
}

// Binaries that stand for none of the profile's modules are of another program, for which all of it is stale.
static bool is_elsewhere(const struct judge *judge, uint32_t function)
{
	const struct mp_label *label = &judge->view->functions.list.items[function];
	const struct mp_inventory_function *namesake = namesake_of(judge, function);
	return judge->given_modules.list.count && mp_strings_find(&judge->given_modules, label->module) == MP_NO_ID &&
		   !(namesake && mp_str_equal(namesake->binary->name, label->module));
}

// In the very build that was profiled, a call is the one that was made, whatever frames the stack lacks below it. A
// profile that was merged from several builds allows no such conclusion.
static bool is_in_profiled_build(const struct judge *judge, const struct mp_inventory_function *function)
{
	bool is_same = judge->seems_profiled;
	MP_EACH(module, &judge->view->names.modules) {
		is_same |= is_build_of(module, function->binary);
		if (mp_str_equal(module->name, function->binary->name) && !is_build_of(module, function->binary))
			return false;
	}
	return is_same;
}

struct mp_counterpart mp_counterpart_of(const struct mp_frame_states *states, const struct mp_view *view,
										mp_frame_id id)
{
	const struct mp_frame *frame = mp_frame_of(&view->stacks, id);
	uint32_t function = view->frame_functions.items[id];
	return (struct mp_counterpart){
		states->pairing.partners.items[function],
		mp_frame_never_matches(view, frame)
			? MP_NO_POSITION
			: mp_moved_to(&states->pairing, function, mp_position_at(frame->line_offset, frame->column))};
}

static bool stands_on_call(const struct mp_frame *frame, const struct mp_inventory_function *function)
{
	struct mp_calls_at calls = mp_calls_at(function, mp_position_at(frame->line_offset, frame->column));
	return mp_next_call_at(&calls);
}

static enum mp_frame_state state_of_call(const struct judge *judge, mp_frame_id id,
										 const struct mp_inventory_function *function)
{
	const struct mp_frame *frame = mp_frame_of(&judge->view->stacks, id);
	struct mp_counterpart now = mp_counterpart_of(judge->states, judge->view, id);
	mp_position was = mp_position_at(frame->line_offset, frame->column);
	bool is_same_function = now.function != MP_NO_ID && &judge->build->functions.items[now.function] == function;
	if (is_same_function && now.position == was)
		return MP_FRAME_LIVE;
	if (stands_on_call(frame, function) && is_in_profiled_build(judge, function))
		return MP_FRAME_LIVE;
	if (!is_same_function)
		return MP_FRAME_FUNCTION_GONE;
	if (now.position == MP_NO_POSITION)
		return MP_FRAME_CALL_GONE;
	return mp_line_of(now.position) == mp_line_of(was) ? MP_FRAME_COLUMN_MOVED : MP_FRAME_LINES_MOVED;
}

static enum mp_frame_state state_of_probe(const struct judge *judge, uint32_t number,
										  const struct mp_inventory_function *function)
{
	uint64_t checksum = judge->states->profiled.functions.items[number].checksum;
	return checksum && checksum != function->checksum ? MP_FRAME_CHECKSUM_CHANGED : MP_FRAME_LIVE;
}

// The suffix of a static function follows the path that it was compiled under.
static const struct mp_inventory_function *twin_by_suffix(const struct judge *judge, uint32_t function)
{
	uint32_t partner = judge->view->has_probes ? judge->states->pairing.partners.items[function] : MP_NO_ID;
	if (partner == MP_NO_ID || (judge->clang && judge->clang < FIRST_CLANG_TO_IGNORE_SUFFIXES))
		return NULL;
	bool is_twin = mp_str_equal(mp_without_suffix(judge->view->functions.list.items[function].symbol),
								mp_without_suffix(mp_inventory_name(judge->build, partner).name));
	return is_twin ? &judge->build->functions.items[partner] : NULL;
}

static enum mp_frame_state state_in(const struct judge *judge, mp_frame_id id,
									const struct mp_inventory_function *function)
{
	const struct mp_frame *frame = mp_frame_of(&judge->view->stacks, id);
	uint32_t number = judge->view->frame_functions.items[id];
	if (function && !can_tell(judge->view, function))
		return MP_FRAME_UNDESCRIBED;
	bool has_no_line = mp_frame_never_matches(judge->view, frame);
	if (has_no_line && !judge->counts_all_samples)
		return MP_FRAME_NEVER_MATCHES;
	if (!function)
		return MP_FRAME_FUNCTION_GONE;
	// Samples without a line have none that could move, and still count for their function.
	if (has_no_line)
		return MP_FRAME_LIVE;
	if (judge->view->has_probes)
		return state_of_probe(judge, number, function);
	if (!judge->view->kind->is_sampled)
		return state_of_call(judge, id, function);
	bool has_stayed = mp_keys_find(&judge->states->lines.keys, mp_line_key(number, frame->line_offset)) != MP_NO_ID;
	return has_stayed ? MP_FRAME_LIVE : MP_FRAME_LINES_MOVED;
}

// GCC gives the inlined copies of a local C++ function only its short name, which others may share.
static bool may_be_inlined_by_gcc(const struct judge *judge, uint32_t function)
{
	const struct mp_label *label = &judge->view->functions.list.items[function];
	if (!judge->view->kind->is_sampled || !label->brief.size)
		return false;
	const char *colon = memrchr(label->brief.data, ':', label->brief.size);
	struct mp_str name = mp_str_after(label->brief, colon ? (size_t)(colon + 1 - label->brief.data) : 0);
	uint32_t number = mp_keys_find(&judge->build->guids, mp_guid(name));
	return number != MP_NO_ID && judge->build->functions.items[number].gcc_release;
}

static enum mp_frame_state state_of(const struct judge *judge, mp_frame_id id)
{
	uint32_t number = judge->view->frame_functions.items[id];
	const struct mp_inventory_function *function = namesake_of(judge, number);
	enum mp_frame_state state = state_in(judge, id, function ? function : twin_by_suffix(judge, number));
	if (state == MP_FRAME_FUNCTION_GONE && may_be_inlined_by_gcc(judge, number))
		return MP_FRAME_UNDESCRIBED;
	return state != MP_FRAME_LIVE && is_elsewhere(judge, number) ? MP_FRAME_ELSEWHERE : state;
}

// LLVM's profiles name no build. An unwinder that follows frame pointers through a library picks up stray frames, which
// look like edits. But they are few, and unlike the frames of edited code nearly all stand on a call.
static bool seems_profiled(const struct judge *judge)
{
	enum { FRAMES_FOR_A_STRAY = 100, STRAYS_FOR_ONE_OFF_A_CALL = 10 };
	const struct mp_view *view = judge->view;
	if (view->kind->is_sampled || mp_keys_find(&judge->build->guids, mp_guid(mp_str("__memprof_init"))) == MP_NO_ID)
		return false;
	MP_EACH(module, &view->names.modules)
		if (module->build_id.size)
			return false;
	size_t strays = 0, on_calls = 0;
	for (mp_frame_id id = 0; id < view->stacks.frames.count; id++) {
		if (!mp_is_stale(judge->states->list.items[id]))
			continue;
		const struct mp_inventory_function *function = namesake_of(judge, view->frame_functions.items[id]);
		strays++;
		on_calls += function && stands_on_call(mp_frame_of(&view->stacks, id), function);
	}
	return strays && strays <= view->stacks.frames.count / FRAMES_FOR_A_STRAY &&
		   strays - on_calls <= strays / STRAYS_FOR_ONE_OFF_A_CALL;
}

static void judge_each(const struct judge *judge)
{
	for (mp_frame_id id = 0; id < judge->states->list.count; id++)
		judge->states->list.items[id] = (uint8_t)state_of(judge, id);
}

bool mp_lacks_columns(const struct mp_inventory *build, const struct mp_view *view)
{
	bool needs_columns = false;
	MP_EACH(frame, &view->stacks.frames)
		needs_columns |= frame->column > 0;
	return needs_columns && !build->has_columns && !view->kind->is_sampled;
}

static struct mp_error *warn_of_no_columns(const struct judge *judge, struct mp_log *log)
{
	if (!mp_lacks_columns(judge->build, judge->view))
		return NULL;
	return mp_warn(log, MP_RULE_NO_COLUMNS, MP_FILE(judge->build->binaries->list.items[0]->path),
				   "the profile has columns and this binary has none, so only lines were compared; the compiler needs "
				   "them to match, so build with -gcolumn-info");
}

struct mp_error *mp_judge_frames(struct mp_frame_states *states, const struct mp_profile *profile,
								 const struct mp_view *view, struct mp_builds *builds, unsigned clang,
								 struct mp_log *log)
{
	MP_AUTO(judge) judge = {states, view, &builds->after.inventory, clang,
							view->kind->is_sampled && mp_is_given(&builds->before)};
	states->obstacle = find_obstacle(&judge);
	if (states->obstacle)
		return NULL;
	MP_EACH(binary, &judge.build->binaries->list)
		MP_TRY(note_given_module(&judge, *binary));
	MP_TRY(mp_inventory_of_profile(&states->profiled, profile, view));
	states->pairing = (struct mp_pairing){&states->profiled, judge.build};
	MP_TRY(view->kind->is_sampled && !view->has_probes ? mp_find_kept_lines(&states->lines, &states->profiled, builds)
													   : mp_pair_inventories(&states->pairing));
	MP_TRY(MP_RESIZE(&states->list, view->stacks.frames.count));
	judge_each(&judge);
	judge.seems_profiled = seems_profiled(&judge);
	if (judge.seems_profiled)
		judge_each(&judge);
	return warn_of_no_columns(&judge, log);
}

void mp_frame_states_deinit(struct mp_frame_states *states)
{
	MP_VEC_FREE(&states->list);
	mp_inventory_deinit(&states->profiled);
	mp_pairing_deinit(&states->pairing);
	mp_kept_lines_deinit(&states->lines);
}
