// Where each location of a function in a sample profile is in a later build: from a line and a discriminator to the
// items that have such code, through the diff of the two texts, and to the lines and discriminators of their partners.
#ifndef MP_MATCH_LINE_MOVES_H
#define MP_MATCH_LINE_MOVES_H

#include "match/helpers.h"

struct mp_line_target {
	uint32_t part; // 0 for the function itself, else one more than the number of a helper; MP_NO_ID for nowhere
	struct mp_sample_location at;
};

struct mp_line_move {
	struct mp_sample_location from;
	uint64_t callee; // as a spot has it; MP_CALLS_NOTHING where the location's count goes
	struct mp_line_target to;
};

/** All zeros leaves everything where it is. */
struct mp_line_moves {
	MP_VEC(struct mp_line_move) list;
	mp_helpers helpers;
	uint32_t pass_bits; // of a flow-sensitive discriminator, which stay as they are
	bool has_changed;   // so only what is listed has a place
	bool is_rewritten;  // so nothing is listed
	bool is_by_sources;
	bool guesses_discriminators; // since the later build has none
};

/** `function` is of the earlier build, and has a partner. */
MP_MUST_USE struct mp_error *mp_find_line_moves(struct mp_line_moves *moves, struct mp_builds *builds,
												const struct mp_pairing *pairing, uint32_t function);
/** Where a count goes: false if there is no target with this number, from 0. A line that was split has several.
 * The target is then nowhere if the line is still there, but has no code. */
bool mp_target_of_count(const struct mp_line_moves *moves, struct mp_sample_location at, size_t number,
						struct mp_line_target *target);
/** Where a call goes; false if it is no longer made. `callee` is the GUID that it has now, or MP_CALLS_ANYTHING. */
bool mp_target_of_call(const struct mp_line_moves *moves, struct mp_sample_location at, uint64_t callee,
					   struct mp_line_target *target);
void mp_line_moves_deinit(struct mp_line_moves *moves);

#endif
