#include "base/input.h"

#include "base/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define UTF8_MARK "\xef\xbb\xbf"

// The longest magic, byte-order mark and character.
enum { MARK_BYTES = 4 };

// What was read of a file that changed meanwhile may be a part of it, or parts of two.
static struct mp_error *check_unchanged(const struct mp_input *input)
{
	struct stat now;
	if (!input->file_size || fstat(input->fd, &now) != 0 ||
		(input->file_offset == input->file_size && now.st_mtim.tv_sec == input->modified.tv_sec &&
		 now.st_mtim.tv_nsec == input->modified.tv_nsec))
		return NULL;
	return mp_fail_as(MP_SYSTEM_FAILURE, MP_FILE(input->path),
					  "the file changed while it was read; try again when its writer has finished");
}

static struct mp_error *read_file(struct mp_input *input, char *bytes, size_t room, size_t *size)
{
	ssize_t got;
	while ((got = read(input->fd, bytes, room)) < 0) {
		if (errno == EAGAIN)
			poll(&(struct pollfd){input->fd, POLLIN}, 1, -1);
		else if (errno != EINTR)
			return mp_fail_errno(input->path, "read", errno);
	}
	*size = (size_t)got;
	input->file_offset += *size;
	mp_progress(input->log, input->path, input->file_offset, input->file_size);
	return got ? NULL : check_unchanged(input);
}

static struct mp_error *read_inflated(struct mp_input *input, char *bytes, size_t room, size_t *size)
{
	struct mp_input *packed = input->inner;
	struct mp_error *error = mp_check_expansion(input->storage.size, packed->offset);
	while (!error && !*size) {
		MP_TRY(mp_input_fill(packed, 1));
		struct mp_str rest = packed->window;
		// Tapes and block devices pad a file with zeros.
		while (mp_inflater_between_streams(input->inflater) && rest.size && !rest.data[0])
			rest = mp_str_after(rest, 1);
		error = mp_inflater_run(input->inflater, &rest, bytes, room, size);
		if (!error && !*size && !packed->window.size) {
			if (mp_inflater_between_streams(input->inflater))
				return NULL;
			error =
				mp_fail(MP_NOWHERE, "the compressed data stops early; the file is cut short, so copy or make it again");
		}
		mp_input_consume(packed, packed->window.size - rest.size);
	}
	return mp_error_locate(error, MP_BYTE(input->path, packed->offset));
}

static uint32_t load_unit(const struct mp_input *input, const char *bytes)
{
	uint32_t unit = (uint32_t)mp_load(bytes, input->unit_size);
	return input->is_big_endian ? __builtin_bswap32(unit) >> (32 - 8 * input->unit_size) : unit;
}

// Returns the size of the first character, or 0 if that is cut short or is none.
static size_t load_character(const struct mp_input *input, struct mp_str text, wchar_t *character)
{
	size_t size = input->unit_size;
	if (text.size < size)
		return 0;
	uint32_t point = load_unit(input, text.data);
	if (size == 2 && text.size >= 4 && (point & 0xfc00) == 0xd800 &&
		(load_unit(input, text.data + 2) & 0xfc00) == 0xdc00) {
		point = 0x10000 + ((point & 0x3ff) << 10 | (load_unit(input, text.data + 2) & 0x3ff));
		size = 4;
	}
	*character = (wchar_t)point;
	return point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff) ? 0 : size;
}

// This goes by way of wchar_t because glibc loads its UTF-16 and UTF-32 at run time, which a static program cannot.
static struct mp_error *read_decoded(struct mp_input *input, char *bytes, size_t room, size_t *size)
{
	struct mp_input *encoded = input->inner;
	MP_TRY(mp_input_fill(encoded, MARK_BYTES));
	wchar_t wide[1024];
	size_t count = 0, taken;
	for (; count < MP_COUNT(wide) && (taken = load_character(input, encoded->window, &wide[count])); count++)
		mp_input_consume(encoded, taken);
	char *to = bytes;
	iconv(input->decoder, &(char *){(char *)wide}, &(size_t){count * sizeof(*wide)}, &to, &room);
	*size = (size_t)(to - bytes);
	if (*size || !encoded->window.size)
		return NULL;
	return mp_fail(MP_BYTE(input->path, encoded->offset),
				   "its byte-order mark says that it is text %s, and here it is not; the file is cut short or damaged, "
				   "so copy or save it again",
				   input->oddity);
}

