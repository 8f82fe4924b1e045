// What one thread has learnt of the program. Instructions and straight runs are described once and then go by small
// numbers, so threads rarely meet at the lock.
#ifndef MP_PROFGEN_CODE_CACHE_H
#define MP_PROFGEN_CODE_CACHE_H

#include "model/sample/counters.h"
#include "profgen/program.h"

#include <pthread.h>

typedef uint32_t mp_site_id;

enum {
	MP_EXTERNAL_SITE, // any address that is no instruction of the binary
	MP_NO_CALL_SITE,  // stands in for the call before a return address that has none
};

/** An instruction. Its two lists of frames are ids in the cache's `chains`, and are empty if it has no source. */
struct mp_code_site {
	uint64_t address;
	enum mp_flow flow;
	uint8_t size;
	bool is_in_prologue; // or in an epilogue
	bool calls_pointer;
	mp_site_id call_site;  // that returns to it; MP_NO_ID until asked for
	mp_stack_id as_caller; // what it adds to the contexts of its callees; MP_NO_ID until asked for
	mp_stack_id as_leaf;   // the end of its own line context
	mp_site_id block_end;  // MP_EXTERNAL_SITE until asked for
};

/** A part of a run whose instructions have one context. */
struct mp_piece {
	uint64_t first, last;
	mp_stack_id leaf; // as a site's `as_leaf`
};

struct mp_code_run {
	bool is_possible;                  // control can take it
	uint32_t first_piece, piece_count; // none if it is not, or until the runs are cut
};

/** Shared by the caches of all threads. */
struct mp_shared_program {
	struct mp_program *program;
	struct mp_counters *counters; // its kind says which frames are needed
	pthread_mutex_t lock;         // for the frames and names of the counters, and to describe more of the program
};

struct mp_code_cache {
	struct mp_shared_program *shared;
	MP_VEC(struct mp_code_site) sites;
	struct mp_keys addresses;
	mp_u32_vec site_of_address;
	struct mp_keys run_ends;
	MP_VEC(struct mp_code_run) runs; // beside `run_ends`
	MP_VEC(struct mp_piece) pieces;
	struct mp_stacks chains;  // of the counters' frame ids, outermost first; the first is empty
	mp_u32_vec leaf_of_scope; // by its number: a chain, or the empty one until asked for
	mp_u32_vec scratch;
	size_t wanted_sites, wanted_runs, cut_runs; // how many of the first have had these steps
};

MP_MUST_USE struct mp_error *mp_code_cache_init(struct mp_code_cache *cache, struct mp_shared_program *shared);
void mp_code_cache_deinit(struct mp_code_cache *cache);

MP_MUST_USE struct mp_error *mp_site_at(struct mp_code_cache *cache, uint64_t address, mp_site_id *site);
/** MP_NO_CALL_SITE if no call returns to `site`. External code returns to external code. */
MP_MUST_USE struct mp_error *mp_call_site_of(struct mp_code_cache *cache, mp_site_id site, mp_site_id *call);
/** The last instruction that runs whenever the one at `site` does. */
MP_MUST_USE struct mp_error *mp_block_end_of(struct mp_code_cache *cache, mp_site_id site, mp_site_id *end);
/** Yields an index into `runs`. */
MP_MUST_USE struct mp_error *mp_run_between(struct mp_code_cache *cache, mp_site_id first, mp_site_id last,
											uint32_t *run);

// By lines, frames are looked up in a batch for all that is new in the cache. These come before that, and after it.

/** As mp_want_sources, for the sites and the runs. It changes the program. */
MP_MUST_USE struct mp_error *mp_want_cached_sources(struct mp_code_cache *cache);
/** Gives the runs their pieces. */
MP_MUST_USE struct mp_error *mp_cut_runs(struct mp_code_cache *cache);
/** Fills in the site's two lists of frames. */
MP_MUST_USE struct mp_error *mp_describe_site(struct mp_code_cache *cache, mp_site_id site);

#endif
