#include "base/compress.h"

#include "base/vec.h"

#define ZLIB_CONST
#include <errno.h>
#include <libdeflate.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { STEP_BYTES = 64 << 10, ZLIB_MOST_BYTES = 1 << 30, ZLIB_MEMORY_LEVEL = 8, ZSTD_LONGEST_WINDOW_LOG = 31 };

enum { USUAL_GZIP_LEVEL = 6 };

struct mp_inflater {
	ZSTD_DStream *zstd; // NULL for zlib and gzip
	z_stream zlib;
	bool between_streams;
};

enum mp_codec mp_codec_of(struct mp_str start)
{
	if (mp_str_starts(start, "\x1f\x8b"))
		return MP_GZIP;
	uint32_t magic = start.size >= 4 ? mp_load_u32(start.data) : 0;
	// pzstd starts with a skippable frame.
	bool is_zstd = magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
	return is_zstd ? MP_ZSTD : MP_UNCOMPRESSED;
}

static int window_bits(enum mp_codec codec)
{
	return codec == MP_GZIP ? MAX_WBITS + 16 : MAX_WBITS;
}

// Runs zlib once; its sizes have only 32 bits.
static int zlib_step(z_stream *stream, int (*step)(z_stream *, int), int flush, struct mp_str *in, char *out,
					 size_t *room_then_produced)
{
	uInt offered = (uInt)MP_MIN(in->size, ZLIB_MOST_BYTES), room = (uInt)MP_MIN(*room_then_produced, ZLIB_MOST_BYTES);
	stream->next_in = (const Bytef *)in->data;
	stream->avail_in = offered;
	stream->next_out = (Bytef *)out;
	stream->avail_out = room;
	int status = step(stream, offered == in->size ? flush : Z_NO_FLUSH);
	*in = mp_str_after(*in, offered - stream->avail_in);
	*room_then_produced = room - stream->avail_out;
	return status;
}

static struct mp_error *deflate_zstd(struct mp_buffer *out, int level, struct mp_str plain)
{
	size_t bound = ZSTD_compressBound(plain.size);
	char *room = mp_buffer_room(out, bound);
	if (!room)
		return mp_buffer_error(out);
	size_t size = ZSTD_compress(room, bound, plain.data, plain.size, level);
	if (ZSTD_isError(size))
		return mp_out_of_memory();
	out->size += size;
	return NULL;
}

