// Adds what is read to the profile. A record's sites wait here until its end, because its GUID may come last.
#ifndef MP_FORMATS_YAML_BUILDER_H
#define MP_FORMATS_YAML_BUILDER_H

#include "base/log.h"
#include "model/heap/rewrite.h"

enum mp_yaml_class { MP_YAML_BY_COUNTERS, MP_YAML_COLD, MP_YAML_NOT_COLD };

/** One site, as it is being read. */
struct mp_yaml_site {
	uint64_t line;
	mp_u32_vec frames;
	mp_u64_vec callees;
	mp_schema schema;
	struct mp_block block;
	enum mp_yaml_class class;
};

/** A site that is finished at the end of its document, since the thresholds may come last. */
struct mp_yaml_open_site {
	struct mp_alloc_site site;
	enum mp_yaml_class class;
	bool is_compact; // so it is in no record yet
};

struct mp_yaml_lack {
	uint64_t line;
	mp_schema metrics;
};

struct mp_yaml_builder {
	struct mp_profile *profile;
	struct mp_log *log;
	const char *path;
	uint64_t document_line; // no line of an earlier document is this high
	bool has_end_mark;      // the latest document ended with "..."

	struct mp_yaml_site site;
	struct mp_heap_record record;
	struct mp_strings names; // as spelt, so that each is hashed once
	mp_u64_vec guid_of_name;

	const struct mp_thresholds *given_thresholds; // by the job, or NULL
	struct mp_thresholds thresholds;              // of the document
	MP_VEC(struct mp_yaml_open_site) open_sites;
	struct mp_context_store store;
	MP_VEC(struct mp_yaml_lack) lacks; // of counters that decide a class
};

/** The GUID of a function, whose name the profile then knows. */
MP_MUST_USE struct mp_error *mp_yaml_name_function(struct mp_yaml_builder *builder, struct mp_str name, uint64_t *guid);

void mp_yaml_begin_site(struct mp_yaml_builder *builder, uint64_t line);
MP_MUST_USE struct mp_error *mp_yaml_end_alloc_site(struct mp_yaml_builder *builder);
MP_MUST_USE struct mp_error *mp_yaml_end_call_site(struct mp_yaml_builder *builder);
/** Set the function and the line of `builder->record` first. */
MP_MUST_USE struct mp_error *mp_yaml_end_record(struct mp_yaml_builder *builder);
/** A context of the compact form. */
MP_MUST_USE struct mp_error *mp_yaml_end_context(struct mp_yaml_builder *builder);
MP_MUST_USE struct mp_error *mp_yaml_end_document(struct mp_yaml_builder *builder);
MP_MUST_USE struct mp_error *mp_yaml_end_file(struct mp_yaml_builder *builder);
void mp_yaml_builder_deinit(struct mp_yaml_builder *builder);

#endif
