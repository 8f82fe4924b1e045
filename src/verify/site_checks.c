// Whether the sites of a heap profile stand where clang looks for them, as findings.
#include "verify/checks.h"

#include "base/demangle.h"
#include "hints/needs.h"
#include "model/view/labels.h"

// Where a function first occurs in a stack.
enum position { IN_INLINE_CHAIN, AMONG_CALLERS, ABSENT };

// Any number of sites can share a stack, so a deep one is indexed where a shallow one is searched.
enum { DEEPEST_SEARCH = 64 };

struct site_checker {
	const struct mp_profile *profile;
	struct mp_log *log;
	struct mp_labels labels;
	struct mp_keys indexed_stacks, functions;
	struct mp_keys members;    // the numbers of a stack and of a function in it
	MP_VEC(uint8_t) positions; // beside `members`
};

static void site_checker_deinit(struct site_checker *checker)
{
	mp_labels_deinit(&checker->labels);
	mp_keys_deinit(&checker->indexed_stacks);
	mp_keys_deinit(&checker->functions);
	mp_keys_deinit(&checker->members);
	MP_VEC_FREE(&checker->positions);
}

static struct mp_error *index_stack(struct site_checker *checker, mp_stack_id id)
{
	struct mp_stack stack = mp_stack_of(&checker->profile->stacks, id);
	enum position position = IN_INLINE_CHAIN;
	for (size_t level = 0; level < stack.depth; level++) {
		const struct mp_frame *frame = mp_frame_of(&checker->profile->stacks, stack.frames[level]);
		uint32_t function, member;
		MP_TRY(mp_keys_add(&checker->functions, frame->function, &function));
		MP_TRY(mp_keys_add(&checker->members, (uint64_t)id << 32 | function, &member));
		if (member == checker->positions.count)
			MP_TRY(MP_PUSH(&checker->positions, (uint8_t)position));
		if (!frame->is_inline)
			position = AMONG_CALLERS;
	}
	return mp_keys_add(&checker->indexed_stacks, id, NULL);
}

static struct mp_error *locate(struct site_checker *checker, mp_stack_id id, uint64_t function, enum position *position)
{
	struct mp_stack stack = mp_stack_of(&checker->profile->stacks, id);
	*position = IN_INLINE_CHAIN;
	for (size_t level = 0; level < MP_MIN(stack.depth, DEEPEST_SEARCH); level++) {
		const struct mp_frame *frame = mp_frame_of(&checker->profile->stacks, stack.frames[level]);
		if (frame->function == function)
			return NULL;
		if (!frame->is_inline)
			*position = AMONG_CALLERS;
	}
	if (stack.depth > DEEPEST_SEARCH && mp_keys_find(&checker->indexed_stacks, id) == MP_NO_ID)
		MP_TRY(index_stack(checker, id));
	uint32_t member = mp_keys_find(&checker->members, (uint64_t)id << 32 | mp_keys_find(&checker->functions, function));
	*position = member == MP_NO_ID ? ABSENT : (enum position)checker->positions.items[member];
	return NULL;
}

// With its parameters, since two overloads are easily confused.
static struct mp_error *find_name(struct site_checker *checker, uint64_t function, struct mp_str *name)
{
	uint32_t number;
	MP_TRY(mp_labels_add(&checker->labels, &checker->profile->names, function, &number));
	*name = checker->labels.list.items[number].full;
	return NULL;
}

static uint64_t function_at(const struct mp_profile *profile, mp_stack_id stack, size_t level)
{
	return mp_frame_of(&profile->stacks, mp_stack_of(&profile->stacks, stack).frames[level])->function;
}

static struct mp_error *check_position(struct site_checker *checker, uint64_t function, mp_stack_id stack,
									   enum position outermost_allowed, uint64_t read_at)
{
	const struct mp_profile *profile = checker->profile;
	enum position position;
	MP_TRY(locate(checker, stack, function, &position));
	if (position <= outermost_allowed)
		return NULL;

	struct mp_place place = mp_profile_place(profile, read_at);
	if (!mp_stack_of(&profile->stacks, stack).depth)
		return mp_report(checker->log, MP_ERROR, MP_RULE_EMPTY_STACK, place,
						 "a site has no frames, so clang cannot match it; give it its stack, or remove it");
	struct mp_str name, first;
	MP_TRY(find_name(checker, function, &name));
	MP_TRY(find_name(checker, function_at(profile, stack, 0), &first));
	if (position == AMONG_CALLERS)
		return mp_warn(checker->log, MP_RULE_SITE_OUTSIDE_INLINE_CHAIN, place,
					   "an allocation site is in the record of %.*s, but is not marked as inlined into it; move it to "
					   "the record of its first frame, or set IsInlineFrame",
					   MP_SHOW(name));
	return mp_report(checker->log, MP_ERROR, MP_RULE_SITE_IN_WRONG_RECORD, place,
					 "a site is in the record of %.*s, which is not in its stack, so clang cannot match it; move it "
					 "to the record of its first frame, %.*s",
					 MP_SHOW(name), MP_SHOW(first));
}

