/* libmpconv: heap (MemProf) and CPU sample profiles for LLVM's optimiser.
 *
 * - A function that can fail returns an error, which the caller destroys, or NULL. Results come last.
 * - The library never prints, never exits and keeps no global state. Running out of memory is an error like any other.
 * - A call needs up to 2048 KiB of stack, for the deepest inlining and the longest names within the limits.
 * - A C++ exception may leave a callback. The call then releases what it had made.
 * - Any number of threads may use a profile through `const` pointers while none changes it.
 * - Options may be NULL. Otherwise zero the struct and set `size` to its sizeof; a zero field means the default.
 * - A struct that is handed to a callback is valid during that call, and may gain fields at its end in later releases.
 */
#ifndef MPCONV_H
#define MPCONV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/** "MAJOR.MINOR.PATCH" of the library that is running. */
const char *mpconv_version(void);

/* Errors and findings */

struct mpconv_error;

/** "FILE:LINE: cause; remedy". It holds paths and names as they are, so escape it for display. */
const char *mpconv_error_message(const struct mpconv_error *error);
/** Later releases may add kinds. */
enum mpconv_error_kind {
	MPCONV_BAD_INPUT,      /* a file is damaged, or breaks the rules of its format */
	MPCONV_BAD_REQUEST,    /* an option or an argument is wrong */
	MPCONV_MISMATCH,       /* a file is no profile, or does not go with the other inputs or the binaries */
	MPCONV_UNSUPPORTED,    /* a version, a packing or a feature that this release does not read */
	MPCONV_OVER_LIMIT,     /* input is larger than a stated limit */
	MPCONV_NOT_FOUND,      /* a path leads to nothing */
	MPCONV_SYSTEM_FAILURE, /* reading or writing failed, as for want of permission or room */
	MPCONV_OUT_OF_MEMORY
};

enum mpconv_error_kind mpconv_error_kind_of(const struct mpconv_error *error);
bool mpconv_error_is_out_of_memory(const struct mpconv_error *error);
/** NULL is allowed. */
void mpconv_error_destroy(struct mpconv_error *error);

enum mpconv_severity { MPCONV_NOTE, MPCONV_WARNING, MPCONV_ERROR };

/** What a job has to say besides its result, such as data that a format cannot hold. */
struct mpconv_finding {
	const char *rule; /* a stable name */
	enum mpconv_severity severity;
	const char *message;
	uint64_t count;   /* of occurrences */
	const char *path; /* of the file that it is about, or NULL */
	uint64_t line;    /* in a text file, or 0 */
};

/** Hears a job's findings on the calling thread, before the job returns. */
struct mpconv_listener {
	void (*hear)(void *context, const struct mpconv_finding *finding);
	void *context;
};

/* Building a heap profile */

struct mpconv_profile;

typedef uint32_t mpconv_frame_id;
/** The CSId. */
typedef uint32_t mpconv_stack_id;

struct mpconv_frame {
	uint64_t function;    /* its GUID */
	uint32_t line_offset; /* from the function's first line; or a probe index */
	uint32_t column;      /* or a discriminator */
	bool is_inline;       /* inlined into the next frame outwards */
};

/** LLVM's field numbers. These are the four that clang uses; mpconv_metric_name knows the others. */
enum {
	MPCONV_ALLOC_COUNT = 1,
	MPCONV_TOTAL_SIZE = 5,
	MPCONV_TOTAL_LIFETIME = 10,
	MPCONV_TOTAL_LIFETIME_ACCESS_DENSITY = 23
};

struct mpconv_counter {
	uint32_t metric;
	uint64_t value;
};

/** The metric's key in YAML; NULL for 0 and past the last. */
const char *mpconv_metric_name(uint32_t metric);

/** An empty heap profile. */
struct mpconv_error *mpconv_profile_create(struct mpconv_profile **profile);
/** NULL is allowed. */
void mpconv_profile_destroy(struct mpconv_profile *profile);

/** Hashes a mangled name to its GUID, and keeps the name. */
struct mpconv_error *mpconv_profile_add_function(struct mpconv_profile *profile, const char *name, uint64_t *guid);
/** Equal frames get one id. */
struct mpconv_error *mpconv_profile_add_frame(struct mpconv_profile *profile, const struct mpconv_frame *frame,
											  mpconv_frame_id *id);
