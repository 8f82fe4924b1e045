// What one thread has learnt of the program. Instructions and straight runs are described once and then go by small
// numbers, so threads rarely meet at the program's lock.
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
	bool is_in_prologue;   // or in an epilogue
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

/** A run that control cannot have taken has no pieces. */
struct mp_code_run {
	uint32_t first_piece, piece_count;
};

/** Shared by the caches of all threads. */
struct mp_shared_program {
	struct mp_program *program;
	/** Its kind says which frames are needed. Only its frames and names are written under this lock. */
	struct mp_counters *counters;
	pthread_mutex_t lock;
};

struct mp_code_cache {
	struct mp_shared_program *shared;
	MP_VEC(struct mp_code_site) sites;
	struct mp_keys addresses;
	mp_u32_vec site_of_address;
	struct mp_keys run_ends;
	MP_VEC(struct mp_code_run) runs; // beside `run_ends`
	MP_VEC(struct mp_piece) pieces;
	struct mp_stacks chains; // of the counters' frame ids, outermost first; the first is empty
	mp_u32_vec scratch;
};

MP_MUST_USE struct mp_error *mp_code_cache_init(struct mp_code_cache *cache, struct mp_shared_program *shared);
void mp_code_cache_deinit(struct mp_code_cache *cache);

MP_MUST_USE struct mp_error *mp_site_at(struct mp_code_cache *cache, uint64_t address, mp_site_id *site);
/** MP_NO_CALL_SITE if no call returns to `site`. External code returns to external code. */
MP_MUST_USE struct mp_error *mp_call_site_of(struct mp_code_cache *cache, mp_site_id site, mp_site_id *call);
/** The last instruction that runs whenever the one at `site` does. */
MP_MUST_USE struct mp_error *mp_block_end_of(struct mp_code_cache *cache, mp_site_id site, mp_site_id *end);
/** As mp_branch_fits. */
bool mp_cached_code_fits(struct mp_code_cache *cache, uint64_t from, uint64_t to);
/** Fills in the site's two lists of frames. */
MP_MUST_USE struct mp_error *mp_describe_site(struct mp_code_cache *cache, mp_site_id site);
/** Yields an index into `runs`. */
MP_MUST_USE struct mp_error *mp_run_between(struct mp_code_cache *cache, mp_site_id first, mp_site_id last,
											uint32_t *run);

#endif
