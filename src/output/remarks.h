// What a gate says of one place, as an annotation of GitHub Actions or as a result in SARIF 2.1.0.
#ifndef MP_OUTPUT_REMARKS_H
#define MP_OUTPUT_REMARKS_H

#include "base/json.h"
#include "base/log.h"
#include "base/repository.h"

struct mp_remark {
	const char *rule;
	enum mp_severity severity;
	struct mp_source_place source; // may be no place
	struct mp_place file;          // stands in for a source that is not in the repository
	struct mp_str subject;         // tells it from its like in that file, release after release; may be empty
	struct mp_buffer *message;     // not escaped
};

typedef struct mp_error *mp_remark_visitor(void *context, const struct mp_remark *remark);

/** Set the first two fields. */
struct mp_remark_writer {
	struct mp_buffer *out;
	struct mp_repository *repository;

	// For SARIF.
	struct mp_json json;
	struct mp_keys fingerprints;
	mp_u32_vec repeats; // beside those
	size_t results, omitted;
};

void mp_remark_writer_deinit(struct mp_remark_writer *writer);

/** Both are visitors, whose context is the writer. */
MP_MUST_USE struct mp_error *mp_put_annotation(void *writer, const struct mp_remark *remark);
MP_MUST_USE struct mp_error *mp_put_sarif_result(void *writer, const struct mp_remark *remark);

/** Closes the annotations. `command` is "verify" or "diff". */
void mp_put_closing_notice(struct mp_buffer *out, const char *command, struct mp_str verdict);
/** The rules end with one that has no layer. */
void mp_begin_sarif(struct mp_remark_writer *writer, const struct mp_rule *rules);
/** `status` is the command's exit status. */
void mp_end_sarif(struct mp_remark_writer *writer, unsigned status, struct mp_str verdict);

/** Where a service is to show a remark. The line and the column are 0 if they are unknown. */
struct mp_remark_place {
	struct mp_str path;
	uint64_t line, column;
	bool has_offset; // in a binary file; it is that of the remark's `file`
};

MP_MUST_USE struct mp_error *mp_locate_remark(struct mp_repository *repository, const struct mp_remark *remark,
											  struct mp_remark_place *place);

#endif
