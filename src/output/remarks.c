#include "output/remarks.h"

#include "base/escape.h"

#include <inttypes.h>

void mp_remark_writer_deinit(struct mp_remark_writer *writer)
{
	mp_keys_deinit(&writer->fingerprints);
	MP_VEC_FREE(&writer->repeats);
}

struct mp_error *mp_locate_remark(struct mp_repository *repository, const struct mp_remark *remark,
								  struct mp_remark_place *place)
{
	const struct mp_place *file = &remark->file;
	*place = (struct mp_remark_place){.line = remark->source.line, .column = remark->source.column};
	MP_TRY(mp_find_source_file(repository, &remark->source, &place->path));
	if (place->path.size)
		return NULL;
	*place = (struct mp_remark_place){.line = file->unit == MP_AT_LINE ? file->at : 0,
									  .has_offset = file->unit == MP_AT_BYTE};
	return mp_find_named_file(repository, file->path, &place->path);
}

struct mp_error *mp_put_annotation(void *untyped, const struct mp_remark *remark)
{
	static const char *const commands[] = {[MP_NOTE] = "notice", [MP_WARNING] = "warning", [MP_ERROR] = "error"};
	struct mp_remark_writer *writer = untyped;
	struct mp_buffer *out = writer->out;
	struct mp_remark_place place;
	MP_TRY(mp_locate_remark(writer->repository, remark, &place));
	mp_printf(out, "::%s file=", commands[remark->severity]);
	mp_put_escaped(out, place.path, "%,:", mp_put_percent_code);
	if (place.line)
		mp_printf(out, ",line=%" PRIu64, place.line);
	if (place.column)
		mp_printf(out, ",col=%" PRIu64, place.column);
	mp_printf(out, ",title=%s::", remark->rule);
	if (place.has_offset)
		mp_printf(out, "byte %" PRIu64 ": ", remark->file.at);
	mp_put_escaped(out, mp_buffer_str(remark->message), "%", mp_put_percent_code);
	mp_put_char(out, '\n');
	return mp_buffer_error(remark->message);
}

// A notice even if the gate fails, since GitHub shows only ten errors a step, and those are for the causes.
void mp_put_closing_notice(struct mp_buffer *out, const char *command, struct mp_str verdict)
{
	mp_printf(out, "::notice title=mpconv %s::", command);
	mp_put_escaped(out, verdict, "%", mp_put_percent_code);
	mp_put_char(out, '\n');
}