/** Leaf first. Equal stacks get one id. */
struct mpconv_error *mpconv_profile_add_stack(struct mpconv_profile *profile, const mpconv_frame_id *frames,
											  size_t depth, mpconv_stack_id *id);
/** Appends a site to the function's record. clang looks for an allocation in the record of each function from the
 * leaf up to the first that is not inline, so add it to each. A counter that is left out is 0. */
struct mpconv_error *mpconv_profile_add_alloc_site(struct mpconv_profile *profile, uint64_t function,
												   mpconv_stack_id stack, const struct mpconv_counter *counters,
												   size_t counter_count);
/** `stack` is the call's own inline chain. */
struct mpconv_error *mpconv_profile_add_call_site(struct mpconv_profile *profile, uint64_t function,
												  mpconv_stack_id stack, const uint64_t *callees, size_t callee_count);

/* Walking. A visitor returns false to stop, and must not change the profile. */

enum mpconv_kind { MPCONV_HEAP_PROFILE, MPCONV_SAMPLE_PROFILE };
enum mpconv_class { MPCONV_NOT_COLD, MPCONV_COLD, MPCONV_HOT };

enum mpconv_kind mpconv_profile_kind(const struct mpconv_profile *profile);
/** The mangled name, which lives as long as the profile; NULL if it is unknown. */
const char *mpconv_profile_function_name(const struct mpconv_profile *profile, uint64_t guid);
/** False if there is no such frame. */
bool mpconv_profile_frame(const struct mpconv_profile *profile, mpconv_frame_id id, struct mpconv_frame *frame);
/** The frames, leaf first, valid until the profile is next changed; NULL if there is no such stack. */
const mpconv_frame_id *mpconv_profile_stack(const struct mpconv_profile *profile, mpconv_stack_id id, size_t *depth);

struct mpconv_site {
	uint64_t function; /* whose record it is in */
	mpconv_stack_id stack;
	bool is_allocation;                    /* else a call */
	const struct mpconv_counter *counters; /* by rising metric */
	size_t counter_count;
	const uint64_t *callees;
	size_t callee_count;
};

/** Visits the sites of a heap profile as they are stored. */
void mpconv_profile_each_site(const struct mpconv_profile *profile,
							  bool (*visit)(void *context, const struct mpconv_site *site), void *context);

struct mpconv_context {
	const struct mpconv_frame *frames; /* leaf first */
	size_t depth;
	uint64_t weight;        /* bytes or samples */
	uint64_t allocations;   /* 0 in a sample profile */
	enum mpconv_class heat; /* by clang's default thresholds */
};

/** Visits each call stack of a profile of either kind once, with its sums. */
struct mpconv_error *mpconv_profile_each_context(const struct mpconv_profile *profile,
												 bool (*visit)(void *context, const struct mpconv_context *item),
												 void *context);

/* Reading and writing */

struct mpconv_read_options {
	size_t size;
	struct mpconv_listener listener;
	/** Programs, libraries, debug files or directories of them, ending with NULL. A raw profile needs them; any other
	 * takes names from them. */
	const char *const *binaries;
	const char *const *debug_dirs; /* ending with NULL; by default /usr/lib/debug */
	/** For mpconv_profile_read_all: files that name more inputs, one a line as PATH or WEIGHT,PATH; ending with NULL.
	 */
	const char *const *input_lists;
};

/** The format is told from the content, which may be gzip or zstd data. "-" is standard input, and a directory stands
 * for the sum of the profiles in it. */
struct mpconv_error *mpconv_profile_read(const char *path, const struct mpconv_read_options *options,
										 struct mpconv_profile **profile);
/** Adds up files and directories as the commands do. `paths` ends with NULL, and may be NULL. */
struct mpconv_error *mpconv_profile_read_all(const char *const *paths, const struct mpconv_read_options *options,
											 struct mpconv_profile **profile);
struct mpconv_error *mpconv_profile_read_memory(const void *bytes, size_t size,
												const struct mpconv_read_options *options,
												struct mpconv_profile **profile);

