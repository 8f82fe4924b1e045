// An input as a series of chunks, which other threads read ahead and search for shortcuts. The cuts lie at fixed
// offsets, whatever the number of threads, and each chunk overlaps the next so that a token can be read across a cut.
#ifndef MP_FORMATS_YAML_CHUNKS_H
#define MP_FORMATS_YAML_CHUNKS_H

#include "base/input.h"
#include "formats/yaml/shortcuts.h"

enum { MP_YAML_CHUNK_BYTES = 256 << 10, MP_YAML_LEAST_OVERLAP = 2048 };

struct mp_yaml_chunk {
	struct mp_str text;                 // with the overlap, and MP_YAML_PADDING zeros after it
	size_t cut;                         // where the next chunk starts; SIZE_MAX in the last
	uint64_t offset;                    // from the start of the first
	struct mp_yaml_shortcuts shortcuts; // none, if no thread had the time
};

struct mp_yaml_chunks;

typedef struct mp_error *mp_yaml_chunk_reader(struct mp_yaml_chunks *chunks, void *context);

/** Calls `read` once, perhaps on another thread. `chunk_bytes` is a power of two, and 0 `threads` means all cores. */
MP_MUST_USE struct mp_error *mp_yaml_with_chunks(struct mp_input *input, size_t chunk_bytes, uint64_t threads,
												 mp_yaml_chunk_reader *read, void *context);
/** Gives up the chunk before, which must not have been the last. */
MP_MUST_USE struct mp_error *mp_yaml_next_chunk(struct mp_yaml_chunks *chunks, const struct mp_yaml_chunk **chunk);

#endif
