// How much longer the later runs were. The ratio of the totals would be thrown off by the very changes that are sought,
// so the parts of the program vote, by their numbers of allocations or samples. Each has the say of the smaller of its
// two shares, so that what changed has little.
//     parse 1,000 -> 3,000;  print 500 -> 1,500;  log 800 -> 24,000:  the scale is 3
#include "diff/match.h"
#include "diff/votes.h"

// The callers of a shared allocator vote apart, or the busiest would carry its whole vote. Which callers a sampled
// function has depends on inlining.
static uint64_t voter_of(const struct mp_matched_side *own, mp_context_id context)
{
	struct mp_stack stack = mp_context_stack(own->view, context);
	size_t head = mp_context_head(own->view, context), end = head + (own->view->kind->is_sampled ? 1 : 2);
	uint64_t key = 0;
	for (size_t level = head; level < MP_MIN(stack.depth, end); level++)
		key = key << 32 | (own->frames[stack.frames[level]].function + 1);
	return key;
}

struct voter {
	struct mp_diff_tally tally[MP_SIDES];
};

struct mp_error *mp_estimate_scale(struct mp_matching *matching)
{
	MP_AUTO(mp_keys) keys = {0};
	MP_AUTO_FREE MP_VEC(struct voter) voters = {0};
	struct mp_diff_tally total[MP_SIDES] = {0};
	MP_EACH_SIDE(side) {
		const struct mp_matched_side *own = &matching->sides[side];
		for (mp_context_id context = 0; context < mp_context_count(own->view); context++) {
			uint32_t voter;
			MP_TRY(mp_keys_add(&keys, voter_of(own, context), &voter));
			MP_TRY(MP_RESIZE(&voters, keys.list.count));
			struct mp_diff_tally tally = mp_context_tally(own->runs, context);
			mp_tally_add(&voters.items[voter].tally[side], tally);
			mp_tally_add(&total[side], tally);
		}
	}
	if (total[MP_BEFORE].events * total[MP_BEFORE].weight == 0 || total[MP_AFTER].events * total[MP_AFTER].weight == 0)
		return NULL;

	MP_AUTO_FREE mp_votes votes = {0};
	MP_EACH(voter, &voters) {
		struct mp_diff_tally before = voter->tally[MP_BEFORE], after = voter->tally[MP_AFTER];
		if (MP_MIN(before.events, after.events) > 0 && MP_MAX(before.events, after.events) >= MP_TELLING_EVENTS)
			MP_TRY(MP_PUSH(
				&votes, (struct mp_vote){after.events / before.events, MP_MIN(before.weight / total[MP_BEFORE].weight,
																			  after.weight / total[MP_AFTER].weight)}));
	}
	matching->scale = mp_typical_value(&votes, total[MP_AFTER].events / total[MP_BEFORE].events);
	return NULL;
}