enum mpconv_format {
	MPCONV_FORMAT_DEFAULT, /* indexed or extbinary, by the profile's kind */
	MPCONV_FORMAT_INDEXED,
	MPCONV_FORMAT_YAML,
	MPCONV_FORMAT_SAMPLE_TEXT,
	MPCONV_FORMAT_SAMPLE_EXTBINARY,
	MPCONV_FORMAT_SAMPLE_BINARY,
	MPCONV_FORMAT_FOLDED,
	MPCONV_FORMAT_PPROF,
	MPCONV_FORMAT_HTML,
	MPCONV_FORMAT_GCOV /* for the GCC that reads the input, or else for GCC 12 to 15 */
};

enum mpconv_memprof_version {
	MPCONV_MEMPROF_DEFAULT,
	MPCONV_MEMPROF_V0,
	MPCONV_MEMPROF_V1,
	MPCONV_MEMPROF_V2,
	MPCONV_MEMPROF_V3,
	MPCONV_MEMPROF_V4
};

enum mpconv_write_flag {
	MPCONV_WRITE_FULL_SCHEMA = 1, /* indexed: all 27 fields */
	MPCONV_WRITE_PLAIN = 2,       /* indexed: no annex */
	MPCONV_WRITE_NAMES = 4,       /* YAML: names for GUIDs */
	MPCONV_WRITE_MD5 = 8,         /* extbinary: GUIDs for names */
	MPCONV_WRITE_COMPRESSED = 16  /* extbinary */
};

struct mpconv_write_options {
	size_t size;
	struct mpconv_listener listener;
	enum mpconv_format format;
	enum mpconv_memprof_version memprof_version;
	uint32_t clang; /* the release that is to read an indexed file */
	uint32_t flags; /* of enum mpconv_write_flag */
};

/** The file appears whole or not at all. "-" is standard output. */
struct mpconv_error *mpconv_profile_write(const struct mpconv_profile *profile, const char *path,
										  const struct mpconv_write_options *options);
/** Release `*bytes` with free. */
struct mpconv_error *mpconv_profile_write_memory(const struct mpconv_profile *profile,
												 const struct mpconv_write_options *options, void **bytes,
												 size_t *size);

/* Merging */

struct mpconv_merge_options {
	size_t size;
	struct mpconv_listener listener;
	const uint64_t *weights; /* one for each profile, at least 1; by default 1 */
};

/** Adds up profiles of one kind, as `mpconv merge` does. */
struct mpconv_error *mpconv_merge(const struct mpconv_profile *const *profiles, size_t count,
								  const struct mpconv_merge_options *options, struct mpconv_profile **sum);

/* What both gates have. An option does what the command's option of that name does. Lists end with NULL. */

/** What is cold and hot, as clang takes it after -mllvm. 0 is clang's default, and a negative number stands for 0. */
struct mpconv_thresholds {
	size_t size;
	double cold_density;           /* -memprof-lifetime-access-density-cold-threshold */
	int64_t cold_lifetime_seconds; /* -memprof-ave-lifetime-cold-threshold */
	int64_t hot_density;           /* -memprof-min-ave-lifetime-access-density-hot-threshold */
	uint64_t uses_hot_hints;       /* -memprof-use-hot-hints, if not 0 */
};

/** Where to look in the sources of the later build. This struct never grows. */
struct mpconv_place {
	/** NULL if it is unknown. It is relative to the option `repository`, or else as the debug information has it. */
	const char *file;
	uint32_t line, column; /* the column is 0 if it is unknown */
};

/** A line of the file of budgets, and what a run spends of it. */
struct mpconv_budget {
	const char *what;
	uint64_t line;
	double limit, amount; /* bytes, or percent */
	bool is_share, is_ok;
};

/* Verifying */

/** The figures of one profile. Those that were not measured are 0. */
struct mpconv_verdict {
	const char *path; /* NULL for a profile that was made in memory */
	bool is_ok, is_checked;
	bool has_hints, has_freshness; /* each needs `binaries`, and the first a heap profile */
	uint64_t runs, left_out_bytes; /* of a heap profile */
	double hinted_percent;         /* of the hinted and the lost bytes together; 0 if there are none */
	uint64_t cold_bytes;           /* the sum of the next three */
	uint64_t hinted_bytes, lost_bytes, never_bytes;
	double match_percent;
	uint64_t judged_weight, fresh_weight; /* bytes or samples */
};