struct mp_error *mp_deflate(struct mp_buffer *out, enum mp_codec codec, int level, struct mp_str plain)
{
	if (codec == MP_ZSTD)
		return deflate_zstd(out, level, plain);
	z_stream stream = {0};
	if (deflateInit2(&stream, level, Z_DEFLATED, window_bits(codec), ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return mp_out_of_memory();
	for (int status = Z_OK; status == Z_OK;) {
		size_t size = STEP_BYTES;
		char *room = mp_buffer_room(out, size);
		if (!room)
			break;
		status = zlib_step(&stream, deflate, Z_FINISH, &plain, room, &size);
		out->size += size;
	}
	deflateEnd(&stream);
	return mp_buffer_error(out);
}

void mp_put_gzip(struct mp_buffer *out, struct mp_str plain)
{
	if (mp_deflate(out, MP_GZIP, USUAL_GZIP_LEVEL, plain))
		out->failure = ENOMEM;
}

void mp_put_zstd(struct mp_buffer *out, struct mp_str plain)
{
	if (mp_deflate(out, MP_ZSTD, ZSTD_CLEVEL_DEFAULT, plain))
		out->failure = ENOMEM;
}

struct mp_error *mp_check_expansion(uint64_t plain_size, uint64_t packed_size)
{
	enum { FREE_MIB = 128, GREATEST_RATIO = 200 };
	if (plain_size <= FREE_MIB << 20 || plain_size / GREATEST_RATIO <= packed_size)
		return NULL;
	return mp_fail_as(MP_OVER_LIMIT, MP_NOWHERE,
					  "the compressed data expands past the limit of %d MiB and %d times its size; if the file is "
					  "sound, give it uncompressed",
					  FREE_MIB, GREATEST_RATIO);
}

struct mp_error *mp_inflater_create(enum mp_codec codec, struct mp_inflater **inflater)
{
	MP_TRY(MP_ALLOCATE(inflater, 1));
	if (codec == MP_ZSTD) {
		(*inflater)->zstd = ZSTD_createDStream();
		if ((*inflater)->zstd) {
			// `zstd --long` suits profiles, which repeat themselves.
			ZSTD_DCtx_setParameter((*inflater)->zstd, ZSTD_d_windowLogMax, ZSTD_LONGEST_WINDOW_LOG);
			return NULL;
		}
	} else if (inflateInit2(&(*inflater)->zlib, window_bits(codec)) == Z_OK) {
		return NULL;
	}
	free(*inflater);
	*inflater = NULL;
	return mp_out_of_memory();
}

static struct mp_error *damaged(const char *detail)
{
	return mp_fail(MP_NOWHERE, "the compressed data is damaged (%s); copy or make the file again", detail);
}

static struct mp_error *run_zstd(struct mp_inflater *inflater, struct mp_str *packed, ZSTD_outBuffer *out)
{
	ZSTD_inBuffer in = {packed->data, packed->size, 0};
	size_t status = ZSTD_decompressStream(inflater->zstd, out, &in);
	if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
		return mp_out_of_memory();
	if (ZSTD_isError(status))
		return damaged(ZSTD_getErrorName(status));
	*packed = mp_str_after(*packed, in.pos);
	if (in.pos || out->pos)
		inflater->between_streams = status == 0;
	return NULL;
}

struct mp_error *mp_inflater_run(struct mp_inflater *inflater, struct mp_str *packed, char *plain, size_t room,
								 size_t *produced)
{
	*produced = 0;
	if (inflater->between_streams && !packed->size)
		return NULL;
	if (inflater->zstd) {
		ZSTD_outBuffer out = {plain, room, 0};
		MP_TRY(run_zstd(inflater, packed, &out));
		*produced = out.pos;
		return NULL;
	}
	if (inflater->between_streams)
		inflateReset(&inflater->zlib);
	*produced = room;
	int status = zlib_step(&inflater->zlib, inflate, Z_NO_FLUSH, packed, plain, produced);
	inflater->between_streams = status == Z_STREAM_END;
	if (status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR)
		return NULL;
	return status == Z_MEM_ERROR ? mp_out_of_memory() : damaged(inflater->zlib.msg ? inflater->zlib.msg : "zlib");
}

bool mp_inflater_between_streams(const struct mp_inflater *inflater)
{
	return inflater->between_streams;
}

void mp_inflater_destroy(struct mp_inflater *inflater)
{
	if (!inflater)
		return;
	if (inflater->zstd)
		ZSTD_freeDStream(inflater->zstd);
	else
		inflateEnd(&inflater->zlib);
	free(inflater);
}

static struct mp_error *wrong_size(void)
{
	return damaged("it does not have its declared size");
}

static struct mp_error *inflate_zlib(struct mp_str packed, char *plain, size_t size)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	if (!inflater)
		return mp_out_of_memory();
	enum libdeflate_result result = libdeflate_zlib_decompress(inflater, packed.data, packed.size, plain, size, NULL);
	libdeflate_free_decompressor(inflater);
	if (result == LIBDEFLATE_SUCCESS)
		return NULL;
	return result == LIBDEFLATE_BAD_DATA ? damaged("it is no sound zlib stream") : wrong_size();
}

static struct mp_error *inflate_zstd(struct mp_str packed, char *plain, size_t size)
{
	size_t result = ZSTD_decompress(plain, size, packed.data, packed.size);
	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		return mp_out_of_memory();
	if (ZSTD_isError(result) && ZSTD_getErrorCode(result) != ZSTD_error_dstSize_tooSmall)
		return damaged(ZSTD_getErrorName(result));
	return result == size ? NULL : wrong_size();
}

struct mp_error *mp_inflate(struct mp_buffer *out, enum mp_codec codec, struct mp_str packed, uint64_t plain_size)
{
	enum { BEST_ZLIB_RATIO = 1032, BEST_ZSTD_RATIO = 32768 };
	if (!packed.size || plain_size / (codec == MP_ZSTD ? BEST_ZSTD_RATIO : BEST_ZLIB_RATIO) > packed.size)
		return wrong_size();
	char *room = mp_buffer_room(out, plain_size);
	if (!room)
		return mp_buffer_error(out);
	MP_TRY(codec == MP_ZSTD ? inflate_zstd(packed, room, plain_size) : inflate_zlib(packed, room, plain_size));
	out->size += plain_size;
	return NULL;
}
