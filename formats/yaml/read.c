// A stream of documents, and how one is told from other text.
#include "formats/yaml/shapes.h"
#include "formats/yaml/yaml.h"

#define PRINTED_START "---\n# MemProfSummary:"

static void mp_yaml_reader_deinit(struct mp_yaml_reader *reader)
{
	mp_yaml_events_destroy(reader->events);
	mp_keys_deinit(&reader->data_records);
}

static struct mp_error *read_top_value(struct mp_yaml_reader *reader, unsigned key, MP_UNUSED void *target)
{
	enum { HEAP_PROFILE_RECORDS, CONTEXTS };
	if (key <= CONTEXTS)
		return mp_yaml_read_list(reader, key == HEAP_PROFILE_RECORDS ? mp_yaml_read_record : mp_yaml_read_context,
								 NULL);
	return mp_yaml_is_null(&reader->event) ? NULL
										   : mp_yaml_read_mapping(reader, mp_yaml_document.keys[key].shape, NULL);
}

const struct mp_yaml_shape mp_yaml_document = {
	"a heap profile in YAML",
	(const struct mp_yaml_key[]){
		{"HeapProfileRecords", MP_YAML_SHAPE, "LLVM's form: the sites of each function.", &mp_yaml_record,
		 .is_list = true},
		{"Contexts", MP_YAML_SHAPE, "The compact form: each context once.", &mp_yaml_context, .is_list = true},
		{"Thresholds", MP_YAML_SHAPE, "What a Class means, where clang is given other thresholds.",
		 &mp_yaml_thresholds},
		{"DataAccessProfiles", MP_YAML_SHAPE, "The accesses to static data.", &mp_yaml_data_access},
		{0}},
	0, read_top_value, .takes_own_keys = true};

static struct mp_error *read_document(struct mp_yaml_reader *reader, bool *has_profile)
{
	MP_TRY(mp_yaml_advance(reader));
	if (!mp_yaml_is_null(&reader->event)) {
		const struct mp_thresholds *given = reader->builder->given_thresholds;
		reader->builder->thresholds = given ? *given : mp_clang_thresholds;
		MP_TRY(mp_yaml_read_mapping(reader, &mp_yaml_document, NULL));
		MP_TRY(mp_yaml_end_document(reader->builder));
		*has_profile = true;
	}
	MP_TRY(mp_yaml_advance(reader));
	reader->builder->document_line = reader->event.line;
	reader->builder->has_end_mark = !reader->event.is_implicit;
	mp_keys_clear(&reader->data_records);
	return NULL;
}

struct file {
	struct mp_yaml_builder *builder;
	struct mp_yaml_read_options options;
	bool has_profile;
};

static struct mp_error *read_documents(struct mp_yaml_chunks *chunks, void *context)
{
	struct file *file = context;
	MP_AUTO(mp_yaml_reader) reader = {file->builder};
	MP_TRY(mp_yaml_events_create(chunks, file->builder->path, file->options.uses_libyaml_only, &reader.events));
	MP_TRY(mp_yaml_advance(&reader));
	while (reader.event.kind != MP_YAML_STREAM_END) {
		MP_TRY(read_document(&reader, &file->has_profile));
		MP_TRY(mp_yaml_advance(&reader));
	}
	if (file->options.tally)
		*file->options.tally = (struct mp_yaml_tally){mp_yaml_libyaml_events(reader.events), reader.frames_read_singly};
	return NULL;
}

