// Holds what a binary sample profile says twice against itself. It has no checksum, so only this can show damage.
#ifndef MP_FORMATS_SAMPLE_BINARY_CHECKS_H
#define MP_FORMATS_SAMPLE_BINARY_CHECKS_H

#include "base/log.h"
#include "formats/sample_binary/decode.h"

/** Compares the table of offsets with the nodes that were read since the last call, and empties both lists. */
MP_MUST_USE struct mp_error *mp_check_node_offsets(struct mp_sample_decoder *decoder, struct mp_place place,
												   struct mp_log *log);
/** Call when the whole file is read. */
MP_MUST_USE struct mp_error *mp_check_sample_summary(const struct mp_sample_decoder *decoder, struct mp_place place,
													 struct mp_log *log);

#endif