enum mpconv_loss_kind {
	MPCONV_HINT_LOST,  /* it is cold, and this build gives it no hint, though one could */
	MPCONV_HINT_NEVER, /* it is cold, and no build could */
	MPCONV_STALE       /* it has a frame that the build lacks; it may be one of those two as well */
};

/** A context that a build does not serve. */
struct mpconv_loss {
	enum mpconv_loss_kind kind;
	const char *cause;   /* a stable name, as in the command's JSON */
	uint64_t context_id; /* clang's */
	uint64_t weight;     /* bytes or samples */
	uint64_t function;   /* the one to blame */
	const char *function_name;
	struct mpconv_place place;
};

struct mpconv_verify_options {
	size_t size;
	struct mpconv_listener listener;
	const char *const *binaries; /* as for reading; with them, hints and freshness are measured */
	const char *const *debug_dirs;
	const char *const *ignored_rules; /* each "RULE" or "RULE:GLOB" */
	double min_match_percent;
	uint32_t clang;     /* the release that must read a file */
	uint32_t is_strict; /* if not 0, warnings fail too */
	double min_hinted_percent;
	const struct mpconv_thresholds *thresholds;
	const char *budgets; /* the file's path */
	const char *const *libraries;
	const char *repository;
	/* For a sample profile by lines: the build that it was made with, and the sources of both builds. */
	const char *const *before_binaries;
	const char *before_source, *source;
	/* Each may be NULL, and gets the listener's context. A profile's verdict comes first, then its findings and
	 * budgets, and then its missed hints and its stale contexts, each the heaviest first, until `see_loss` is false. */
	void (*see_verdict)(void *context, const struct mpconv_verdict *verdict);
	void (*see_budget)(void *context, const struct mpconv_budget *budget);
	bool (*see_loss)(void *context, const struct mpconv_loss *loss);
};

/** A fault of the file is a finding and clears `*is_ok`. An error means that the file could not be checked. Of
 * a directory, each profile is checked. */
struct mpconv_error *mpconv_verify_file(const char *path, const struct mpconv_verify_options *options, bool *is_ok);
/** The checks that need no file: meaning, budgets, hints and freshness. */
struct mpconv_error *mpconv_profile_verify(const struct mpconv_profile *profile,
										   const struct mpconv_verify_options *options, bool *is_ok);

/* Comparing */

enum mpconv_change_kind { MPCONV_GROWN, MPCONV_SHRUNK, MPCONV_NEW, MPCONV_REMOVED, MPCONV_FLIPPED, MPCONV_RETAINED };

/** What a gate can fail on. */
enum {
	MPCONV_ON_GROWN = 1 << MPCONV_GROWN,
	MPCONV_ON_SHRUNK = 1 << MPCONV_SHRUNK,
	MPCONV_ON_NEW = 1 << MPCONV_NEW,
	MPCONV_ON_REMOVED = 1 << MPCONV_REMOVED,
	MPCONV_ON_FLIPPED = 1 << MPCONV_FLIPPED,
	MPCONV_ON_RETAINED = 1 << MPCONV_RETAINED,
	MPCONV_ON_TOTAL = 64,
	MPCONV_ON_ANY = 127,   /* those above that can be found in such profiles */
	MPCONV_ON_BUDGET = 128 /* follows from the option `budgets` */
};

/** The contexts that changed for one cause. Amounts are means over the runs of a side. */
struct mpconv_change {
	enum mpconv_change_kind kind;
	uint64_t function;                  /* the one to look at; 0 for what has no frames, or is spread over everything */
	const char *function_name;          /* demangled, or else the GUID in hex; NULL when `function` is 0 */
	double weight_before, weight_after; /* bytes or samples */
	size_t context_count;
	double live_bytes_before, live_bytes_after; /* alive on average */
	bool fails;                                 /* it is among the reasons that the gate does */
	bool has_no_frames;
	struct mpconv_place place;          /* for code that is gone, the start of the nearest caller that is not */
	double events_before, events_after; /* allocations or samples */
	const char *former_name;            /* NULL unless the function was renamed */
	const char *budget;                 /* the `what` of one that covers it, or NULL */
};

