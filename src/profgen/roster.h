// The binaries that may get a profile under --all-binaries: those that were given, and those that recordings lead to.
// None is opened for profiling before a sample reaches it.
#ifndef MP_PROFGEN_ROSTER_H
#define MP_PROFGEN_ROSTER_H

#include "model/profile.h"
#include "profgen/collect.h"
#include "profgen/program.h"

#define MP_NO_RECORDED_ID "no build id was recorded for it"

/** A binary, and what is made of its samples. */
struct mp_subject {
	struct mp_program program;
	struct mp_counters counters;
	struct mp_profile profile;
};

struct mp_candidate {
	struct mp_binary *binary;
	struct mp_subject subject;
	struct mp_log log;        // of what concerns it alone
	struct mp_error *failure; // why it gets no profile
	const char *output;
	uint64_t samples; // that were taken in it, by the weights of the inputs

	struct mp_code_segment *segments;
	struct mp_wanted_binary wanted;
	bool is_confirmed;              // it was given, or some recording has its build id
	bool is_matched_blindly;        // to a file for which a recording has no build id
	struct mp_collector *collector; // NULL until it is opened
	struct mp_error *first_unusable;
	bool has_begun; // on the recording that is being read
};

typedef MP_VEC(struct mp_candidate *) mp_candidates;

/** Set the first four fields, and then gather it. */
struct mp_roster {
	const struct mp_load_options *load;
	const struct mp_collect_options *options;
	/** Opens the subject's program. It is called from the threads of a scan, for one binary at a time. */
	struct mp_error *(*open)(void *context, struct mp_candidate *candidate);
	void *context;

	mp_candidates candidates;
	MP_VEC(struct mp_wanted_binary) wanted; // of those that were given
	mp_candidates numbered;                 // as the recording that is being read numbers them
	pthread_mutex_t lock;                   // for all of it, during a scan
	bool has_run_out;                       // of memory, maybe halfway through opening a candidate

	struct mp_common_kind kind;
	uint64_t samples;         // of all recordings, by their weights
	struct mp_tallies strays; // those in the files that are no candidate, by path and build id
};

/** Enters the binaries of `load`. */
MP_MUST_USE struct mp_error *mp_roster_gather(struct mp_roster *roster);
/** For the next recording, which it will number anew. */
struct mp_recording_filter mp_roster_filter(struct mp_roster *roster);
/** For any thread of the scan. Begins the candidate of that number if this is its first sample. `*unwinder` is NULL if
 * it has failed. */
MP_MUST_USE struct mp_error *mp_roster_unwinder(struct mp_roster *roster, const struct mp_pass *pass, uint32_t number,
												unsigned worker, struct mp_unwinder **unwinder);
/** After the last recording: each candidate then has finished counters, or a failure. */
MP_MUST_USE struct mp_error *mp_roster_finish(struct mp_roster *roster);
/** Whether a candidate that has not failed is the build of these samples, but was found only after them. */
bool mp_is_found_too_late(const struct mp_roster *roster, const struct mp_tally *stray);
/** Leaves the first four fields. */
void mp_roster_deinit(struct mp_roster *roster);

/** Takes over `error`, which may be NULL, and keeps the first. Only a lack of memory comes back. */
MP_MUST_USE struct mp_error *mp_pass_over(struct mp_candidate *candidate, struct mp_error *error);
/** Releases all but the profile. */
void mp_subject_close(struct mp_subject *subject);
void mp_subject_deinit(struct mp_subject *subject);

#endif