struct mp_error *mp_input_fill(struct mp_input *input, size_t size)
{
	struct mp_buffer *storage = &input->storage;
	if (input->window.size >= size || input->at_end)
		return NULL;
	storage->size = storage->data ? input->window.size : 0;
	if (storage->size && input->window.data != storage->data)
		memmove(storage->data, input->window.data, storage->size);
	do {
		size_t got = 0;
		char *room = mp_buffer_room(storage, MP_INPUT_STEP);
		input->window = mp_buffer_str(storage);
		if (!room)
			return mp_out_of_memory();
		MP_TRY((input->inflater ? read_inflated
				: input->inner  ? read_decoded
								: read_file)(input, room, MP_INPUT_STEP, &got));
		input->window.size = storage->size += got;
		input->at_end = !got;
	} while (storage->size < size && !input->at_end);
	return NULL;
}

struct mp_error *mp_input_fill_all(struct mp_input *input)
{
	// With huge pages the copy costs little more than a mapping would.
	enum { HUGE_PAGE = 2 << 20 };
	size_t size = input->is_plain_file ? input->file_size - MP_MIN(input->offset, input->file_size) : 0;
	void *storage;
	if (size >= HUGE_PAGE && posix_memalign(&storage, HUGE_PAGE, size + HUGE_PAGE) == 0) {
		madvise(storage, size, MADV_HUGEPAGE);
		input->window.data = memcpy(storage, input->window.data, input->window.size);
		free(input->storage.data);
		input->storage = (struct mp_buffer){storage, .capacity = size + HUGE_PAGE};
	}
	return mp_input_fill(input, SIZE_MAX);
}

struct mp_error *mp_input_skip(struct mp_input *input, uint64_t size)
{
	while (size > input->window.size && !input->at_end) {
		size -= input->window.size;
		mp_input_consume(input, input->window.size);
		uint64_t left = input->file_size - MP_MIN(input->file_offset, input->file_size), jump = MP_MIN(size, left);
		if (input->is_plain_file && lseek(input->fd, (off_t)jump, SEEK_CUR) >= 0) {
			input->file_offset += jump;
			input->offset += jump;
			size -= jump;
		}
		MP_TRY(mp_input_fill(input, 1));
	}
	mp_input_consume(input, MP_MIN(size, input->window.size));
	return NULL;
}

struct mp_error *mp_input_take(struct mp_input *input, size_t size, struct mp_buffer *taken)
{
	struct mp_str bytes = {input->window.data, size};
	mp_input_consume(input, size);
	bool swaps = bytes.data == input->storage.data && size > input->window.size;
	taken->size = 0;
	if (!mp_buffer_room(taken, swaps ? input->window.size : size))
		return mp_out_of_memory();
	mp_put_str(taken, swaps ? input->window : bytes);
	if (swaps) {
		MP_SWAP(input->storage, *taken);
		input->window = mp_buffer_str(&input->storage);
		taken->size = size;
	}
	return NULL;
}

static void drop_utf8_mark(struct mp_input *input)
{
	if (!mp_str_starts(input->window, UTF8_MARK))
		return;
	mp_input_consume(input, strlen(UTF8_MARK));
	input->oddity = input->oddity ? input->oddity : "with a byte-order mark";
}

struct mp_error *mp_input_take_line(struct mp_input *input, size_t longest, struct mp_str *line)
{
	struct mp_str rest;
	for (;;) {
		drop_utf8_mark(input); // files that were joined have one each
		rest = input->window;
		*line = mp_str_line(&rest);
		if (rest.size || input->at_end)
			break;
		if (line->size > longest)
			return mp_fail_as(MP_OVER_LIMIT, MP_NOWHERE, "the line is longer than the limit of %zu MiB", longest >> 20);
		MP_TRY(mp_input_fill(input, MP_MAX(MP_MIN(2 * input->window.size, longest), input->window.size) + 1));
	}
	size_t size = input->window.size - rest.size;
	if (size && input->window.data[size - 1] == '\r' && rest.size && !input->oddity)
		input->oddity = "with CR alone for line ends";
	mp_input_consume(input, size);
	return NULL;
}

