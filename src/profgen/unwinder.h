// The virtual unwinder, one to a thread. It replays a sample's branches backwards and undoes each on the call stack, so
// that every range and branch is counted under the callers that it ran with.
//
// Hot code repeats itself, so the unwinder is an automaton that grows as it runs. Undoing one branch in one state is a
// step, which is worked out once and from then on only counted; and a step remembers the one that followed it, which
// mostly spares the look-up too. Contexts are not built until the steps are handed in to the counters. That happens
// whenever they fill their table, so memory does not follow the length of the recording.
#ifndef MP_PROFGEN_UNWINDER_H
#define MP_PROFGEN_UNWINDER_H

#include "binary/code/fit.h"
#include "formats/perf/recording.h"
#include "profgen/code_cache.h"
#include "profgen/collect.h"
#include "profgen/translator.h"

/** What is learnt of one recording. Ranges and branches count in periods, and samples by their number. */
struct mp_outcomes {
	struct mp_books books;
	uint64_t periods; // of the samples that were used
	struct mp_fit fit;
	uint64_t stacks_cut_short, lone_branches;
	uint64_t unknown_caller; // the highest call with no source that hid callers with one, or 0
};

/** What the unwinders of all threads work on. */
struct mp_unwinding {
	struct mp_shared_program shared;
	const struct mp_collect_options *options;
	uint32_t binary;                       // its number in the recording
	bool drops_prologues, ignores_periods; // under --like-llvm
	size_t table_size;                     // of steps, and of nodes in the call tree, between two flushes
	pthread_mutex_t contexts_lock, ranges_lock, branches_lock; // for these parts of the counters
	struct mp_error *put_off;                                  // by mp_try_look_up_frames, under the shared lock
};

/** The place in a sample's history that the unwinder has got back to. */
struct mp_unwind_state {
	uint32_t callers;       // a node of the call tree
	mp_site_id top : 31;    // the source of the branch undone last; MP_NO_CALL_SITE before the first
	uint32_t is_broken : 1; // the history had a gap, so the callers are unknown from here on
};

struct mp_step {
	uint64_t from, to; // the binary's addresses, not yet known to be instructions
	struct mp_unwind_state before, after;
	uint64_t count;
	uint32_t next;       // the step that followed it last time
	uint32_t run : 31;   // from its target up to `before.top`, in the code cache; or MP_NO_RUN
	uint32_t enters : 1; // its target is an instruction
};

enum { MP_NO_RUN = INT32_MAX, MP_NO_CALLERS = 0 };

struct mp_stack_level {
	uint64_t frame;
	uint32_t callers; // down to this frame
	bool is_cut;
};

struct mp_unwinder {
	struct mp_unwinding *unwinding;
	struct mp_translator translator;
	struct mp_code_cache code;
	struct mp_keys call_tree; // a node is its parent and a call site
	MP_VEC(struct mp_step) steps;
	struct mp_index step_index;
	struct mp_outcomes outcomes;
	mp_u64_vec outside;                   // by the recording's file: the samples in it that are outside the binary
	MP_VEC(struct mp_stack_level) stack;  // the last sample's, outermost first; the next one mostly begins alike
	MP_VEC(struct mp_branch) unmarked;    // the last sample's branches, for BOLT
	struct mp_count_table mispredictions; // since the last flush
	mp_u64_vec hits;                      // by site, for samples without branch stacks
	struct mp_count_table pointer_calls;  // in the call stacks of those
};

MP_MUST_USE struct mp_error *mp_unwinder_init(struct mp_unwinder *unwinder, struct mp_unwinding *unwinding);
MP_MUST_USE struct mp_error *mp_unwind(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample);
/** Has the program describe the code that these unwinders have met, in one batch, if their contexts are by lines.
 * No other thread may be using the program. */
MP_MUST_USE struct mp_error *mp_look_up_frames(struct mp_unwinder *const *unwinders, size_t count);
/** The same while other threads unwind. Which damage it meets first depends on the threads, so from a failure on it
 * returns false, and leaves it to mp_look_up_frames to report the first damage in all that was sampled. */
bool mp_try_look_up_frames(struct mp_unwinder *unwinder);
/** After either, hands in what has been counted, and starts afresh. */
MP_MUST_USE struct mp_error *mp_unwinder_flush(struct mp_unwinder *unwinder);
void mp_unwinder_deinit(struct mp_unwinder *unwinder);

/** Adds the steps and hits to the counters, under their compressed and cut contexts. */
MP_MUST_USE struct mp_error *mp_hand_in_steps(struct mp_unwinder *unwinder);

/** Each gives a node of the call tree. The second leaves `callers` alone if they are unknown. */
MP_MUST_USE struct mp_error *mp_find_callers(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample,
											 mp_site_id leaf, uint32_t *callers);
MP_MUST_USE struct mp_error *mp_find_callers_in_prologue(struct mp_unwinder *unwinder,
														 const struct mp_perf_sample *sample, mp_site_id leaf,
														 uint32_t *callers);
/** Changes `callers` from those after a branch to those before it. */
MP_MUST_USE struct mp_error *mp_undo_on_stack(struct mp_unwinder *unwinder, mp_site_id from, mp_site_id to,
											  uint32_t *callers);

/** Adds to `pointer_calls`. */
MP_MUST_USE struct mp_error *mp_count_pointer_calls(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample,
													uint64_t weight);

// Arm SPE samples single branches. Some processors add an entry with no source, for the target of an earlier one.
static inline bool mp_has_lone_branch(const struct mp_perf_sample *sample)
{
	return sample->branch_count == 1 || (sample->branch_count == 2 && !sample->branches[1].from);
}

static inline uint32_t mp_call_parent(const struct mp_unwinder *unwinder, uint32_t node)
{
	return (uint32_t)(unwinder->call_tree.list.items[node] >> 32);
}

static inline mp_site_id mp_call_site_in(const struct mp_unwinder *unwinder, uint32_t node)
{
	return (mp_site_id)unwinder->call_tree.list.items[node];
}

#endif
