// A binary's functions and their address ranges, as sample profiles see them: one function to a name, so two static
// functions called `step` are one, and so are a function and its cold part.
#ifndef MP_PROFGEN_FUNCTIONS_H
#define MP_PROFGEN_FUNCTIONS_H

#include "base/strings.h"
#include "binary/dwarf/symbolizer.h"
#include "profgen/llvm_habits.h"

struct mp_function_range {
	uint64_t start, end; // `end` is past its last byte
	uint32_t function;
	uint32_t next;                     // the function's next range, or MP_NO_ID
	bool is_entry;                     // a branch to `start` calls the function
	bool has_probes, lacks_descriptor; // known once the probes are loaded
};

struct mp_program_function {
	struct mp_str name;        // as DWARF has it, or else the symbol table
	struct mp_str callee_name; // what a call to it is recorded as
	uint64_t callee_guid;      // 0 until the first such call
	uint32_t first_range, last_range;
	bool is_recovered;   // known from the symbol table alone
	bool is_renamed;     // a symbol with another name lies in it
	bool had_short_name; // in DWARF, so `name` is its symbol's
	bool is_sampled;
};

struct mp_function_alias {
	uint32_t function;
	struct mp_str name;
};

struct mp_functions {
	struct mp_strings names;
	MP_VEC(struct mp_program_function) list; // in the order of `names`
	MP_VEC(struct mp_function_range) ranges;
	mp_u32_vec by_start; // ids of ranges; of several with one start, only the first
	MP_VEC(struct mp_function_alias) aliases;
	bool had_short_names;
};

/** Adds the functions that have code at or above `lowest_address`; the linker discarded those below. One that
 * has no linkage name takes it from `symbols`, which are sorted by address and may be empty. */
MP_MUST_USE struct mp_error *mp_load_dwarf_functions(struct mp_functions *functions, struct mp_symbolizer *symbolizer,
													 uint64_t lowest_address, const mp_symbol_vec *symbols);
/** Adds the functions that DWARF lacks, and notes those that it names otherwise. `symbols` are sorted by address. */
MP_MUST_USE struct mp_error *mp_load_symbol_functions(struct mp_functions *functions, const mp_symbol_vec *symbols);
/** The last step of loading. */
void mp_mark_entry_ranges(struct mp_functions *functions, const mp_symbol_vec *symbols, mp_llvm_habits habits);

/** The range that covers `address`, or NULL. */
const struct mp_function_range *mp_function_range_at(const struct mp_functions *functions, uint64_t address);
void mp_functions_deinit(struct mp_functions *functions);

/** Loops with `range` pointing at each range of the function that `function` points at. */
#define MP_EACH_RANGE(range, functions, function) \
	for (const struct mp_function_range *range = &(functions)->ranges.items[(function)->first_range]; range; \
		 range = range->next == MP_NO_ID ? NULL : &(functions)->ranges.items[range->next])

#endif