/** A negative threshold stands for 0. */
struct mpconv_diff_options {
	size_t size;
	double min_share_percent;
	double min_change_percent;
	double max_total_growth_percent;
	uint64_t normalizes;     /* if not 0, the runs' lengths are ignored */
	uint64_t finds_retained; /* if not 0, mpconv_diff visits changes of the kind MPCONV_RETAINED too */
	struct mpconv_listener listener;
	uint64_t fail_on;    /* of MPCONV_ON_GROWN and the rest */
	const char *budgets; /* the file's path */
	/** May be NULL. It gets the visitor's context, after the changes. */
	void (*see_budget)(void *context, const struct mpconv_budget *budget);
	const char *value; /* "bytes", "allocations" or "samples" */
	double min_flip_share_percent;
	double noise_sigmas;
	double assumed_noise_percent;
	const struct mpconv_thresholds *thresholds;
	const char *const *libraries;
	const char *repository;
	const char *event; /* of recordings */
};

/** The runs of one release: either profiles, or files as for mpconv_profile_read_all, which may be perf recordings. */
struct mpconv_side {
	size_t size;
	const struct mpconv_profile *const *profiles;
	const char *const *paths;
	const char *const *input_lists;
	const char *const *binaries;
	const char *const *debug_dirs;
};

/** Set `size` as for options. After an error the rest is 0. */
struct mpconv_diff_result {
	size_t size;
	bool is_ok;
	enum mpconv_kind kind; /* recordings count as sample profiles */
	uint64_t failed_on;    /* of MPCONV_ON_GROWN and the rest */
	uint64_t runs_before, runs_after;
	double weight_before, weight_after; /* bytes or samples of one run, with what has no frames */
	double live_bytes_before, live_bytes_after;
	double similarity_percent;
};

/** Visits the changes that deserve attention, the most important first, and says whether the gate passes. The spread
 * of a side's runs shows the noise. A gate that could not measure is an error. `visit` and `result` may be NULL. */
struct mpconv_error *mpconv_diff_runs(const struct mpconv_side *before, const struct mpconv_side *after,
									  const struct mpconv_diff_options *options,
									  bool (*visit)(void *context, const struct mpconv_change *change), void *context,
									  struct mpconv_diff_result *result);
/** The same for one profile a side, without the result. */
struct mpconv_error *mpconv_diff(const struct mpconv_profile *before, const struct mpconv_profile *after,
								 const struct mpconv_diff_options *options,
								 bool (*visit)(void *context, const struct mpconv_change *change), void *context);

/* Rebasing */

/** A part of a profile. This struct never grows. */
struct mpconv_share {
	uint64_t contexts;
	uint64_t weight, cold_weight; /* bytes or samples */
};

/** What a rebase lost in one function for one cause. */
struct mpconv_lost_part {
	uint64_t function;
	const char *function_name; /* demangled, or else the GUID in hex */
	const char *cause;         /* a stable name, as in the command's JSON */
	struct mpconv_share share;
};

/** An option does what the option of that name does for `mpconv rebase`. Lists end with NULL. */
struct mpconv_rebase_options {
	size_t size;
	struct mpconv_listener listener;
	const char *const *binaries; /* of the later build */
	const char *const *debug_dirs;
	/* For a sample profile by lines: the build that it was made with, and the sources of both builds. */
	const char *const *before_binaries;
	const char *before_source, *source;
	const struct mpconv_thresholds *thresholds; /* for the cold weights of the result */
	/** May be NULL. It gets the listener's context and the heaviest loss first, until it is false. */
	bool (*see_loss)(void *context, const struct mpconv_lost_part *loss);
};

/** Set `size` as for options. After an error the rest is 0. */
struct mpconv_rebase_result {
	size_t size;
	struct mpconv_share unchanged, moved, renamed, rerouted, lost; /* together the whole profile */
	struct mpconv_share unjudged;       /* has frames in code that was not given, which stay as they are */
	struct mpconv_share no_longer_cold; /* now has the stack of a context that is not cold */
};

/** Carries the profile over to a later build. Its earlier ids of frames and stacks are then void. After an error it has
 * the contents that it had. `result` may be NULL. */
struct mpconv_error *mpconv_profile_rebase(struct mpconv_profile *profile, const struct mpconv_rebase_options *options,
										   struct mpconv_rebase_result *result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
