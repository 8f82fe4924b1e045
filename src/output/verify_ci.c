// The verdicts of `verify` for CI services: SARIF 2.1.0, JUnit XML and the annotations of GitHub Actions.
#include "base/escape.h"
#include "config.h"
#include "output/verify.h"

#include <inttypes.h>

// A finding may be about a binary, or about no file in particular.
static const char *path_of(const struct mp_finding *finding, const char *profile_path)
{
	return finding->detail->place.path ? finding->detail->place.path : profile_path;
}

static void put_percent_code(struct mp_buffer *out, char c)
{
	mp_printf(out, "%%%02X", (uint8_t)c);
}

static void put_uri(struct mp_buffer *out, const char *path)
{
	if (path[0] == '/')
		mp_put_text(out, "file://");
	for (; *path; path++) {
		if (mp_is_letter(*path) || mp_is_digit(*path) || strchr("/._~-", *path))
			mp_put_char(out, *path);
		else
			put_percent_code(out, *path);
	}
}

// An object with one member, which SARIF has many of.
static void json_wrapped(struct mp_json *json, const char *key, const char *inner_key, const char *text)
{
	mp_json_begin_object(json, key);
	mp_json_text(json, inner_key, text);
	mp_json_end_object(json);
}

static void begin_sarif(struct mp_reporter *reporter)
{
	struct mp_json *json = &reporter->json;
	json->indented_levels = 6;
	mp_json_begin_object(json, NULL);
	mp_json_text(json, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
	mp_json_text(json, "version", "2.1.0");
	mp_json_begin_array(json, "runs");
	mp_json_begin_object(json, NULL);
	mp_json_begin_object(json, "tool");
	mp_json_begin_object(json, "driver");
	mp_json_text(json, "name", PACKAGE_NAME);
	mp_json_text(json, "version", PACKAGE_VERSION);
	mp_json_begin_array(json, "rules");
	MP_EACH_VERIFY_RULE(rule) {
		mp_json_begin_object(json, NULL);
		mp_json_text(json, "id", rule->name);
		json_wrapped(json, "shortDescription", "text", rule->summary);
		json_wrapped(json, "help", "text", rule->remedy);
		json_wrapped(json, "defaultConfiguration", "level", mp_severity_name(rule->severity));
		mp_json_end_object(json);
	}
	mp_json_end_array(json);
	mp_json_end_object(json);
	mp_json_end_object(json);
	mp_json_begin_array(json, "results");
}

static void put_after_backslash(struct mp_buffer *out, char c)
{
	mp_printf(out, "\\%c", c);
}

static struct mp_error *json_result(struct mp_json *json, const char *path, const struct mp_finding *finding)
{
	const struct mp_place *place = &finding->detail->place;
	MP_AUTO(mp_buffer) message = {0}, inert = {0}, uri = {0};
	mp_put_finding_message(&message, finding);
	// Viewers take [text](target) in a message for a link.
	const char *special = mp_str_find(mp_buffer_str(&message), "](") ? "[]\\" : "";
	mp_put_escaped(&inert, mp_buffer_str(&message), special, put_after_backslash);
	put_uri(&uri, path_of(finding, path));

	mp_json_begin_object(json, NULL);
	mp_json_text(json, "ruleId", mp_finding_rule(finding));
	mp_json_text(json, "level", mp_severity_name(finding->severity));
	json_wrapped(json, "message", "text", mp_buffer_text(&inert));
	mp_json_begin_array(json, "locations");
	mp_json_begin_object(json, NULL);
	mp_json_begin_object(json, "physicalLocation");
	json_wrapped(json, "artifactLocation", "uri", mp_buffer_text(&uri));
	if (place->unit != MP_WHOLE_FILE) {
		mp_json_begin_object(json, "region");
		mp_json_u64(json, place->unit == MP_AT_LINE ? "startLine" : "byteOffset", place->at);
		mp_json_end_object(json);
	}
	mp_json_end_object(json);
	mp_json_end_object(json);
	mp_json_end_array(json);
	mp_json_end_object(json);
	return message.failure || inert.failure || uri.failure ? mp_out_of_memory() : NULL;
}

static struct mp_error *add_as_sarif(struct mp_reporter *reporter, const char *path, const struct mp_verdict *verdict)
{
	MP_EACH(finding, &verdict->log.findings)
		MP_TRY(json_result(&reporter->json, path, finding));
	return NULL;
}

static void end_sarif(struct mp_reporter *reporter)
{
	mp_json_end_array(&reporter->json);
	mp_json_end_object(&reporter->json);
	mp_json_end_array(&reporter->json);
	mp_json_end_object(&reporter->json);
}

const struct mp_report_form mp_sarif_form = {begin_sarif, add_as_sarif, end_sarif};

static void begin_junit(struct mp_reporter *reporter)
{
	mp_put_text(reporter->out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"mpconv verify\">\n");
}

// The findings that fail the file, or those that do not.
static struct mp_error *put_junit_lines(struct mp_reporter *reporter, const char *path, const struct mp_log *log,
										bool failing)
{
	MP_AUTO(mp_buffer) line = {0};
	MP_EACH(finding, &log->findings) {
		if (mp_finding_fails(finding, reporter->is_strict) != failing)
			continue;
		line.size = 0;
		MP_TRY(mp_put_finding_line(&line, path, finding, false));
		mp_put_markup(reporter->out, mp_str_trim(mp_buffer_str(&line)));
		mp_put_char(reporter->out, '\n');
	}
	return mp_buffer_error(&line);
}

// A file is one test, so that a service can follow it from run to run.
static struct mp_error *add_as_junit(struct mp_reporter *reporter, const char *path, const struct mp_verdict *verdict)
{
	struct mp_buffer *out = reporter->out;
	mp_put_text(out, "  <testsuite name=\"");
	mp_put_markup(out, mp_str(path));
	mp_printf(out, "\" tests=\"1\" failures=\"%d\" errors=\"0\">\n", !verdict->is_ok);
	mp_put_text(out, "    <testcase classname=\"mpconv.verify\" name=\"");
	mp_put_markup(out, mp_str(path));
	mp_put_text(out, "\">\n");
	MP_EACH(finding, &verdict->log.findings) {
		if (!mp_finding_fails(finding, reporter->is_strict))
			continue;
		mp_printf(out, "      <failure type=\"%s\" message=\"", mp_finding_rule(finding));
		mp_put_markup(out, mp_str(finding->detail->cause));
		mp_put_text(out, "\">");
		MP_TRY(put_junit_lines(reporter, path, &verdict->log, true));
		mp_put_text(out, "</failure>\n");
		break; // readers take only one, so the first holds them all
	}
	mp_put_text(out, "      <system-out>");
	MP_TRY(put_junit_lines(reporter, path, &verdict->log, false));
	mp_put_text(out, "</system-out>\n    </testcase>\n  </testsuite>\n");
	return NULL;
}

static void end_junit(struct mp_reporter *reporter)
{
	mp_put_text(reporter->out, "</testsuites>\n");
}

const struct mp_report_form mp_junit_form = {begin_junit, add_as_junit, end_junit};

static struct mp_error *add_as_annotations(struct mp_reporter *reporter, const char *path,
										   const struct mp_verdict *verdict)
{
	static const char *const commands[] = {[MP_NOTE] = "notice", [MP_WARNING] = "warning", [MP_ERROR] = "error"};
	struct mp_buffer *out = reporter->out;
	MP_AUTO(mp_buffer) message = {0};
	MP_EACH(finding, &verdict->log.findings) {
		const struct mp_place *place = &finding->detail->place;
		if (finding->severity == MP_NOTE && reporter->hides_notes)
			continue;
		mp_printf(out, "::%s file=", commands[finding->severity]);
		mp_put_escaped(out, mp_str(path_of(finding, path)), "%,:", put_percent_code);
		if (place->unit == MP_AT_LINE)
			mp_printf(out, ",line=%" PRIu64, place->at);
		mp_printf(out, ",title=%s::", mp_finding_rule(finding));
		if (place->unit == MP_AT_BYTE)
			mp_printf(out, "byte %" PRIu64 ": ", place->at);
		message.size = 0;
		mp_put_finding_message(&message, finding);
		mp_put_escaped(out, mp_buffer_str(&message), "%", put_percent_code);
		mp_put_char(out, '\n');
	}
	return mp_buffer_error(&message);
}

const struct mp_report_form mp_github_form = {NULL, add_as_annotations, NULL};
