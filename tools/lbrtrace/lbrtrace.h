#ifndef LBRTRACE_H
#define LBRTRACE_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_BRANCHES 64
#define MAX_FRAMES 127 /* the kernel's default limit on a call chain */
#define BUILD_ID_BYTES 20

struct options {
	const char *text_path, *data_path, *program;
	uint64_t period, depth, skip, limit, pid, seed;
	bool stacks, append, file_offsets, skips_loader, aarch64;
};
extern struct options options;

/* The executable segment of one ELF file. */
struct mapping {
	char *path;
	uint64_t start, size, offset; /* start is the address under the emulator */
	uint64_t slide;               /* added to every address that is reported */
	uint8_t build_id[BUILD_ID_BYTES];
	uint8_t build_id_size;
	struct mapping *next;
};
extern struct mapping *mappings;

struct branch {
	uint64_t from, to;
	uint16_t cycles;
	bool mispredicted;
};

struct sample {
	uint32_t thread, branch_count, frame_count;
	struct branch branches[MAX_BRANCHES]; /* newest first */
	uint64_t frames[MAX_FRAMES];          /* sampled address, then return addresses */
};

_Noreturn void fail(const char *what, const char *detail);

/* Reports a mapping to the writers the first time code in it runs. NULL for anonymous code. */
const struct mapping *mapping_of(uint64_t address);
/* Reports the program's own mapping, which in a real trace comes before any sample. */
void announce_program(void);

void text_open(void);
void text_mapping(const struct mapping *);
void text_sample(const struct sample *);
void text_close(void);

void data_open(void);
void data_mapping(const struct mapping *);
void data_sample(const struct sample *);
void data_close(void);

/* Device and inode numbers are invented, so that traces are the same on every machine. */
#define DEVICE_MAJOR 8
#define DEVICE_MINOR 1
static inline uint64_t inode_of(const struct mapping *map)
{
	uint32_t hash = 0;
	for (const char *c = map->path; *c; c++)
		hash = hash * 31 + (unsigned char)*c;
	return 100000 + hash % 9000000;
}

#endif
