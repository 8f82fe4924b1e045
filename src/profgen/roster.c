#include "profgen/roster.h"

#include "base/identity.h"
#include "symbolize/recording.h"

// Fewer say nothing of a library that a program merely passed through.
enum { LEAST_SAMPLES = 10 };

void mp_subject_close(struct mp_subject *subject)
{
	mp_counters_deinit(&subject->counters);
	mp_program_deinit(&subject->program);
	*subject = (struct mp_subject){.profile = subject->profile};
}

void mp_subject_deinit(struct mp_subject *subject)
{
	mp_subject_close(subject);
	mp_profile_deinit(&subject->profile);
	*subject = (struct mp_subject){0};
}

void mp_roster_deinit(struct mp_roster *roster)
{
	MP_EACH(entry, &roster->candidates) {
		struct mp_candidate *candidate = *entry;
		mp_collector_destroy(candidate->collector);
		mp_subject_deinit(&candidate->subject);
		mp_log_deinit(&candidate->log);
		mp_error_destroy(candidate->failure);
		mp_error_destroy(candidate->first_unusable);
		free(candidate->segments);
		free(candidate);
	}
	MP_VEC_FREE(&roster->candidates);
	MP_VEC_FREE(&roster->wanted);
	MP_VEC_FREE(&roster->numbered);
	mp_tallies_deinit(&roster->strays);
	*roster = (struct mp_roster){roster->load, roster->options, roster->open, roster->context};
}

struct mp_error *mp_pass_over(struct mp_candidate *candidate, struct mp_error *error)
{
	if (candidate->failure || mp_error_is_out_of_memory(error))
		return mp_only_out_of_memory(error);
	candidate->failure = error;
	return NULL;
}

static struct mp_error *enter(struct mp_roster *roster, struct mp_binary *binary, struct mp_candidate **candidate)
{
	MP_TRY(MP_RESERVE(&roster->candidates, roster->candidates.count + 1));
	MP_TRY(MP_ALLOCATE(candidate, 1));
	roster->candidates.items[roster->candidates.count++] = *candidate;
	(*candidate)->binary = binary;
	return NULL;
}

static struct mp_error *describe(struct mp_roster *roster, struct mp_candidate *candidate)
{
	if (candidate->segments || !candidate->binary->has_code)
		return NULL;
	return mp_describe_binary(roster->load->binaries, candidate->binary, &candidate->segments, &candidate->wanted);
}

// Without a build id, a file that is reached twice would be two binaries, of which one had no samples.
static bool is_repeat(const struct mp_roster *roster, const struct mp_binary *binary)
{
	struct stat file, other;
	if (binary->build_id.size || stat(binary->path, &file) != 0)
		return false;
	MP_EACH(candidate, &roster->candidates) {
		const struct mp_binary *known = (*candidate)->binary;
		if (mp_str_equal(known->name, binary->name) && stat(known->path, &other) == 0 && mp_same_file(&file, &other))
			return true;
	}
	return false;
}

static struct mp_error *gather(struct mp_roster *roster, bool are_named)
{
	MP_EACH(binary, &roster->load->binaries->list) {
		struct mp_candidate *candidate;
		if ((*binary)->is_named != are_named || is_repeat(roster, *binary))
			continue;
		MP_TRY(enter(roster, *binary, &candidate));
		MP_TRY(describe(roster, candidate));
		// A debug file waits for a recording to lead to its code.
		candidate->is_confirmed = !(*binary)->is_found && candidate->wanted.segment_count;
		if (!candidate->is_confirmed)
			continue;
		MP_TRY(MP_PUSH(&roster->wanted, candidate->wanted));
		MP_TRY(MP_PUSH(&roster->numbered, candidate));
	}
	return NULL;
}

// Where only names can match, the first wins, and that should be one that the user named.
struct mp_error *mp_roster_gather(struct mp_roster *roster)
{
	roster->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	MP_TRY(gather(roster, true));
	return gather(roster, false);
}

static struct mp_candidate *of_build(const struct mp_roster *roster, struct mp_str build_id)
{
	MP_EACH(candidate, &roster->candidates) {
		const struct mp_wanted_binary *wanted = &(*candidate)->wanted;
		if (build_id.size && wanted->build_id.size &&
			!mp_file_is_other_build(&(struct mp_mapped_file){.build_id = build_id}, wanted))
			return *candidate;
	}
	return NULL;
}

static struct mp_error *look_at_path(struct mp_roster *roster, const struct mp_mapped_file *file,
									 struct mp_candidate **found)
{
	struct mp_binary *binary;
	MP_TRY(mp_binaries_add_found(roster->load->binaries, file->path.data, &binary));
	if (!binary || mp_file_is_other_build(file, &(struct mp_wanted_binary){.build_id = binary->build_id}))
		return NULL;
	MP_EACH(candidate, &roster->candidates)
		*found = (*candidate)->binary == binary ? *candidate : *found;
	if (!*found)
		MP_TRY(enter(roster, binary, found));
	return describe(roster, *found);
}