// Makes what was the input the inner one of a new layer.
static struct mp_error *add_layer(struct mp_input *input)
{
	struct mp_input *inner;
	MP_TRY(MP_ALLOCATE(&inner, 1));
	*inner = *input;
	*input = (struct mp_input){inner->path, mp_str(""), .can_reopen = inner->can_reopen, .file_size = inner->file_size,
							   .inner = inner};
	return NULL;
}

// The one place where bytes become text. Without a mark they stay as they are.
static struct mp_error *decode(struct mp_input *input)
{
	static const struct {
		struct mp_str mark;
		const char *words;
	} encodings[] = {{{"\xff\xfe\0\0", 4}, "in UTF-32LE"},
					 {{"\0\0\xfe\xff", 4}, "in UTF-32BE"},
					 {{"\xff\xfe", 2}, "in UTF-16LE"},
					 {{"\xfe\xff", 2}, "in UTF-16BE"}};
	for (size_t i = 0; i < MP_COUNT(encodings); i++) {
		struct mp_str mark = encodings[i].mark;
		if (input->window.size < mark.size || memcmp(input->window.data, mark.data, mark.size) != 0)
			continue;
		MP_TRY(add_layer(input));
		input->oddity = encodings[i].words;
		input->unit_size = mark.size;
		input->is_big_endian = mark.data[0] != '\xff';
		iconv_t decoder = iconv_open("UTF-8", "WCHAR_T");
		if ((intptr_t)decoder == -1)
			return mp_fail_errno(input->path, "convert it to UTF-8", errno);
		input->decoder = decoder;
		MP_TRY(mp_input_fill(input, MARK_BYTES));
		break;
	}
	drop_utf8_mark(input);
	return NULL;
}

static struct mp_error *unwrap(struct mp_input *input)
{
	MP_TRY(mp_input_fill(input, MARK_BYTES));
	enum mp_codec codec = mp_codec_of(input->window);
	if (codec != MP_UNCOMPRESSED) {
		MP_TRY(add_layer(input));
		MP_TRY(mp_inflater_create(codec, &input->inflater));
		MP_TRY(mp_input_fill(input, MARK_BYTES));
	}
	return decode(input);
}

struct mp_error *mp_input_open(struct mp_input *input, const char *path, const struct mp_log *log)
{
	bool is_dash = strcmp(path, "-") == 0;
	*input = (struct mp_input){.path = is_dash ? "<stdin>" : path, .log = log};
	input->fd = is_dash ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	input->owns_fd = !is_dash && input->fd >= 0;
	struct stat status;
	if (input->fd < 0 || fstat(input->fd, &status) != 0)
		return mp_fail_errno(input->path, "open", errno);
	input->is_plain_file = S_ISREG(status.st_mode) && lseek(input->fd, 0, SEEK_CUR) == 0;
	input->can_reopen = input->is_plain_file && !is_dash;
	input->file_size = input->is_plain_file ? (uint64_t)status.st_size : 0;
	input->modified = status.st_mtim;
	return unwrap(input);
}

struct mp_error *mp_input_open_memory(struct mp_input *input, const char *name, struct mp_str bytes)
{
	*input = (struct mp_input){name, bytes, .at_end = true};
	return unwrap(input);
}

struct mp_error *mp_input_open_text(struct mp_input *input, const char *path)
{
	MP_TRY(mp_input_open(input, path, NULL));
	MP_TRY(mp_input_fill_all(input));
	if (input->window.size && memchr(input->window.data, 0, input->window.size))
		return mp_fail(MP_FILE(input->path),
					   "this is binary data, or UTF-16 without a byte-order mark; save it as UTF-8 text");
	return NULL;
}

void mp_input_deinit(struct mp_input *input)
{
	if (input->owns_fd)
		close(input->fd);
	if (input->inner)
		mp_input_deinit(input->inner);
	free(input->inner);
	if (input->decoder)
		iconv_close(input->decoder);
	mp_inflater_destroy(input->inflater);
	mp_buffer_deinit(&input->storage);
	*input = (struct mp_input){0};
}
