// From an address to the ELF symbol that covers it, chosen as `perf report` chooses.
#ifndef MP_BINARY_ELF_SYMBOL_MAP_H
#define MP_BINARY_ELF_SYMBOL_MAP_H

#include "binary/elf/image.h"
#include "binary/ranges.h"

struct mp_symbol_map {
	mp_symbol_vec list;
	mp_span_vec spans;
};

/** Takes the first there is of the image's symbol table, that of its debug file (which may be NULL), and its dynamic
 * symbols. The images must outlive the map. */
MP_MUST_USE struct mp_error *mp_symbol_map_init(struct mp_symbol_map *map, const struct mp_image *image,
												const struct mp_image *debug_image);
/** Its name is empty if there is none. It has a file only if another function has its name. */
struct mp_symbol mp_symbol_at(const struct mp_symbol_map *map, uint64_t address);
/** The C++ or Rust function that the symbol is of, without the suffix of a part or a clone; else empty. */
struct mp_str mp_mangled_function_of(const struct mp_symbol *symbol);
void mp_symbol_map_deinit(struct mp_symbol_map *map);

#endif