static struct mp_error *find_locked(struct mp_roster *roster, const struct mp_mapped_file *file,
									struct mp_wanted_binary *found)
{
	struct mp_candidate *candidate = of_build(roster, file->build_id);
	if (!candidate)
		MP_TRY(look_at_path(roster, file, &candidate));
	if (!candidate || !candidate->wanted.segment_count)
		return NULL;
	*found = candidate->wanted;
	MP_EACH(known, &roster->numbered)
		if (*known == candidate)
			return NULL;
	return MP_PUSH(&roster->numbered, candidate);
}

static struct mp_error *find(void *context, const struct mp_mapped_file *file, struct mp_wanted_binary *found)
{
	struct mp_roster *roster = context;
	pthread_mutex_lock(&roster->lock);
	struct mp_error *error = find_locked(roster, file, found);
	pthread_mutex_unlock(&roster->lock);
	return error;
}

struct mp_recording_filter mp_roster_filter(struct mp_roster *roster)
{
	MP_EACH(candidate, &roster->numbered)
		(*candidate)->has_begun = false;
	roster->numbered.count = roster->wanted.count;
	return (struct mp_recording_filter){roster->wanted.items, roster->wanted.count,
										.finder = {roster->load->finds_binaries ? find : NULL, roster, true}};
}

static struct mp_error *open_candidate(struct mp_roster *roster, struct mp_candidate *candidate)
{
	struct mp_subject *subject = &candidate->subject;
	MP_TRY(roster->open(roster->context, candidate));
	if (!mp_str_equal(subject->program.build_id, candidate->binary->build_id))
		return mp_fail_as(MP_MISMATCH, MP_FILE(candidate->binary->path),
						  "it was rebuilt while the recording was read; try again when the build has finished");
	return mp_collector_create(&subject->counters, &subject->program, roster->options, &candidate->log,
							   &candidate->collector);
}

static struct mp_error *begin(struct mp_roster *roster, const struct mp_pass *pass, uint32_t number)
{
	struct mp_candidate *candidate = roster->numbered.items[number];
	if (!candidate->collector && !candidate->failure) {
		MP_TRY(mp_pass_over(candidate, open_candidate(roster, candidate)));
		if (candidate->failure)
			mp_subject_deinit(&candidate->subject);
	}
	if (candidate->failure || candidate->has_begun)
		return NULL;
	MP_TRY(mp_collector_begin(candidate->collector, pass, number));
	candidate->has_begun = true;
	return NULL;
}

struct mp_error *mp_roster_unwinder(struct mp_roster *roster, const struct mp_pass *pass, uint32_t number,
									unsigned worker, struct mp_unwinder **unwinder)
{
	pthread_mutex_lock(&roster->lock);
	const struct mp_candidate *candidate = roster->numbered.items[number];
	struct mp_error *error = roster->has_run_out ? mp_out_of_memory() : begin(roster, pass, number);
	roster->has_run_out = error;
	*unwinder = candidate->has_begun ? mp_collector_unwinder(candidate->collector, worker) : NULL;
	pthread_mutex_unlock(&roster->lock);
	return error;
}

static struct mp_error *finish(struct mp_candidate *candidate)
{
	struct mp_place place = MP_FILE(candidate->binary->path);
	if (!candidate->binary->has_code)
		return mp_fail_as(MP_MISMATCH, place,
						  "it is a debug file, and no recording leads to its code; give that with --binary too");
	// Whatever else is wrong with it, it may not be the file that ran.
	if (!candidate->is_confirmed && candidate->is_matched_blindly) {
		mp_error_destroy(candidate->failure);
		candidate->failure = NULL;
		return mp_fail_as(MP_MISMATCH, place,
						  MP_NO_RECORDED_ID "; record with --buildid-mmap, or give it with --binary");
	}
	if (candidate->failure)
		return NULL;
	uint64_t samples = candidate->subject.program.books.samples_taken;
	if (!samples && !candidate->first_unusable)
		return mp_fail_as(MP_MISMATCH, place, "it was never sampled; record a load that runs its code");
	if (!samples) {
		MP_SWAP(candidate->failure, candidate->first_unusable);
		return NULL;
	}
	if (samples < LEAST_SAMPLES && !candidate->binary->is_named)
		return mp_fail(place, "it has too few samples; record for longer, or name it with --binary");
	MP_TRY(mp_collector_finish(candidate->collector));
	return mp_counters_finish(&candidate->subject.counters);
}

struct mp_error *mp_roster_finish(struct mp_roster *roster)
{
	MP_EACH(entry, &roster->candidates) {
		struct mp_candidate *candidate = *entry;
		MP_TRY(mp_pass_over(candidate, finish(candidate)));
		mp_collector_destroy(candidate->collector);
		candidate->collector = NULL;
		if (candidate->failure)
			mp_subject_deinit(&candidate->subject);
	}
	return NULL;
}

bool mp_is_found_too_late(const struct mp_roster *roster, const struct mp_tally *stray)
{
	const struct mp_candidate *candidate = of_build(roster, stray->detail);
	return candidate && !candidate->failure;
}
