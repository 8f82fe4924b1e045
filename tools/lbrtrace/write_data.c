/* Writes a perf.data file like that of `perf record -b -c PERIOD -e branches:upp [-g]`. */
#include "lbrtrace.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FEATURE_BUILD_ID = 2, FEATURE_ARCH = 6, FEATURE_BRANCH_STACK = 15 };
enum { RECORD_FINISHED_ROUND = 68, MISC_BUILD_ID_HAS_SIZE = 1 << 15 };
enum { SAMPLES_PER_ROUND = 256, NAME_ALIGNMENT = 64 };

struct section {
	uint64_t offset, size;
};

struct file_header {
	char magic[8];
	uint64_t size, attribute_size;
	struct section attributes, data, event_types;
	uint64_t features[4];
};

struct file_attribute {
	struct perf_event_attr attribute;
	struct section ids;
};

static FILE *out;
static uint64_t now = 1000000000000, samples_written;
static uint8_t record[8192];
static size_t length;

static void put(const void *bytes, size_t size)
{
	memcpy(record + length, bytes, size);
	length += size;
}

static void put32(uint32_t value)
{
	put(&value, sizeof value);
}
static void put64(uint64_t value)
{
	put(&value, sizeof value);
}

static void put_name(const char *name, size_t alignment)
{
	size_t padded = (strlen(name) / alignment + 1) * alignment;
	memset(record + length, 0, padded);
	memcpy(record + length, name, strlen(name) + 1);
	length += padded;
}

static void put_origin(uint32_t thread)
{
	put32((uint32_t)options.pid);
	put32(thread);
	put64(now += 1000);
}

static void begin(void)
{
	length = sizeof(struct perf_event_header);
}

static void finish(uint32_t type, uint16_t misc)
{
	struct perf_event_header header = {type, misc, (uint16_t)length};
	memcpy(record, &header, sizeof header);
	fwrite(record, 1, length, out);
}

static void write_attribute(void)
{
	struct file_attribute entry = {.attribute = {
									   .type = PERF_TYPE_HARDWARE,
									   .size = sizeof entry.attribute,
									   .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
									   .sample_period = options.period,
									   .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
													  PERF_SAMPLE_BRANCH_STACK |
													  (options.stacks ? PERF_SAMPLE_CALLCHAIN : 0),
									   .branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY,
									   .disabled = 1,
									   .inherit = 1,
									   .exclude_kernel = 1,
									   .exclude_hv = 1,
									   .enable_on_exec = 1,
									   .mmap = 1,
									   .mmap2 = 1,
									   .comm = 1,
									   .comm_exec = 1,
									   .task = 1,
									   .precise_ip = 2,
									   .sample_id_all = 1,
								   }};
	fwrite(&entry, sizeof entry, 1, out);
}

void data_open(void)
{
	struct file_header header = {0};
	out = fopen(options.data_path, options.append ? "r+" : "w");
	if (!out)
		fail(options.data_path, strerror(errno));
	if (options.append) {
		if (fread(&header, sizeof header, 1, out) != 1 || memcmp(header.magic, "PERFILE2", 8) != 0)
			fail(options.data_path, "is not a trace that can be appended to");
		fseek(out, (long)(header.data.offset + header.data.size), SEEK_SET);
		now += header.data.size * 1000; /* later than every record already there */
	} else {
		fwrite(&header, sizeof header, 1, out);
		write_attribute();
	}
	char command[16];
	snprintf(command, sizeof command, "%s", strrchr(options.program, '/') + 1);
	begin();
	put32((uint32_t)options.pid);
	put32((uint32_t)options.pid);
	put_name(command, 8);
	put_origin((uint32_t)options.pid);
	finish(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC);
}

void data_mapping(const struct mapping *map)
{
	begin();
	put32((uint32_t)options.pid);
	put32((uint32_t)options.pid);
	put64(map->start + map->slide);
	put64(map->size);
	put64(map->offset);
	put32(DEVICE_MAJOR);
	put32(DEVICE_MINOR);
	put64(inode_of(map));
	put64(0); /* inode generation */
	put32(PROT_READ | PROT_EXEC);
	put32(MAP_PRIVATE);
	put_name(map->path, 8);
	put_origin((uint32_t)options.pid);
	finish(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER);
}

void data_sample(const struct sample *sample)
{
	begin();
	put64(sample->frames[0]);
	put_origin(sample->thread);
	if (options.stacks) {
		put64(sample->frame_count + 1);
		put64((uint64_t)PERF_CONTEXT_USER);
		put(sample->frames, sample->frame_count * sizeof *sample->frames);
	}
	put64(sample->branch_count);
	for (uint32_t i = 0; i < sample->branch_count; i++) {
		const struct branch *branch = &sample->branches[i];
		put64(branch->from);
		put64(branch->to);
		put64((branch->mispredicted ? 1U : 2U) | (uint64_t)branch->cycles << 4);
	}
	finish(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP);
	if (++samples_written % SAMPLES_PER_ROUND == 0) {
		begin();
		finish(RECORD_FINISHED_ROUND, 0);
	}
}

static uint64_t position(void)
{
	return (uint64_t)ftell(out);
}

static void write_features(void)
{
	struct section table[3] = {{0}};
	uint64_t table_offset = position();
	fwrite(table, sizeof table, 1, out);

	table[0].offset = position();
	for (const struct mapping *map = mappings; map; map = map->next) {
		if (!map->build_id_size)
			continue;
		begin();
		put32(UINT32_MAX); /* the host, not a guest */
		put(map->build_id, BUILD_ID_BYTES);
		put32(map->build_id_size);
		put_name(map->path, NAME_ALIGNMENT);
		finish(0, PERF_RECORD_MISC_USER | MISC_BUILD_ID_HAS_SIZE);
	}
	table[0].size = position() - table[0].offset;

	length = 0;
	put32(NAME_ALIGNMENT);
	put_name(options.aarch64 ? "aarch64" : "x86_64", NAME_ALIGNMENT);
	table[1] = (struct section){position(), length};
	fwrite(record, 1, length, out);

	table[2].offset = position(); /* the branch-stack feature has no contents */
	if (fflush(out) || ftruncate(fileno(out), (off_t)position()))
		fail(options.data_path, strerror(errno));
	fseek(out, (long)table_offset, SEEK_SET);
	fwrite(table, sizeof table, 1, out);
}

void data_close(void)
{
	uint64_t start = sizeof(struct file_header) + sizeof(struct file_attribute);
	struct file_header header = {
		.magic = {'P', 'E', 'R', 'F', 'I', 'L', 'E', '2'},
		.size = sizeof header,
		.attribute_size = sizeof(struct file_attribute),
		.attributes = {sizeof header, sizeof(struct file_attribute)},
		.data = {start, position() - start},
		.features = {1 << FEATURE_BUILD_ID | 1 << FEATURE_ARCH | 1 << FEATURE_BRANCH_STACK},
	};
	write_features();
	fseek(out, 0, SEEK_SET);
	fwrite(&header, sizeof header, 1, out);
	if (ferror(out) || fclose(out))
		fail(options.data_path, "could not be written in full");
}
