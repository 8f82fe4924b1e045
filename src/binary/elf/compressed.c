#include "binary/elf/compressed.h"

#include "base/compress.h"
#include "base/parallel.h"

#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COMPRESSED_WITH_ZSTD = 2 }; // ELFCOMPRESS_ZSTD, which glibc's header has only since 2.37
enum { PACKED_BYTES_PER_THREAD = 64 << 10 };

struct inflation {
	struct mp_image *image;
	mp_u32_vec sections;
	struct mp_str first_room; // where the first section will be
};

static void inflation_deinit(struct inflation *inflation)
{
	MP_VEC_FREE(&inflation->sections);
}

struct packed_section {
	uint32_t method;
	uint64_t plain_size;
	struct mp_str stream;
};

// libelf inflates with zlib, which takes three times as long as libdeflate, and reads zstd only from 0.189 on.
static struct packed_section unwrap(const struct mp_section *section)
{
	if (section->bytes.size < sizeof(Elf64_Chdr))
		return (struct packed_section){ELFCOMPRESS_ZLIB};
	return (struct packed_section){mp_load_u32(section->bytes.data + offsetof(Elf64_Chdr, ch_type)),
								   mp_load_u64(section->bytes.data + offsetof(Elf64_Chdr, ch_size)),
								   mp_str_after(section->bytes, sizeof(Elf64_Chdr))};
}

// Takes over `error`, which has no place.
static struct mp_error *in_section(const struct mp_image *image, const struct mp_section *section,
								   struct mp_error *error)
{
	if (!error || mp_error_is_out_of_memory(error))
		return error;
	struct mp_error *placed =
		mp_fail_as(error->kind, MP_BYTE(image->path, (uint64_t)(section->bytes.data - image->file.data)), "in %s, %s",
				   section->name, error->cause);
	mp_error_destroy(error);
	return placed;
}

static struct mp_error *inflate_section(const struct inflation *inflation, size_t item)
{
	struct mp_section *section = &inflation->image->sections.items[inflation->sections.items[item]];
	struct packed_section packed = unwrap(section);
	struct mp_error *error;
	if (packed.method != ELFCOMPRESS_ZLIB && packed.method != COMPRESSED_WITH_ZSTD)
		error = mp_fail_as(MP_UNSUPPORTED, MP_NOWHERE,
						   "the compression is of the unknown kind %u; run objcopy --decompress-debug-sections on it",
						   packed.method);
	else
		error = mp_inflate(&section->inflated, packed.method == ELFCOMPRESS_ZLIB ? MP_ZLIB : MP_ZSTD, packed.stream,
						   packed.plain_size);
	MP_TRY(in_section(inflation->image, section, error));
	mp_image_release(inflation->image, section->bytes);
	section->bytes = mp_buffer_str(&section->inflated);
	section->size = section->bytes.size;
	section->is_compressed = false;
	return NULL;
}

// The first section outweighs all others, and one stream cannot be shared out. A third of its time would go to getting
// fresh pages, so a second thread begins with that.
static struct mp_error *inflate_or_get_pages(void *context, size_t item, MP_UNUSED unsigned worker)
{
	const struct inflation *inflation = context;
	if (item != 1)
		return inflate_section(inflation, item ? item - 1 : 0);
#ifdef MADV_POPULATE_WRITE
	size_t into_page = (uintptr_t)inflation->first_room.data % (size_t)sysconf(_SC_PAGESIZE);
	madvise((char *)inflation->first_room.data - into_page, inflation->first_room.size, MADV_POPULATE_WRITE);
#endif
	return NULL;
}

struct mp_error *mp_inflate_sections(struct mp_image *image, const char *const *names, size_t count, unsigned threads)
{
	MP_AUTO(inflation) inflation = {image};
	uint64_t plain_size = 0, packed_size = 0;
	for (size_t name = 0; name < count; name++) {
		MP_EACH(section, &image->sections) {
			if (!section->is_compressed || strcmp(section->name, names[name]) != 0)
				continue;
			// Sections may overlap in a damaged file, so they are judged together and by the file's size.
			plain_size = mp_saturating_add(plain_size, unwrap(section).plain_size);
			packed_size = MP_MIN(packed_size + section->bytes.size, image->file.size);
			MP_TRY(in_section(image, section, mp_check_expansion(plain_size, packed_size)));
			MP_TRY(MP_PUSH(&inflation.sections, (uint32_t)(section - image->sections.items)));
		}
	}
	if (!inflation.sections.count)
		return NULL;
	struct mp_section *first = &image->sections.items[inflation.sections.items[0]];
	size_t tasks = inflation.sections.count + 1, first_size = unwrap(first).plain_size;
	inflation.first_room = (struct mp_str){mp_buffer_room(&first->inflated, first_size), first_size};
	MP_TRY(mp_buffer_error(&first->inflated));
	threads = mp_thread_count(threads, MP_MIN(tasks, packed_size / PACKED_BYTES_PER_THREAD));
	return mp_parallel_for(tasks, threads, inflate_or_get_pages, &inflation);
}