struct mp_error *mp_yaml_read(struct mp_profile *profile, struct mp_input *input, struct mp_yaml_read_options options,
							  struct mp_log *log)
{
	MP_AUTO(mp_yaml_builder) builder = {profile, log, input->path, .given_thresholds = options.thresholds};
	struct file file = {&builder, options};
	MP_TRY(mp_input_fill(input, MP_INPUT_STEP));
	bool is_printed = mp_str_starts(input->window, PRINTED_START);
	MP_TRY(mp_yaml_with_chunks(input, options.chunk_bytes ? options.chunk_bytes : MP_YAML_CHUNK_BYTES,
							   options.uses_libyaml_only ? 1 : options.threads, read_documents, &file));
	if (!file.has_profile)
		return mp_fail(MP_FILE(input->path), "the file has only comments, blank lines and document marks; check the "
											 "step that should have written it, or write {} for an empty profile");
	MP_TRY(mp_yaml_end_file(&builder));
	// A file cut at the end of a line is still valid YAML.
	if (is_printed && !builder.has_end_mark)
		return mp_warn(log, MP_RULE_NO_END_MARK, MP_FILE(input->path),
					   "a printed profile ends with the line '...', and this one does not, so it may be cut short; "
					   "print it again, or add the line");
	return NULL;
}

static struct mp_error *find_first_key(struct mp_yaml_chunks *chunks, void *context)
{
	bool *is_profile = context;
	MP_AUTO(mp_yaml_reader) reader = {0};
	MP_TRY(mp_yaml_events_create(chunks, "", true, &reader.events));
	do
		MP_TRY(mp_yaml_advance(&reader));
	while (reader.event.kind == MP_YAML_DOCUMENT || reader.event.kind == MP_YAML_DOCUMENT_END ||
		   mp_yaml_is_null(&reader.event));
	if (reader.event.kind != MP_YAML_MAPPING)
		return NULL;
	MP_TRY(mp_yaml_advance(&reader));
	while (mp_yaml_is_own_key(reader.event.text) || mp_str_is(reader.event.text, "Thresholds")) {
		MP_TRY(mp_yaml_put_aside(reader.events, &(struct mp_yaml_span){0}));
		MP_TRY(mp_yaml_advance(&reader));
	}
	for (const struct mp_yaml_key *key = mp_yaml_document.keys; key->name; key++)
		*is_profile |= mp_str_is(reader.event.text, key->name);
	return NULL;
}

bool mp_yaml_recognise(struct mp_str start)
{
	enum { SMALL_CHUNK_BYTES = 4096 };
	// A printed profile may be empty, and so have no key.
	if (mp_str_starts(start, PRINTED_START) && !mp_str_find(start, "\nMemprofProfile:"))
		return true;
	struct mp_input input = {"", start, .at_end = true};
	bool is_profile = false;
	mp_error_destroy(mp_yaml_with_chunks(&input, SMALL_CHUNK_BYTES, 1, find_first_key, &is_profile));
	return is_profile;
}

struct mp_str mp_yaml_first_line(struct mp_str start)
{
	while (start.size) {
		struct mp_str line = mp_str_trim(mp_str_line(&start));
		if (line.size && line.data[0] != '#' && !mp_str_is(line, "---") && !mp_str_is(line, "..."))
			return line;
	}
	return start;
}

bool mp_yaml_has_profile_keys(struct mp_str start)
{
	static const char *const keys[] = {"HeapProfileRecords", "DataAccessProfiles", "AllocSites",
									   "CallSites",          "MemInfoBlock",       "Callstack"};
	for (size_t i = 0; i < MP_COUNT(keys); i++) {
		for (struct mp_str rest = start; rest.size;) {
			const char *key = mp_str_find(rest, keys[i]);
			rest = mp_str_after(rest, key ? (size_t)(key - rest.data) + strlen(keys[i]) : rest.size);
			if (mp_str_starts(rest, ":") || mp_str_starts(rest, "\":"))
				return true;
		}
	}
	return mp_str_starts(mp_yaml_first_line(start), "HeapProf");
}

bool mp_yaml_may_start(struct mp_str start)
{
	struct mp_str line = mp_yaml_first_line(start);
	bool is_empty_dump = mp_str_is(line, "null") || mp_str_is(line, "[]") || mp_str_is(line, "''");
	return !line.size || is_empty_dump || (line.data[0] && strchr("%{<-", line.data[0])) || mp_str_starts(line, "[{") ||
		   mp_str_starts(start, "---") || mp_str_find(line, "Profile");
}
