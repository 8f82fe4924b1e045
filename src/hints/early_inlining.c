#include "hints/early_inlining.h"

// In the units of LLVM's inliner, in which a byte of code is worth about 1. The limit is measured with clang 22 at -O2.
// A function that is declared inline has a higher one, but no binary tells of that.
enum { CALL_COST = 30, MOST_IF_EARLY = 160, DEEPEST = 32 };

// A static function with one caller is inlined whatever its size.
static bool is_private_to_its_caller(const struct mp_inventory *build, uint32_t function)
{
	struct mp_str name = mp_inventory_name(build, function).name;
	return build->functions.items[function].callers == 1 &&
		   (mp_str_starts(name, "_ZL") || mp_str_find(name, "_GLOBAL__N_") || mp_str_find(name, "$_"));
}

// With its early callees inlined. All that is too much counts the same.
static unsigned cost_of(struct mp_early_inlining *inlining, uint32_t number, unsigned depth)
{
	const struct mp_inventory_function *function = &inlining->build->functions.items[number];
	uint16_t *known = &inlining->costs_plus_one.items[number];
	if (*known || depth == DEEPEST)
		return *known ? *known - 1U : 0;
	*known = MOST_IF_EARLY + 2; // for a call of itself
	uint64_t cost =
		(function->code_bytes + (uint64_t)CALL_COST * function->call_instructions) / MP_MAX(function->copies, 1);
	MP_EACH(call, &function->calls) {
		unsigned own = call->is_inlined ? cost_of(inlining, call->callee, depth + 1) : 0;
		cost += own <= MOST_IF_EARLY || is_private_to_its_caller(inlining->build, call->callee) ? own : CALL_COST;
	}
	*known = (uint16_t)(MP_MIN(cost, MOST_IF_EARLY + 1) + 1);
	return *known - 1U;
}

struct mp_error *mp_is_inlined_early(struct mp_early_inlining *inlining, uint32_t function, bool *is_early)
{
	MP_TRY(MP_RESIZE(&inlining->costs_plus_one, inlining->build->functions.count));
	*is_early = cost_of(inlining, function, 0) <= MOST_IF_EARLY || is_private_to_its_caller(inlining->build, function);
	return NULL;
}

void mp_early_inlining_deinit(struct mp_early_inlining *inlining)
{
	MP_VEC_FREE(&inlining->costs_plus_one);
}