struct mp_error *mp_check_site_records(const struct mp_profile *profile, struct mp_log *log)
{
	MP_AUTO(site_checker) checker = {profile, log};
	MP_EACH(record, &profile->heap.records) {
		MP_EACH(site, &record->alloc_sites)
			MP_TRY(check_position(&checker, record->function, site->stack, IN_INLINE_CHAIN, site->read_at));
		MP_EACH(site, &record->call_sites)
			MP_TRY(check_position(&checker, record->function, site->stack, AMONG_CALLERS, site->read_at));
	}
	return NULL;
}

static struct mp_error *check_copies(struct site_checker *checker, const struct mp_needs *needs, mp_stack_id stack)
{
	const struct mp_profile *profile = checker->profile;
	const struct mp_holding *holding = &needs->holdings[stack];
	struct mp_place place = mp_profile_place(profile, holding->read_at);
	struct mp_str name, other;
	if (holding->dissenter != MP_NO_ID) {
		MP_TRY(find_name(checker, profile->heap.records.items[holding->owner].function, &name));
		MP_TRY(find_name(checker, profile->heap.records.items[holding->dissenter].function, &other));
		return mp_warn(
			checker->log, MP_RULE_COPIES_DISAGREE, place,
			"this context has one class in the record of %.*s and another in that of %.*s, and clang may read "
			"either; set it with 'mpconv edit --cold' or '--notcold', or take this copy's with '--repair'",
			MP_SHOW(name), MP_SHOW(other));
	}
	// A site in the record of a stranger has its own finding.
	if (!holding->reach && !holding->first_without_copy)
		return NULL;
	// Without the copy of one that is not cold, clang would take all that it finds there for cold.
	if (holding->first_without_copy == MP_NO_ID || !(mp_is_cold_stack(needs, stack) || needs->shared[stack]))
		return NULL;
	MP_TRY(find_name(checker, function_at(profile, stack, holding->first_without_copy), &name));
	return mp_warn(checker->log, MP_RULE_MISSING_COPY, place,
				   "this context has no copy in the record of %.*s, where clang may look for it; run 'mpconv edit "
				   "--repair' to derive the copies",
				   MP_SHOW(name));
}

static struct mp_error *check_call_sites(struct site_checker *checker, const struct mp_needs *needs, mp_stack_id stack)
{
	const struct mp_profile *profile = checker->profile;
	uint32_t level = mp_first_without_call_site(needs, mp_stack_of(&profile->stacks, stack), needs->shared[stack]);
	if (!level || !mp_is_cold_stack(needs, stack))
		return NULL;
	// Only C++ has operator new, so in C there is no hint to lose.
	const struct mp_function *allocating = mp_names_find(&profile->names, function_at(profile, stack, 0));
	bool is_in_c = allocating && allocating->name.size && !mp_is_mangled(allocating->name);
	struct mp_str name;
	MP_TRY(find_name(checker, function_at(profile, stack, level), &name));
	return mp_report(checker->log, is_in_c ? MP_NOTE : MP_WARNING, MP_RULE_MISSING_CALL_SITE,
					 mp_profile_place(profile, needs->holdings[stack].read_at),
					 "clang needs the call in %.*s to tell this cold context from one that is not cold, and that "
					 "function's record has no such call site; run 'mpconv edit --repair' to derive the call sites",
					 MP_SHOW(name));
}

struct mp_error *mp_check_needs(const struct mp_profile *profile, struct mp_needs *needs, struct mp_log *log)
{
	MP_AUTO(site_checker) checker = {profile, log};
	for (mp_stack_id stack = 0; stack < mp_stack_count(&profile->stacks); stack++) {
		const struct mp_holding *holding = &needs->holdings[stack];
		// What LLVM writes lacks nothing, and needs no closer look.
		if (holding->dissenter == MP_NO_ID && holding->first_without_copy == MP_NO_ID &&
			!(mp_is_cold_stack(needs, stack) &&
			  mp_first_without_call_site(needs, mp_stack_of(&profile->stacks, stack), SIZE_MAX)))
			continue;
		MP_TRY(mp_find_shared_frames(needs, profile));
		MP_TRY(check_copies(&checker, needs, stack));
		MP_TRY(check_call_sites(&checker, needs, stack));
	}
	return NULL;
}
