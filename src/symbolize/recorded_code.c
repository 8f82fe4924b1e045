#include "symbolize/recorded_code.h"

#include "base/parallel.h"
#include "base/units.h"
#include "model/sample/counters.h"

static bool is_confirmed(const struct mp_recording *recording, uint32_t binary)
{
	MP_EACH(file, &recording->processes.files)
		if (file->binary == binary && !file->build_id.size)
			return false;
	return mp_numbered_binary(&recording->processes, binary)->build_id.size;
}

struct mp_error *mp_judge_fit(const struct mp_recording *recording, uint32_t binary, struct mp_fit fit)
{
	if (is_confirmed(recording, binary))
		return NULL;
	// A kernel patches itself as it starts, in its hottest places too.
	const struct mp_wanted_binary *wanted = mp_numbered_binary(&recording->processes, binary);
	if (wanted->is_kernel ? fit.missed <= fit.checked / 3 : !mp_is_other_code(fit))
		return NULL;
	return mp_fail_as(MP_MISMATCH, MP_FILE(recording->input->path),
					  "%s of its addresses in %.*s do not fit that binary's instructions, so another build was "
					  "recorded; give the build that ran, or record this one",
					  mp_share(fit.missed, fit.checked).text, MP_SHOW(wanted->name));
}

struct checked_binary {
	bool is_open;
	mp_symbol_vec symbols; // without any, its code cannot be decoded, and it is not judged
	struct mp_code code;
	struct mp_fit fit;
};

static void checked_binary_deinit(struct checked_binary *checked)
{
	mp_code_deinit(&checked->code);
	MP_VEC_FREE(&checked->symbols);
}

static struct mp_error *open_code(struct checked_binary *checked, const struct mp_recording_reader *reader,
								  uint32_t number)
{
	struct mp_binary *binary = reader->numbered.items[number];
	const struct mp_image *image;
	checked->is_open = true;
	MP_TRY(mp_binary_image(binary, &image));
	if (!image->has_code || image->machine == MP_OTHER_MACHINE)
		return NULL;
	MP_TRY(mp_load_code_symbols(image, &checked->symbols));
	if (!checked->symbols.count) {
		struct mp_image *debug;
		struct mp_error *error = mp_binary_debug_image(reader->binaries, binary, &debug);
		if (error)
			return mp_only_out_of_memory(error);
		MP_TRY(mp_load_code_symbols(debug, &checked->symbols));
	}
	return mp_code_init(&checked->code, image, &checked->symbols);
}

struct mp_error *mp_check_sampled_addresses(const struct mp_recording_reader *reader, uint32_t binary,
											const mp_sampled_addresses *addresses)
{
	if (is_confirmed(&reader->recording, binary))
		return NULL;
	MP_AUTO(checked_binary) checked = {0};
	MP_TRY(open_code(&checked, reader, binary));
	if (checked.symbols.count)
		MP_EACH(sampled, addresses)
			mp_count_fit(&checked.fit, mp_address_fits(&checked.code, sampled->address), sampled->samples);
	return mp_judge_fit(&reader->recording, binary, checked.fit);
}

struct checker {
	struct mp_recording_reader *reader;
	struct checked_binary *binaries; // beside the reader's `wanted`; each is opened at its first address
	pthread_mutex_t lock;            // code serves one thread at a time
};

static void checker_deinit(struct checker *checker)
{
	for (size_t i = 0; checker->binaries && i < checker->reader->wanted.count; i++)
		checked_binary_deinit(&checker->binaries[i]);
	free(checker->binaries);
	pthread_mutex_destroy(&checker->lock);
}

struct spot {
	uint32_t binary; // or MP_NO_ID
	uint64_t address;
};

static struct spot spot_at(const struct mp_perf_sample *sample, uint64_t address)
{
	const struct mp_perf_mapping *mapping = mp_space_find(sample->space, address);
	return mapping ? (struct spot){mapping->binary, address + mapping->bias} : (struct spot){MP_NO_ID};
}

static struct mp_error *check_in(struct checker *checker, uint32_t binary, struct spot from, struct spot to,
								 uint64_t count)
{
	if (binary == MP_NO_ID)
		return NULL;
	struct checked_binary *checked = &checker->binaries[binary];
	if (!checked->is_open)
		MP_TRY(open_code(checked, checker->reader, binary));
	if (checked->symbols.count)
		mp_count_fit(&checked->fit,
					 mp_branch_fits(&checked->code, from.binary == binary ? from.address : MP_EXTERNAL,
									to.binary == binary ? to.address : MP_EXTERNAL),
					 count);
	return NULL;
}

static struct mp_error *check_locked(struct checker *checker, const struct mp_perf_sample *sample)
{
	if (!sample->branch_count) {
		struct spot spot = spot_at(sample, sample->address);
		return check_in(checker, spot.binary, (struct spot){MP_NO_ID}, spot, sample->count);
	}
	for (size_t i = 0; i < sample->branch_count; i++) {
		struct spot from = spot_at(sample, sample->branches[i].from), to = spot_at(sample, sample->branches[i].to);
		MP_TRY(check_in(checker, from.binary, from, to, sample->count));
		if (to.binary != from.binary)
			MP_TRY(check_in(checker, to.binary, from, to, sample->count));
	}
	return NULL;
}

static struct mp_error *check_sample(void *context, const struct mp_perf_sample *sample, MP_UNUSED unsigned worker)
{
	struct checker *checker = context;
	if (!checker->reader->wanted.count)
		return NULL;
	mp_lock_briefly(&checker->lock);
	struct mp_error *error = check_locked(checker, sample);
	pthread_mutex_unlock(&checker->lock);
	return error;
}

struct mp_error *mp_scan_and_check_code(struct mp_recording_reader *reader, unsigned threads)
{
	struct mp_recording *recording = &reader->recording;
	MP_AUTO(checker) checker = {reader, .lock = PTHREAD_MUTEX_INITIALIZER};
	MP_TRY(MP_ALLOCATE(&checker.binaries, reader->wanted.count));
	MP_TRY(mp_recording_scan(recording, threads, check_sample, &checker));
	for (uint32_t binary = 0; binary < reader->wanted.count; binary++)
		MP_TRY(mp_tolerate(recording->log, MP_RULE_OTHER_BUILD,
						   mp_judge_fit(recording, binary, checker.binaries[binary].fit)));
	return NULL;
}
