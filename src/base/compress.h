// zlib and zstd, for whole blocks and for streams. Errors have no place: the caller knows it.
#ifndef MP_BASE_COMPRESS_H
#define MP_BASE_COMPRESS_H

#include "base/buffer.h"

enum mp_codec { MP_UNCOMPRESSED, MP_ZLIB, MP_GZIP, MP_ZSTD };

/** MP_GZIP or MP_ZSTD if a file starts like one. Four bytes decide. */
enum mp_codec mp_codec_of(struct mp_str start);

/** Appends `plain` as one stream, at a level from 1 to 9. */
MP_MUST_USE struct mp_error *mp_deflate(struct mp_buffer *out, enum mp_codec codec, int level, struct mp_str plain);
/** Appends the `plain_size` bytes that `packed` must hold, as MP_ZLIB or MP_ZSTD. Only the memory that the real
 * bytes need is touched. */
MP_MUST_USE struct mp_error *mp_inflate(struct mp_buffer *out, enum mp_codec codec, struct mp_str packed,
										uint64_t plain_size);

/** Refuses to hold a great many bytes that came of very few. No real profile or binary compresses so well. */
MP_MUST_USE struct mp_error *mp_check_expansion(uint64_t plain_size, uint64_t packed_size);
/** Encoders for a buffer. Each call makes a stream, and streams in a row are one file. */
void mp_put_gzip(struct mp_buffer *out, struct mp_str plain);
void mp_put_zstd(struct mp_buffer *out, struct mp_str plain);

/** A decoder of any number of streams in a row. */
struct mp_inflater;

MP_MUST_USE struct mp_error *mp_inflater_create(enum mp_codec codec, struct mp_inflater **inflater);
/** Decodes up to `room` bytes, and drops from `packed` what it used. With none produced and none used, feed it. */
MP_MUST_USE struct mp_error *mp_inflater_run(struct mp_inflater *inflater, struct mp_str *packed, char *plain,
											 size_t room, size_t *produced);
/** Whether the input may end here. */
bool mp_inflater_between_streams(const struct mp_inflater *inflater);
void mp_inflater_destroy(struct mp_inflater *inflater);

#endif
