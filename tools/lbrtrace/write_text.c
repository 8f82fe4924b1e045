/* Writes what `perf script --show-mmap-events -F ip,brstack` prints. */
#include "lbrtrace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static FILE *out;

void text_open(void)
{
	out = fopen(options.text_path, options.append ? "a" : "w");
	if (!out)
		fail(options.text_path, strerror(errno));
}

void text_mapping(const struct mapping *map)
{
	fprintf(out,
			"PERF_RECORD_MMAP2 %" PRIu64 "/%" PRIu64 ": [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64 " %02x:%02x %" PRIu64
			" 0]: r-xp %s\n",
			options.pid, options.pid, map->start + map->slide, map->size, map->offset, DEVICE_MAJOR, DEVICE_MINOR,
			inode_of(map), map->path);
}

static uint64_t file_offset_of(uint64_t address)
{
	for (const struct mapping *map = mappings; map; map = map->next)
		if (address - map->slide - map->start < map->size)
			return address - map->slide - map->start + map->offset;
	return address;
}

void text_sample(const struct sample *sample)
{
	if (options.stacks) {
		fputc('\n', out);
		for (uint32_t i = 0; i < sample->frame_count; i++) {
			uint64_t frame = sample->frames[i];
			fprintf(out, "\t%16" PRIx64 "\n", options.file_offsets ? file_offset_of(frame) : frame);
		}
	} else {
		fprintf(out, " %16" PRIx64, sample->frames[0]);
	}
	for (uint32_t i = 0; i < sample->branch_count; i++) {
		const struct branch *branch = &sample->branches[i];
		fprintf(out, " 0x%" PRIx64 "/0x%" PRIx64 "/%c/-/-/%u/ ", branch->from, branch->to,
				branch->mispredicted ? 'M' : 'P', branch->cycles);
	}
	fputc('\n', out);
}

void text_close(void)
{
	if (ferror(out) || fclose(out))
		fail(options.text_path, "could not be written in full");
}
