#include "base/log.h"

#include "base/hash.h"
#include "base/str.h"

static uint64_t hash_text(const char *text)
{
	return mp_hash_bytes(text, mp_str(text).size);
}

// Yields the topic that the occurrences are to be listed under, or NULL if they have only been counted.
static struct mp_error *count_or_open(struct mp_log *log, enum mp_rule_id rule, const char *path, uint64_t count,
									  struct mp_log_topic **open_topic)
{
	uint32_t id;
	MP_TRY(MP_RESERVE(&log->findings, log->findings.count + 1));
	MP_TRY(MP_RESIZE(&log->topic_states, log->topics.list.count + 1));
	MP_TRY(mp_keys_add(&log->topics, mp_hash_pair(rule, hash_text(path)), &id));
	struct mp_log_topic *topic = &log->topic_states.items[id];
	bool is_full = !mp_rule_lists_all(rule) && topic->listed >= (log->audit ? MP_AUDIT_LISTED : 1);
	if (is_full)
		log->findings.items[topic->last_finding].count += count;
	*open_topic = is_full ? NULL : topic;
	return NULL;
}

static void list(struct mp_log *log, struct mp_log_topic *topic, struct mp_finding finding)
{
	topic->listed++;
	topic->last_finding = log->findings.count;
	log->findings.items[log->findings.count++] = finding;
}

// Takes over the finding's detail.
static struct mp_error *add_finding(struct mp_log *log, struct mp_finding finding)
{
	struct mp_log_topic *topic = NULL;
	struct mp_error *error = count_or_open(log, finding.rule, finding.detail->place.path, finding.count, &topic);
	if (topic)
		list(log, topic, finding);
	else
		mp_error_destroy(finding.detail);
	return error;
}

struct mp_error *mp_report(struct mp_log *log, enum mp_severity severity, enum mp_rule_id rule, struct mp_place place,
						   const char *format, ...)
{
	struct mp_log_topic *topic;
	MP_TRY(count_or_open(log, rule, place.path, 1, &topic));
	if (!topic)
		return NULL;
	va_list arguments;
	va_start(arguments, format);
	struct mp_error *detail = mp_vfail(place, format, arguments);
	va_end(arguments);
	if (mp_error_is_out_of_memory(detail))
		return detail;
	list(log, topic, (struct mp_finding){rule, severity, detail, 1});
	return NULL;
}

struct mp_error *mp_log_add(struct mp_log *log, enum mp_severity severity, enum mp_rule_id rule,
							struct mp_error *detail)
{
	return mp_error_is_out_of_memory(detail) ? detail
											 : add_finding(log, (struct mp_finding){rule, severity, detail, 1});
}

struct mp_error *mp_tolerate(struct mp_log *log, enum mp_rule_id rule, struct mp_error *error)
{
	return error && log->audit ? mp_log_add(log, MP_ERROR, rule, error) : error;
}

struct mp_error *mp_log_absorb(struct mp_log *log, struct mp_log *other)
{
	struct mp_error *error = NULL;
	for (size_t i = 0; i < other->findings.count && !error; i++) {
		error = add_finding(log, other->findings.items[i]);
		other->findings.items[i].detail = NULL;
	}
	mp_log_deinit(other);
	return error;
}

void mp_log_deinit(struct mp_log *log)
{
	MP_EACH(finding, &log->findings)
		mp_error_destroy(finding->detail);
	MP_VEC_FREE(&log->findings);
	MP_VEC_FREE(&log->topic_states);
	mp_keys_deinit(&log->topics);
}

const char *mp_severity_name(enum mp_severity severity)
{
	static const char *const names[] = {[MP_NOTE] = "note", [MP_WARNING] = "warning", [MP_ERROR] = "error"};
	return names[severity];
}

struct mp_error *mp_log_repeat(struct mp_log *log, const struct mp_log *other)
{
	MP_EACH(finding, &other->findings)
		MP_TRY(mp_report(log, finding->severity, finding->rule, finding->detail->place, "%s", finding->detail->cause));
	return NULL;
}
