#include "rebase/collisions.h"

// Without the inline flags, which clang ignores.
static uint64_t hash_of(const mp_frame_list *frames)
{
	uint64_t hash = 0;
	MP_EACH(frame, frames)
		hash = mp_hash_pair(hash ^ frame->function, (uint64_t)frame->line_offset << 32 | frame->column);
	return hash;
}

// The means are rounded away from cold.
static void add_context(struct mp_new_stack *stack, const struct mp_view *view, mp_context_id context)
{
	uint64_t count = MP_MAX(mp_context_value(view, context, MP_VALUE_ALLOCATIONS), 1);
	uint64_t density = mp_context_value(view, context, MP_VALUE_DENSITY);
	stack->lifetime = MP_MIN(stack->lifetime, mp_context_value(view, context, MP_VALUE_LIFETIME) / count);
	stack->density = MP_MAX(stack->density, density / count + (density % count > 0));
	stack->is_cold &= mp_context_heat(view, context) == MP_COLD;
	stack->contexts++;
}

struct mp_error *mp_find_collisions(struct mp_collisions *collisions, const struct mp_stack_carrier *carrier,
									struct mp_fates *fates)
{
	const struct mp_view *view = carrier->frames.view;
	MP_AUTO(mp_keys) hashes = {0};
	MP_AUTO_FREE mp_frame_list frames = {0};
	MP_TRY(MP_RESIZE(&collisions->stack_of, mp_context_count(view)));
	for (mp_context_id context = 0; context < mp_context_count(view); context++) {
		uint32_t *stack = &collisions->stack_of.items[context];
		MP_TRY(mp_carry_stack(carrier, context, NULL, &frames));
		MP_TRY(mp_keys_add(&hashes, hash_of(&frames), stack));
		if (*stack == collisions->stacks.count)
			MP_TRY(MP_PUSH(&collisions->stacks, (struct mp_new_stack){UINT64_MAX, .is_cold = true}));
		add_context(&collisions->stacks.items[*stack], view, context);
	}
	for (mp_context_id context = 0; context < mp_context_count(view); context++)
		if (mp_context_heat(view, context) == MP_COLD &&
			!collisions->stacks.items[collisions->stack_of.items[context]].is_cold)
			mp_add_share(&fates->demoted, mp_share_of_context(view, context));
	return NULL;
}

void mp_level_block(const struct mp_collisions *collisions, mp_context_id context, struct mp_block *block)
{
	const struct mp_new_stack *stack = &collisions->stacks.items[collisions->stack_of.items[context]];
	if (stack->contexts > 1)
		mp_limit_coldness(block, stack->lifetime, stack->density);
}

void mp_collisions_deinit(struct mp_collisions *collisions)
{
	MP_VEC_FREE(&collisions->stacks);
	MP_VEC_FREE(&collisions->stack_of);
}
