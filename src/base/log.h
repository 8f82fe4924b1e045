// What a job has to say besides its result: warnings, faults that it read past, and progress. The library never
// prints, so the caller shows them. A log serves one thread at a time.
#ifndef MP_BASE_LOG_H
#define MP_BASE_LOG_H

#include "base/index.h"
#include "base/rules.h"

struct mp_finding {
	enum mp_rule_id rule;
	enum mp_severity severity;
	struct mp_error *detail; // the place and the message
	uint64_t count;          // this occurrence, and the later ones that were folded into it
};

/** Occurrences of one rule in one file that an audit lists singly. */
enum { MP_AUDIT_LISTED = 20 };

struct mp_log_topic {
	size_t listed, last_finding;
};

struct mp_log {
	MP_VEC(struct mp_finding) findings;
	/** Set by `verify`: readers make their slow checks too, and read on past faults where they can. */
	bool audit;
	/** May be NULL. `total` is 0 when unknown. */
	void (*progress)(void *context, const char *task, uint64_t done, uint64_t total);
	void *progress_context;

	struct mp_keys topics; // a rule in a file
	MP_VEC(struct mp_log_topic) topic_states;
};

/** Records a finding. Repeats of a rule in one file only add to its count. */
MP_MUST_USE MP_PRINTF(5, 6) struct mp_error *mp_report(struct mp_log *log, enum mp_severity severity,
													   enum mp_rule_id rule, struct mp_place place, const char *format,
													   ...);
#define mp_note(log, ...) mp_report((log), MP_NOTE, __VA_ARGS__)
#define mp_warn(log, ...) mp_report((log), MP_WARNING, __VA_ARGS__)

/** The same for one that is worded already, and may have an appendix. Takes over `detail`. */
MP_MUST_USE struct mp_error *mp_log_add(struct mp_log *log, enum mp_severity severity, enum mp_rule_id rule,
										struct mp_error *detail);

/** For a fault that the reader can get past. Takes over `error`: an audit records it and yields NULL, and any other
 * job gets it back. */
MP_MUST_USE struct mp_error *mp_tolerate(struct mp_log *log, enum mp_rule_id rule, struct mp_error *error);

/** Moves the findings of `other`, such as a thread's own log, to the end of `log`. */
MP_MUST_USE struct mp_error *mp_log_absorb(struct mp_log *log, struct mp_log *other);
/** Copies them, as from a log that is kept beside a cached result. */
MP_MUST_USE struct mp_error *mp_log_repeat(struct mp_log *log, const struct mp_log *other);
/** Drops the findings, and keeps the settings. */
void mp_log_deinit(struct mp_log *log);

const char *mp_severity_name(enum mp_severity severity);

static inline const char *mp_finding_rule(const struct mp_finding *finding)
{
	return mp_rules[finding->rule].name;
}

/** Whether each finding of the rule is listed, and none is folded into another. */
static inline bool mp_rule_lists_all(enum mp_rule_id rule)
{
	return rule == MP_RULE_SKIPPED_INPUT || rule == MP_RULE_UNUSED_OPTION || rule == MP_RULE_OVER_BUDGET ||
		   rule == MP_RULE_UNUSED_BUDGET || rule == MP_RULE_FUNCTIONS_DROPPED;
}

static inline void mp_progress(const struct mp_log *log, const char *task, uint64_t done, uint64_t total)
{
	if (log && log->progress)
		log->progress(log->progress_context, task, done, total);
}

#endif
