// SARIF 2.1.0, with all that GitHub's code scanning requires of it.
#include "base/escape.h"
#include "base/hash.h"
#include "config.h"
#include "output/remarks.h"

#include <inttypes.h>

// GitHub shows the first number of results, and refuses a file with more than the second.
enum { MOST_SHOWN = 5000, MOST_RESULTS = 25000 };

// An object with one member, which SARIF has many of.
static void json_wrapped(struct mp_json *json, const char *key, const char *inner_key, const char *text)
{
	mp_json_begin_object(json, key);
	mp_json_text(json, inner_key, text);
	mp_json_end_object(json);
}

static void json_rule(struct mp_json *json, const struct mp_rule *rule)
{
	mp_json_begin_object(json, NULL);
	mp_json_text(json, "id", rule->name);
	json_wrapped(json, "shortDescription", "text", rule->summary);
	json_wrapped(json, "fullDescription", "text", rule->summary);
	json_wrapped(json, "help", "text", rule->remedy);
	json_wrapped(json, "defaultConfiguration", "level", mp_severity_name(rule->severity));
	mp_json_end_object(json);
}

void mp_begin_sarif(struct mp_remark_writer *writer, const struct mp_rule *rules)
{
	struct mp_json *json = &writer->json;
	*json = (struct mp_json){writer->out, .indented_levels = 6};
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
	for (; rules->layer; rules++)
		json_rule(json, rules);
	mp_json_end_array(json);
	mp_json_end_object(json);
	mp_json_end_object(json);
	mp_json_begin_array(json, "results");
}

static void put_uri(struct mp_buffer *out, struct mp_str path)
{
	if (mp_str_starts(path, "/"))
		mp_put_text(out, "file://");
	for (size_t i = 0; i < path.size; i++) {
		char c = path.data[i];
		if (mp_is_letter(c) || mp_is_digit(c) || (c && strchr("/._~-", c)))
			mp_put_char(out, c);
		else
			mp_put_percent_code(out, c);
	}
}

static struct mp_error *json_location(struct mp_json *json, const struct mp_remark *remark,
									  struct mp_remark_place place)
{
	MP_AUTO(mp_buffer) uri = {0};
	put_uri(&uri, place.path);
	mp_json_begin_array(json, "locations");
	mp_json_begin_object(json, NULL);
	mp_json_begin_object(json, "physicalLocation");
	json_wrapped(json, "artifactLocation", "uri", mp_buffer_text(&uri));
	// GitHub wants all four even of a binary file.
	mp_json_begin_object(json, "region");
	mp_json_u64(json, "startLine", MP_MAX(place.line, 1));
	mp_json_u64(json, "startColumn", MP_MAX(place.column, 1));
	mp_json_u64(json, "endLine", MP_MAX(place.line, 1));
	mp_json_u64(json, "endColumn", MP_MAX(place.column, 1) + 1);
	if (place.has_offset)
		mp_json_u64(json, "byteOffset", remark->file.at);
	mp_json_end_object(json);
	mp_json_end_object(json);
	mp_json_end_object(json);
	mp_json_end_array(json);
	return mp_buffer_error(&uri);
}

// It holds no line and no amount, so an alert stays the same one while those change. GitHub reads no other key.
static struct mp_error *json_fingerprint(struct mp_remark_writer *writer, const struct mp_remark *remark,
										 struct mp_str path)
{
	MP_AUTO(mp_buffer) text = {0};
	mp_printf(&text, "%s\n%s\n", remark->rule, path.data);
	mp_put_str(&text, remark->subject);
	MP_TRY(mp_buffer_error(&text));
	uint64_t hash = mp_hash_bytes(text.data, text.size);
	uint32_t number;
	MP_TRY(mp_keys_add(&writer->fingerprints, hash, &number));
	MP_TRY(MP_RESIZE(&writer->repeats, writer->fingerprints.list.count));
	text.size = 0;
	mp_printf(&text, "%016" PRIx64 ":%u", hash, ++writer->repeats.items[number]);
	json_wrapped(&writer->json, "partialFingerprints", "primaryLocationLineHash", mp_buffer_text(&text));
	return mp_buffer_error(&text);
}

static void put_after_backslash(struct mp_buffer *out, char c)
{
	mp_printf(out, "\\%c", c);
}

struct mp_error *mp_put_sarif_result(void *untyped, const struct mp_remark *remark)
{
	struct mp_remark_writer *writer = untyped;
	struct mp_json *json = &writer->json;
	if (writer->results >= (remark->severity == MP_ERROR ? MOST_RESULTS : MOST_SHOWN)) {
		writer->omitted++;
		return NULL;
	}
	writer->results++;
	struct mp_remark_place place;
	MP_AUTO(mp_buffer) inert = {0};
	MP_TRY(mp_buffer_error(remark->message));
	MP_TRY(mp_locate_remark(writer->repository, remark, &place));
	// Viewers take [text](target) in a message for a link.
	struct mp_str message = mp_buffer_str(remark->message);
	mp_put_escaped(&inert, message, mp_str_find(message, "](") ? "[]\\" : "", put_after_backslash);

	mp_json_begin_object(json, NULL);
	mp_json_text(json, "ruleId", remark->rule);
	mp_json_text(json, "level", mp_severity_name(remark->severity));
	json_wrapped(json, "message", "text", mp_buffer_text(&inert));
	MP_TRY(json_location(json, remark, place));
	MP_TRY(json_fingerprint(writer, remark, place.path));
	mp_json_end_object(json);
	return mp_buffer_error(&inert);
}

void mp_end_sarif(struct mp_remark_writer *writer, unsigned status, struct mp_str verdict)
{
	struct mp_json *json = &writer->json;
	mp_json_end_array(json);
	mp_json_begin_array(json, "invocations");
	mp_json_begin_object(json, NULL);
	// A gate that fails has done its work.
	mp_json_bool(json, "executionSuccessful", status <= 1);
	mp_json_u64(json, "exitCode", status);
	mp_json_str(json, "exitCodeDescription", verdict);
	mp_json_end_object(json);
	mp_json_end_array(json);
	mp_json_begin_object(json, "properties");
	mp_json_bool(json, "ok", !status);
	mp_json_u64(json, "omittedResults", writer->omitted);
	mp_json_end_object(json);
	mp_json_end_object(json);
	mp_json_end_array(json);
	mp_json_end_object(json);
}
