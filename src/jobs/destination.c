#include "jobs/destination.h"

#include "base/escape.h"
#include "base/identity.h"
#include "jobs/save.h"
#include "jobs/source.h"

#include <fcntl.h>
#include <unistd.h>

// As single formats, and only those that are written.
static mp_format_set common_formats(mp_format_set a, mp_format_set b)
{
	mp_format_set common = 0;
	MP_EACH_FORMAT(format, a)
		if (mp_formats[format].is_written && mp_set_has(b, format))
			common |= MP_ONLY(format);
	return common;
}

static const char *list_formats(struct mp_buffer *out, mp_format_set formats)
{
	MP_EACH_FORMAT(format, formats)
		mp_printf(out, "%s%s", !out->size ? "" : formats >> format > 1 ? ", " : " or ", mp_formats[format].name);
	return mp_buffer_text(out);
}

static struct mp_error *choose_formats(struct mp_destination *destination, const char *path, mp_format_set offered,
									   mp_format_set asked)
{
	struct mp_str name = mp_without_codec(mp_str(path));
	if (name.size < mp_str(path).size)
		destination->compress = mp_str_ends(mp_str(path), ".gz") ? mp_put_gzip : mp_put_zstd;
	mp_format_set wish = asked ? asked : mp_formats_of_extension(name);
	if (!wish) {
		// Nobody gets an export without asking for one.
		mp_format_set usual =
			common_formats(offered, MP_PROFILE_FORMATS | MP_ALL_WITH(MP_HOLDS_COUNTERS) | MP_ALL_WITH(MP_HOLDS_REPORT));
		if (!path && (usual & MP_ONLY(MP_FORMAT_SAMPLE_TEXT)))
			usual &=
				~(MP_ONLY(MP_FORMAT_SAMPLE_EXTBINARY) | MP_ONLY(MP_FORMAT_SAMPLE_BINARY) | MP_ONLY(MP_FORMAT_GCOV));
		wish = usual ? usual : offered;
	}
	destination->formats = common_formats(offered, wish);
	if (destination->formats)
		return NULL;
	MP_AUTO(mp_buffer) names = {0};
	list_formats(&names, common_formats(offered, offered));
	if (asked)
		return mp_refuse("this job writes only %s; choose that with --to", mp_buffer_text(&names));
	return mp_fail_as(
		MP_BAD_REQUEST, MP_FILE(path),
		"its extension names another format, and this job writes %s; change the name, or keep it and choose with --to",
		mp_buffer_text(&names));
}

static struct mp_error *refuse_terminal(const struct mp_destination *destination, mp_format_set formats, int fd)
{
	MP_EACH_FORMAT(format, formats)
		if (!mp_formats[format].is_binary && !destination->compress)
			return NULL;
	return isatty(fd) ? mp_refuse("the output is binary and would garble the terminal; name a file with -o") : NULL;
}

// This covers the binaries that are given, and those that are found in a directory, by a link or by a recording.
static struct mp_error *refuse_binary(const char *path)
{
	char magic[4];
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool is_elf =
		fd >= 0 && read(fd, magic, sizeof(magic)) == sizeof(magic) && memcmp(magic, "\177ELF", sizeof(magic)) == 0;
	if (fd >= 0)
		close(fd);
	return is_elf ? mp_fail_as(
						MP_BAD_REQUEST, MP_FILE(path),
						"this is a program, a library or a debug file, which no output replaces; give -o another name")
				  : NULL;
}

struct mp_error *mp_destination_plan(struct mp_destination *destination, const char *path, mp_format_set offered,
									 mp_format_set asked)
{
	*destination = (struct mp_destination){path ? path : "-", .is_direct = true};
	MP_TRY(choose_formats(destination, path, offered, asked));
	// A pipe is not tried, since its reader would take the closing for the end.
	struct stat status;
	if (strcmp(destination->path, "-") != 0 && stat(destination->path, &status) == 0 && S_ISFIFO(status.st_mode)) {
		destination->is_standard = mp_is_name_of(destination->path, STDOUT_FILENO);
		return NULL;
	}
	MP_AUTO(mp_output) trial = {0};
	MP_TRY(mp_output_open(&trial, destination->path));
	destination->is_standard = trial.buffer.fd == STDOUT_FILENO;
	destination->is_direct = !trial.replacement.path;
	if (destination->is_direct)
		return refuse_terminal(destination, destination->formats, trial.buffer.fd);
	return refuse_binary(destination->path);
}

struct mp_error *mp_destination_plan_directory(struct mp_destination *destination, const char *path,
											   mp_format_set offered, mp_format_set asked)
{
	*destination = (struct mp_destination){path, .is_direct = true};
	MP_TRY(choose_formats(destination, "", offered, asked));
	destination->formats = MP_ONLY(__builtin_ctzll(destination->formats));
	return NULL;
}

