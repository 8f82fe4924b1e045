#include "profgen/routing.h"

#include "profgen/outcomes.h"

enum { KNOWN_STRETCHES = 4 };

/** Addresses that are all of one binary, or all of none. */
struct stretch {
	uint64_t start, size;
	uint32_t binary;
};

struct route {
	struct mp_unwinder *unwinder; // NULL for a binary that has failed
	uint64_t last_sample;         // the number of the last that took it; 0 before the first
	uint64_t samples;
};

/** Of one thread. */
struct router {
	struct mp_address_space space;
	struct stretch stretches[KNOWN_STRETCHES];
	unsigned oldest;
	uint64_t sample_number;
	MP_VEC(struct route) routes; // by the binary's number
	char apart[64];              // from the next thread's in the cache
};

struct routing {
	struct mp_roster *roster;
	struct mp_pass pass;
	MP_VEC(struct router) routers;
};

static void routing_deinit(struct routing *routing)
{
	MP_EACH(router, &routing->routers)
		MP_VEC_FREE(&router->routes);
	MP_VEC_FREE(&routing->routers);
	mp_pass_deinit(&routing->pass);
}

static struct stretch stretch_at(struct router *router, uint64_t address)
{
	for (size_t i = 0; i < KNOWN_STRETCHES; i++)
		if (address - router->stretches[i].start < router->stretches[i].size)
			return router->stretches[i];
	uint64_t start, end;
	const struct mp_perf_mapping *mapping = mp_space_find_extent(router->space, address, &start, &end);
	return router->stretches[router->oldest++ % KNOWN_STRETCHES] =
			   (struct stretch){start, end - start, mapping ? mapping->binary : MP_NO_ID};
}

// Gives the sample to the binary at `address`, unless that has had it.
static struct mp_error *route_at(struct routing *routing, unsigned worker, const struct mp_perf_sample *sample,
								 uint64_t address, struct stretch *done)
{
	struct router *router = &routing->routers.items[worker];
	*done = stretch_at(router, address);
	if (done->binary == MP_NO_ID)
		return NULL;
	if (done->binary >= router->routes.count)
		MP_TRY(MP_RESIZE(&router->routes, done->binary + 1));
	struct route *route = &router->routes.items[done->binary];
	if (route->last_sample == router->sample_number)
		return NULL;
	if (!route->last_sample)
		MP_TRY(mp_roster_unwinder(routing->roster, &routing->pass, done->binary, worker, &route->unwinder));
	route->last_sample = router->sample_number;
	route->samples = mp_saturating_add(route->samples, sample->count);
	return route->unwinder ? mp_unwind(route->unwinder, sample) : NULL;
}

static struct mp_error *route_sample(void *context, const struct mp_perf_sample *sample, unsigned worker)
{
	struct routing *routing = context;
	struct router *router = &routing->routers.items[worker];
	if (router->space.own != sample->space.own || router->space.shared != sample->space.shared) {
		router->space = sample->space;
		memset(router->stretches, 0, sizeof(router->stretches));
	}
	router->sample_number++;
	bool has_marks = routing->pass.recording.filter.marks_mispredictions;
	struct stretch done;
	MP_TRY(route_at(routing, worker, sample, sample->address, &done));
	for (size_t i = 0; i < sample->branch_count; i++) {
		struct mp_branch branch = has_marks ? mp_without_mark(sample->branches[i]) : sample->branches[i];
		if (branch.to - done.start >= done.size)
			MP_TRY(route_at(routing, worker, sample, branch.to, &done));
		if (branch.from - done.start >= done.size)
			MP_TRY(route_at(routing, worker, sample, branch.from, &done));
	}
	return NULL;
}

static uint64_t routed_samples(const struct routing *routing, uint32_t number)
{
	uint64_t samples = 0;
	MP_EACH(router, &routing->routers)
		if (number < router->routes.count)
			samples = mp_saturating_add(samples, router->routes.items[number].samples);
	return samples;
}

// A pipe has its build ids last, so only now is it known whether the file was matched rightly.
static struct mp_error *confirm(struct routing *routing, struct mp_mapped_file *file)
{
	struct mp_candidate *candidate = routing->roster->numbered.items[file->binary];
	if (!mp_file_is_other_build(file, &candidate->wanted)) {
		candidate->is_confirmed |= file->build_id.size > 0;
		candidate->is_matched_blindly |= !file->build_id.size;
		return NULL;
	}
	bool has_misled = routed_samples(routing, file->binary);
	file->binary = MP_NO_ID;
	return has_misled
			   ? mp_pass_over(candidate, mp_fail_as(MP_MISMATCH, MP_FILE(routing->pass.recording.input->path),
													"it has samples of another build of %.*s, which a pipe shows "
													"too late; give the recording as a file",
													MP_SHOW(candidate->wanted.name)))
			   : NULL;
}

static struct mp_error *tally_files(struct routing *routing)
{
	struct mp_roster *roster = routing->roster;
	struct mp_recording *recording = &routing->pass.recording;
	uint64_t weight = routing->pass.weight;
	MP_TRY(mp_add_exactly(&roster->samples, recording->totals.samples, weight));
	MP_EACH(file, &recording->processes.files) {
		if (file->binary != MP_NO_ID)
			MP_TRY(confirm(routing, file));
		if (file->binary != MP_NO_ID)
			roster->numbered.items[file->binary]->samples += file->samples * weight;
		else if (file->samples)
			MP_TRY(
				mp_add_tally(&roster->strays, (struct mp_tally){file->path, file->build_id, file->samples * weight}));
	}
	return NULL;
}

static struct mp_error *end_candidate(struct routing *routing, uint32_t number)
{
	struct mp_candidate *candidate = routing->roster->numbered.items[number];
	const struct mp_recording *recording = &routing->pass.recording;
	struct mp_outcomes outcomes = {0};
	if (candidate->has_begun) {
		MP_TRY(mp_collector_end(candidate->collector, &routing->pass, routed_samples(routing, number), &outcomes));
		MP_TRY(mp_judge_outcomes(recording, number, &outcomes, &candidate->log));
	}
	if (candidate->subject.program.books.samples_taken || candidate->first_unusable ||
		!(candidate->has_begun || candidate->binary->is_named))
		return NULL;
	candidate->first_unusable = mp_explain_no_samples(recording, number, &outcomes);
	return mp_error_is_out_of_memory(candidate->first_unusable) ? mp_out_of_memory() : NULL;
}

struct mp_error *mp_route_recording(struct mp_roster *roster, struct mp_input *input, uint64_t weight,
									struct mp_log *log)
{
	MP_AUTO(routing) routing = {roster, {roster->options, &roster->kind, weight}};
	struct mp_pass *pass = &routing.pass;
	MP_TRY(mp_pass_open(pass, input, mp_roster_filter(roster), roster->load, log));
	MP_TRY(MP_RESIZE(&routing.routers, pass->threads));
	MP_TRY(mp_recording_scan(&pass->recording, pass->threads, route_sample, &routing));
	MP_TRY(tally_files(&routing));
	MP_TRY(mp_pass_judge(pass, true));
	for (uint32_t number = 0; number < roster->numbered.count; number++)
		if (!roster->numbered.items[number]->failure)
			MP_TRY(mp_pass_over(roster->numbered.items[number], end_candidate(&routing, number)));
	return NULL;
}
