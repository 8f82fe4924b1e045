// Where a binary's instructions start, and what they do. The code from one symbol to the next is decoded when an
// address in it is first asked about. Queries cannot fail, and several threads may ask at once.
#ifndef MP_BINARY_CODE_CODE_H
#define MP_BINARY_CODE_CODE_H

#include "binary/code/instruction.h"
#include "binary/ranges.h"

#include <pthread.h>
#include <stdatomic.h>

/** An executable section, from its first symbol on. */
struct mp_code_section {
	uint64_t start, size;
	const uint8_t *bytes;
	atomic_uchar *marks; // one for each byte; pages that are never asked about take no memory
};

struct mp_code {
	MP_VEC(struct mp_code_section) sections; // by address
	mp_span_vec undecoded;                   // the PLT, and other code that follows no symbol
	const mp_symbol_vec *symbols;
	const struct mp_image *image;
	struct mp_decoder *decoder;
	pthread_mutex_t *decoder_lock;
};

/** Appends the symbols of executable sections, sorted by address. */
MP_MUST_USE struct mp_error *mp_load_code_symbols(const struct mp_image *image, mp_symbol_vec *symbols);
/** The same, from a symbol table that is already read. */
MP_MUST_USE struct mp_error *mp_select_code_symbols(const struct mp_image *image, const mp_symbol_vec *all,
													mp_symbol_vec *symbols);
/** `symbols` are those of mp_load_code_symbols. They and `image` must outlive `code`. */
MP_MUST_USE struct mp_error *mp_code_init(struct mp_code *code, const struct mp_image *image,
										  const mp_symbol_vec *symbols);
/** The position of the first of such symbols that is at or above `address`. */
size_t mp_first_symbol_from(const mp_symbol_vec *symbols, uint64_t address);
/** The position of the last one at or below an instruction of the code. */
size_t mp_symbol_around(const mp_symbol_vec *symbols, uint64_t instruction);
void mp_code_deinit(struct mp_code *code);

/** The instruction that starts exactly at `address`. Its size is 0 for any other address, the PLT included. */
struct mp_instruction mp_code_at(const struct mp_code *code, uint64_t address);
bool mp_code_is_undecoded(const struct mp_code *code, uint64_t address);
/** The first instruction at or above `address`, or UINT64_MAX. */
uint64_t mp_code_from(const struct mp_code *code, uint64_t address);
/** The last instruction below `address`, or 0. */
uint64_t mp_code_before(const struct mp_code *code, uint64_t address);
/** The call that returns to `address`, or 0 if the instruction before it is none. */
uint64_t mp_code_call_site(const struct mp_code *code, uint64_t address);
/** As mp_direct_target, for an address where an instruction starts. */
uint64_t mp_code_target(const struct mp_code *code, uint64_t address);
/** The start of the symbol around `address`, if the frame pointer there points at the symbol's own frame, so that a
 * call stack taken there has its caller next. Otherwise 0. */
uint64_t mp_code_entry_of_frame(const struct mp_code *code, uint64_t address);
/** The last instruction that runs whenever the one at `first` does: the next branch or trap, or the last before a gap
 * or before `end`. */
uint64_t mp_code_block_end(const struct mp_code *code, uint64_t first, uint64_t end);
/** Whether control can run straight from the instruction `first` to `last`. Takes time in their distance. */
bool mp_code_is_straight(const struct mp_code *code, uint64_t first, uint64_t last);

/** Goes through the instructions from one symbol to the next. */
struct mp_code_reader {
	const struct mp_code *code;
	const struct mp_code_section *section;
	uint64_t next, end;
	// Of the instruction that was read last.
	uint64_t address, target; // as mp_direct_target gives it
	struct mp_instruction instruction;
	const uint8_t *bytes;
};

/** `symbol` is a position in the code's symbols. */
struct mp_code_reader mp_read_symbol(const struct mp_code *code, size_t symbol);
/** False at the end. */
bool mp_read_instruction(struct mp_code_reader *reader);

/** Goes through the instructions from `address` to `last` in groups, such as those of one source line. */
struct mp_code_walk {
	uint64_t address, last;
};

struct mp_code_amount {
	uint64_t instructions, bytes;
	uint64_t lock_prefixes; // are not among the instructions
};

/** Moves up to the first instruction of the next group. False if there is none. */
bool mp_code_walk_on(const struct mp_code *code, struct mp_code_walk *walk);
/** Passes that instruction and the others below `end`, and measures them. */
struct mp_code_amount mp_code_walk_to(const struct mp_code *code, struct mp_code_walk *walk, uint64_t end);

#endif
