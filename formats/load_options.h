// How inputs are read, whatever the job.
#ifndef MP_FORMATS_LOAD_OPTIONS_H
#define MP_FORMATS_LOAD_OPTIONS_H

#include "binary/binaries.h"
#include "model/heap/heat.h"
#include "model/view/libraries.h"

/** All zeros is the default. */
struct mp_load_options {
	uint64_t threads; // as asked for; see mp_thread_count
	bool uses_libyaml_only;
	bool is_like_llvm;                      // LLVM 22's answer is wanted, where ours is better
	bool keeps_histograms;                  // of a lone raw profile, which only YAML has room for
	mp_schema skipped_metrics;              // of raw profiles, since the output has no room for them
	struct mp_binaries *binaries;           // for addresses and names; may be NULL or empty
	const struct mp_thresholds *thresholds; // of all classes, those in YAML too; NULL for clang's defaults
	struct mp_library_globs libraries;
	uint64_t counter_base; // what the addresses of an unsymbolized profile count from

	// For recordings.
	const char *event; // NULL for the one with most samples
	bool has_pid;
	int32_t pid;
	bool finds_binaries; // those that the recording names, which are then added to `binaries`
};

static inline bool mp_has_binaries(const struct mp_load_options *options)
{
	return options->binaries && options->binaries->list.count;
}

#endif
