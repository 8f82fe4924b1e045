// What profgen does for each binary, whether it has one or all those of a recording.
#ifndef MP_CLI_PROFGEN_JOB_H
#define MP_CLI_PROFGEN_JOB_H

#include "cli/profgen_options.h"
#include "profgen/roster.h"

enum mp_profgen_phase { MP_OPENING, MP_READING, MP_GENERATING, MP_WRITING, MP_PHASE_COUNT };

struct mp_profgen_job {
	struct mp_session *session;
	struct mp_profgen_settings *settings;
	struct mp_load_options load;
	mp_format_set formats; // of the inputs
	enum mp_format format; // of the outputs, once the first is begun
	bool has_noted_timer;
	double seconds[MP_PHASE_COUNT], phase_start;
};

void mp_end_phase(struct mp_profgen_job *job, enum mp_profgen_phase phase);
/** Gathers the inputs and the binaries, once the destination is planned. */
MP_MUST_USE struct mp_error *mp_prepare_profgen(struct mp_profgen_job *job);
/** What the addresses of unsymbolized counters count from. */
uint64_t mp_counter_base(const struct mp_profgen_settings *settings, const struct mp_program *program);
/** From its finished counters to the session's destination. It releases the program on the way. */
MP_MUST_USE struct mp_error *mp_write_subject(struct mp_profgen_job *job, struct mp_subject *subject,
											  struct mp_log *log);

#endif