static bool find_file(const char *path, int standard_fd, struct stat *status)
{
	return (strcmp(path, "-") == 0 ? fstat(standard_fd, status) : stat(path, status)) == 0 && S_ISREG(status->st_mode);
}

static struct mp_error *refuse_loss(const struct mp_destination *destination, const char *role)
{
	return mp_fail_as(MP_BAD_REQUEST, MP_FILE(destination->is_standard ? "standard output" : destination->path),
					  "this is also %s, which would be lost; give the output another name", role);
}

static bool is_file(const char *input, const struct stat *file)
{
	struct stat other;
	return find_file(input, STDIN_FILENO, &other) && mp_same_file(file, &other);
}

struct mp_error *mp_destination_spare(const struct mp_destination *destination, const char *path, const char *role)
{
	struct stat output;
	return find_file(destination->path, STDOUT_FILENO, &output) && is_file(path, &output)
			   ? refuse_loss(destination, role)
			   : NULL;
}

static struct mp_error *allow_update(struct mp_destination *destination, const struct mp_input_file *file)
{
	if (destination->is_direct)
		return refuse_loss(destination, "an input");
	// Repeating "merge runs -o runs/total" would count every run twice, and passing the total over could lose old runs.
	if (file->is_in_directory)
		return mp_fail_as(MP_BAD_REQUEST, MP_FILE(destination->path),
						  "this output lies in a directory of inputs, so what it holds would be added again; remove "
						  "it, or move it out and, for a running total, name it as an input");
	MP_TRY(mp_format_of_file(destination->path, &destination->old_format));
	// A raw profile or a recording holds more than any result that is made of it.
	const struct mp_format_info *old = &mp_formats[destination->old_format];
	return old->is_written && common_formats(destination->formats, MP_ALL_WITH(old->content))
			   ? NULL
			   : refuse_loss(destination, "an input");
}

struct mp_error *mp_destination_guard(struct mp_destination *destination, struct mp_inputs *inputs)
{
	MP_EACH(list, &inputs->lists)
		MP_TRY(mp_destination_spare(destination, *list, "a list of inputs"));
	// A running total is missing at first, and several jobs may set out to make it.
	bool is_update = false;
	MP_EACH(file, &inputs->files)
		is_update |= inputs->keeps_going && !file->is_regular &&
					 mp_str_equal(mp_base_name(mp_str(file->path)), mp_base_name(mp_str(destination->path)));
	// Only under the hold can it be told whether an input is this file, since another job may replace it at any time.
	if (!destination->is_direct)
		MP_TRY(mp_update_begin(&destination->update, destination->path, is_update));
	struct stat output;
	bool exists = find_file(destination->path, STDOUT_FILENO, &output);
	MP_EACH(file, &inputs->files) {
		file->is_output = exists && is_file(file->path, &output);
		if (file->is_output)
			MP_TRY(allow_update(destination, file));
		is_update |= file->is_output;
	}
	if (!is_update)
		mp_update_deinit(&destination->update);
	return NULL;
}

struct mp_error *mp_destination_format(const struct mp_destination *destination, enum mp_content content,
									   enum mp_format *format)
{
	mp_format_set fitting = common_formats(destination->formats, MP_ALL_WITH(content) | MP_ALL_WITH(MP_HOLDS_VIEW) |
																	 MP_ALL_WITH(MP_HOLDS_REPORT));
	*format = fitting ? (enum mp_format)__builtin_ctzll(fitting) : MP_FORMAT_UNKNOWN;
	return fitting ? NULL : mp_refuse_format(content, (enum mp_format)__builtin_ctzll(destination->formats));
}

bool mp_destination_suits_both_compilers(const struct mp_destination *destination)
{
	return destination->formats == (MP_ONLY(MP_FORMAT_SAMPLE_EXTBINARY) | MP_ONLY(MP_FORMAT_GCOV));
}

bool mp_destination_wants_view(const struct mp_destination *destination)
{
	return common_formats(destination->formats, MP_ALL_WITH(MP_HOLDS_VIEW) | MP_ALL_WITH(MP_HOLDS_REPORT));
}

struct mp_error *mp_destination_open(const struct mp_destination *destination, enum mp_format format,
									 struct mp_output *output)
{
	MP_TRY(mp_output_open(output, destination->path));
	MP_TRY(refuse_terminal(destination, MP_ONLY(format), output->buffer.fd));
	output->update = destination->update.path ? &destination->update : NULL;
	// pprof's format is gzip data already.
	if (format != MP_FORMAT_PPROF || destination->compress != mp_put_gzip)
		output->buffer.encode = destination->compress;
	// Reports escape users' text themselves, and have colours. A profile holds its names as they are.
	if (mp_formats[format].content != MP_HOLDS_REPORT && isatty(output->buffer.fd))
		output->buffer.encode = mp_put_printable_lines;
	return NULL;
}

void mp_destination_deinit(struct mp_destination *destination)
{
	mp_update_deinit(&destination->update);
}
