#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAGIC_BYTES = 4 };

static struct mp_error *read_file(struct mp_input *input, char *bytes, size_t room, size_t *size)
{
	ssize_t got = 0;
	while (input->fd >= 0 && (got = read(input->fd, bytes, room)) < 0)
		if (errno != EINTR)
			return mp_fail_errno(input->path, "read", errno);
	*size = (size_t)got;
	input->file_offset += *size;
	mp_progress(input->log, input->path, input->file_offset, input->file_size);
	return NULL;
}

static struct mp_error *read_packed(struct mp_input *input)
{
	input->packed_storage.size = 0;
	char *room = mp_buffer_room(&input->packed_storage, MP_INPUT_STEP);
	if (!room)
		return mp_out_of_memory();
	input->packed.data = room;
	return read_file(input, room, MP_INPUT_STEP, &input->packed.size);
}

static struct mp_error *read_inflated(struct mp_input *input, char *bytes, size_t room, size_t *size)
{
	for (;;) {
		struct mp_error *error = mp_inflater_run(input->inflater, &input->packed, bytes, room, size);
		struct mp_place place = MP_BYTE(input->path, input->file_offset - input->packed.size);
		if (error || *size)
			return mp_error_locate(error, place);
		if (input->packed.size)
			continue;
		MP_TRY(read_packed(input));
		if (!input->packed.size && mp_inflater_between_streams(input->inflater))
			return NULL;
		if (!input->packed.size)
			return mp_fail(place, "the compressed data stops early; the file is cut short, so copy or make it again");
	}
}

struct mp_error *mp_input_fill(struct mp_input *input, size_t size)
{
	struct mp_buffer *storage = &input->storage;
	if (input->window.size >= size || input->at_end)
		return NULL;
	if (input->window.size && input->window.data != storage->data)
		memmove(storage->data, input->window.data, input->window.size);
	storage->size = input->window.size;
	do {
		size_t got = 0;
		char *room = mp_buffer_room(storage, MP_INPUT_STEP);
		input->window = mp_buffer_str(storage);
		if (!room)
			return mp_out_of_memory();
		MP_TRY((input->inflater ? read_inflated : read_file)(input, room, MP_INPUT_STEP, &got));
		input->window.size = storage->size += got;
		input->at_end = !got;
	} while (storage->size < size && !input->at_end);
	return NULL;
}

struct mp_error *mp_input_fill_all(struct mp_input *input)
{
	if (input->is_plain_file && !input->at_end && input->file_offset < input->file_size) {
		void *bytes = mmap(NULL, input->file_size, PROT_READ, MAP_PRIVATE, input->fd, 0);
		if (bytes != MAP_FAILED) {
			input->mapping = (struct mp_str){bytes, input->file_size};
			input->window = mp_str_after(input->mapping, input->offset);
			input->at_end = true;
		}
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

struct mp_error *mp_input_check_lines(const struct mp_input *input)
{
	struct mp_str rest = input->window;
	if (mp_str_starts(rest, "\xff\xfe") || mp_str_starts(rest, "\xfe\xff"))
		return mp_fail(MP_FILE(input->path), "this is UTF-16 text; convert it with 'iconv -f UTF-16 -t UTF-8'");
	bool is_text = rest.size && !memchr(rest.data, 0, rest.size);
	if (is_text && mp_str_find(mp_str_trim(mp_str_split(&rest, '\n')), "\r"))
		return mp_fail(MP_LINE(input->path, 1),
					   "lines end in a carriage return alone; convert the file with tr '\\r' '\\n'");
	return NULL;
}

struct mp_error *mp_input_take_line(struct mp_input *input, size_t longest, struct mp_str *line)
{
	const char *end;
	while (!(end = input->window.size ? memchr(input->window.data, '\n', input->window.size) : NULL) &&
		   !input->at_end) {
		if (input->window.size > longest)
			return mp_fail(MP_NOWHERE, "the line is longer than the limit of %zu MiB", longest >> 20);
		MP_TRY(mp_input_fill(input, MP_MIN(2 * input->window.size, longest) + 1));
	}
	*line = (struct mp_str){input->window.data, end ? (size_t)(end - input->window.data) : input->window.size};
	mp_input_consume(input, line->size + (end != NULL));
	return NULL;
}

// Turns the bytes at hand into the start of the packed data, if that is what they are.
static struct mp_error *unwrap(struct mp_input *input)
{
	enum mp_codec codec = mp_codec_of(input->window);
	if (codec == MP_UNCOMPRESSED)
		return NULL;
	input->packed = input->window;
	input->packed_storage = input->storage;
	input->storage = (struct mp_buffer){0};
	input->window = mp_str("");
	input->is_plain_file = input->at_end = false;
	return mp_inflater_create(codec, &input->inflater);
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
	input->file_size = input->is_plain_file ? (uint64_t)status.st_size : 0;
	MP_TRY(mp_input_fill(input, MAGIC_BYTES));
	return unwrap(input);
}

struct mp_error *mp_input_open_memory(struct mp_input *input, const char *name, struct mp_str bytes)
{
	*input = (struct mp_input){
		.path = name, .window = bytes, .at_end = true, .fd = -1, .file_size = bytes.size, .file_offset = bytes.size};
	return unwrap(input);
}

struct mp_error *mp_input_open_text(struct mp_input *input, const char *path)
{
	MP_TRY(mp_input_open(input, path, NULL));
	MP_TRY(mp_input_fill_all(input));
	if (input->window.size && memchr(input->window.data, 0, input->window.size))
		return mp_fail(MP_FILE(input->path), "this is UTF-16 or binary data; save it as UTF-8 text");
	if (mp_str_starts(input->window, MP_BYTE_ORDER_MARK))
		mp_input_consume(input, strlen(MP_BYTE_ORDER_MARK));
	return NULL;
}

void mp_input_deinit(struct mp_input *input)
{
	if (input->owns_fd)
		close(input->fd);
	if (input->mapping.data)
		munmap((void *)input->mapping.data, input->mapping.size);
	mp_inflater_destroy(input->inflater);
	mp_buffer_deinit(&input->storage);
	mp_buffer_deinit(&input->packed_storage);
	*input = (struct mp_input){0};
}
