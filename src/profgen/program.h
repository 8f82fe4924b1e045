// The profiled binary, as the unwinder and the generators query it. Addresses are the binary's own, not run-time ones.
// Several threads may ask what does not change it.
#ifndef MP_PROFGEN_PROGRAM_H
#define MP_PROFGEN_PROGRAM_H

#include "base/log.h"
#include "binary/binaries.h"
#include "binary/code/code.h"
#include "binary/pseudo_probes.h"
#include "model/names.h"
#include "model/stacks.h"
#include "profgen/books.h"
#include "profgen/functions.h"
#include "profgen/llvm_habits.h"
#include "profgen/source_rows.h"

struct mp_program_options {
	const char *binary;
	const char *debug_binary, *dwp; // each may be NULL
	const char *const *debug_dirs;
	size_t debug_dir_count;
	bool ignores_probes;         // --use-dwarf-correlation
	bool needs_code_only;        // so no debug information is read, and there may be none
	bool loads_symbol_functions; // --load-function-from-symbol
	const char *triple;          // --target-triple; may be NULL
	bool is_among_others;        // --all-binaries, under which --binary gives debug files too
	mp_llvm_habits habits;
	unsigned threads; // that read the debug information; 0 is as 1
};

/** An executable PT_LOAD, with its start rounded down to 4096. */
struct mp_text_segment {
	uint64_t address, offset, size;
};

struct mp_program {
	const char *path;
	struct mp_str build_id;                  // bytes; may be empty
	MP_VEC(struct mp_text_segment) segments; // at least one; the first gives the preferred base and the text offset
	uint64_t first_loadable_address;
	bool has_probes;
	bool is_flow_sensitive;
	mp_llvm_habits habits;
	struct mp_books books; // of all that was sampled; every step writes in them

	struct mp_code code;
	struct mp_functions functions;
	struct mp_pseudo_probes probes; // empty until mp_program_load_probes
	struct mp_regions regions;
	struct mp_source_rows sources;
	struct mp_names *names;

	struct mp_binaries binaries;
	struct mp_symbolizer *symbolizer; // NULL for a binary with probes and no DWARF, or with `needs_code_only`
	mp_symbol_vec symbols;            // of executable sections, by address
	struct mp_cursor probe_section;
};

/** Every function name that the program hands out as a GUID is added to `names`, which must outlive it. */
MP_MUST_USE struct mp_error *mp_program_open(struct mp_program *program, const struct mp_program_options *options,
											 struct mp_names *names, struct mp_log *log);
void mp_program_deinit(struct mp_program *program);

static inline uint64_t mp_preferred_base(const struct mp_program *program)
{
	return program->segments.items[0].address;
}

/** Whether the stack cannot be trusted at this instruction: the first two of a range, a return or the one before. */
bool mp_program_in_prologue_or_epilogue(const struct mp_program *program, uint64_t address);

/** Ignores a GUID that has a name already. */
MP_MUST_USE struct mp_error *mp_program_add_name(struct mp_program *program, uint64_t guid, struct mp_str name);
/** Sets the function's `callee_guid`, under which a profile has it. */
MP_MUST_USE struct mp_error *mp_program_name_function(struct mp_program *program, uint32_t function);
/** The same for each function that is marked as sampled. */
MP_MUST_USE struct mp_error *mp_program_name_sampled(struct mp_program *program);

/** The range whose function a branch to `target` calls, or NULL. */
const struct mp_function_range *mp_range_entered_at(const struct mp_program *program, uint64_t target);
/** The GUID of that function, which has been named, or 0. */
uint64_t mp_program_callee(const struct mp_program *program, uint64_t target);

/** Decodes the probes of the functions that are marked as sampled, and adds their names to `names`. */
MP_MUST_USE struct mp_error *mp_program_load_probes(struct mp_program *program);

#endif
