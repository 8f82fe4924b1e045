#include "base/hash.h"
#include "binary/dwarf/batch.h"
#include "binary/dwarf/survey.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

const char fuzz_seeds[] = "symbols/*.debug";

enum { MOST_SPANS = 200, LONGEST_SPAN = 4096 };

struct findings {
	mp_span_vec spans;
	uint64_t digest; // of the answers, in any order
};

static void findings_deinit(struct findings *findings)
{
	MP_VEC_FREE(&findings->spans);
}

static uint64_t digest_of(const struct mp_source_frame *frame)
{
	uint64_t digest = mp_hash_pair(mp_hash_bytes(frame->function.name.data, frame->function.name.size),
								   mp_hash_bytes(frame->function.file.data, frame->function.file.size));
	digest = mp_hash_pair(digest, mp_hash_bytes(frame->file.data, frame->file.size));
	return mp_hash_pair(digest + frame->function.guid, (uint64_t)frame->line << 32 | frame->discriminator);
}

// Spans reach past their function, so that some lie in two units.
static struct mp_error *note_function(void *context, struct mp_str name, const mp_span_vec *ranges)
{
	struct findings *findings = context;
	fuzz_require(ranges->count && !memchr(name.data, '\0', name.size));
	MP_EACH(range, ranges) {
		fuzz_require(range->start < range->end);
		uint64_t end = mp_saturating_add(range->start, MP_MIN(range->end - range->start, LONGEST_SPAN) + 20);
		if (findings->spans.count < MOST_SPANS)
			MP_TRY(MP_PUSH(&findings->spans, (struct mp_span){range->start, end}));
	}
	return NULL;
}

static struct mp_error *note_answer(void *context, uint32_t number, uint64_t start, const struct mp_location *location,
									MP_UNUSED unsigned worker)
{
	uint64_t digest = mp_hash_pair(mp_hash_pair(number, start), location->end);
	fuzz_require(location->end > start);
	for (size_t i = 0; i < location->depth; i++)
		digest = mp_hash_pair(digest, digest_of(&location->frames[i]));
	((struct findings *)context)->digest += digest;
	return NULL;
}

static struct mp_error *look_up_singly(struct mp_symbolizer *symbolizer, const mp_span_vec *spans,
									   struct findings *findings)
{
	MP_EACH(span, spans) {
		for (struct mp_location location = {.end = span->start}; location.end < span->end;) {
			uint64_t start = location.end;
			MP_TRY(mp_symbolize(symbolizer, start, &location));
			MP_TRY(note_answer(findings, (uint32_t)(span - spans->items), start, &location, 0));
		}
	}
	return NULL;
}

static struct mp_error *note_frame(void *context, const struct mp_surveyed_frame *found)
{
	fuzz_require(found->inlined || (found->body.start <= found->code.start && found->code.start < found->code.end &&
									found->code.end <= found->body.end));
	((struct findings *)context)->digest += digest_of(&found->frame);
	return NULL;
}

static void read_all(struct mp_symbolizer *symbolizer)
{
	MP_AUTO(findings) batch = {0}, single = {0};
	MP_AUTO(mp_log) log = {0};
	fuzz_succeeds(mp_each_function(symbolizer, note_function, &batch));
	bool is_read = fuzz_succeeds(mp_symbolize_spans(symbolizer, &batch.spans, 1, note_answer, &batch));
	fuzz_require(fuzz_succeeds(look_up_singly(symbolizer, &batch.spans, &single)) == is_read);
	fuzz_require(!is_read || batch.digest == single.digest);
	fuzz_succeeds(mp_survey_source(symbolizer, &(struct mp_survey){.visit_frame = note_frame, .context = &single}));
	fuzz_succeeds(mp_symbolizer_warn(symbolizer, &log));
}

// A sanitizer sees a read past the end of a section only if each has a block of its own.
static void copy_sections(struct mp_image *image)
{
	MP_EACH(section, &image->sections) {
		if (section->is_compressed || !section->bytes.size || !mp_str_starts(mp_str(section->name), ".debug_"))
			continue;
		section->inflated.data = malloc(section->bytes.size);
		fuzz_require(section->inflated.data);
		section->bytes.data = memcpy(section->inflated.data, section->bytes.data, section->bytes.size);
	}
}

// The input serves as its own package. Its other parts are among the fixtures.
static void read_file(const char *path)
{
	MP_AUTO(mp_buffer) fixtures = {0};
	MP_AUTO(mp_image) image = {0};
	mp_printf(&fixtures, "%s/symbols", getenv("MPCONV_FIXTURES"));
	if (!fuzz_succeeds(mp_image_open(&image, path)))
		return;
	copy_sections(&image);
	const char *directory = mp_buffer_text(&fixtures);
	struct mp_debug_places places = {path, mp_image_section(&image, ".debug_cu_index") ? path : NULL, &directory, 1};
	struct mp_symbolizer *symbolizer;
	if (fuzz_succeeds(mp_symbolizer_create(&image, &places, 1, &symbolizer)))
		read_all(symbolizer);
	mp_symbolizer_destroy(symbolizer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char path[32];
	int fd = memfd_create("input", MFD_CLOEXEC);
	fuzz_require(fd >= 0 && write(fd, data, size) == (ssize_t)size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	read_file(path);
	close(fd);
	return 0;
}
