// The profiled binary, as the unwinder and the generators query it. Addresses are the binary's own, not run-time ones.
// It decodes and symbolizes on demand, so it serves one thread at a time.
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

struct mp_program_options {
	const char *binary;
	const char *debug_binary, *dwp; // each may be NULL
	const char *const *debug_dirs;
	size_t debug_dir_count;
	bool ignores_probes;         // --use-dwarf-correlation
	bool loads_symbol_functions; // --load-function-from-symbol
	const char *triple;          // --target-triple; may be NULL
	mp_llvm_habits habits;
};

/** An executable PT_LOAD, with its start rounded down to 4096. */
struct mp_text_segment {
	uint64_t address, offset, size;
};

/** What the debug information says of an instruction. Its frames are those of mp_sample_frame, with
 * the GUIDs of canonical names. */
struct mp_instruction_source {
	mp_stack_id base; // in the program's stacks: innermost first, with base discriminators; empty if nothing is known
	/** Equal for two instructions when their frames agree in all but the innermost, in raw discriminators too. MP_NO_ID
	 * with no frames. */
	uint32_t callers;
	uint32_t line_offset, raw_discriminator; // of the innermost frame
	uint64_t end;                            // all this holds for the instructions below here too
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

	/** Pools for the frames of instructions. Others may add theirs, such as the contexts of counters. */
	struct mp_names *names;
	struct mp_stacks stacks;

	struct mp_binaries binaries;
	struct mp_symbolizer *symbolizer; // NULL for a binary with probes and no DWARF
	mp_symbol_vec symbols;            // of executable sections, by address
	struct mp_cursor probe_section;
	mp_frame_vec scratch_frames;
	mp_u32_vec scratch_ids;
	struct mp_keys source_addresses;
	MP_VEC(struct mp_instruction_source) sources; // beside `source_addresses.list`
	uint32_t next_source;                         // a guess
	uint64_t last_source_address;
	struct mp_instruction_source last_source;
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

/** Symbolizes an address once and remembers the answer. */
MP_MUST_USE struct mp_error *mp_program_source_cached(struct mp_program *program, uint64_t address,
													  struct mp_instruction_source *source);

/** Replaces `frames` with those of `address`, innermost first and with raw discriminators, and keeps nothing. They hold
 * for every address below `*end`. */
MP_MUST_USE struct mp_error *mp_program_frames(struct mp_program *program, uint64_t address, mp_frame_vec *frames,
											   uint64_t *end);

/** The same from the answer of another symbolizer. */
MP_MUST_USE struct mp_error *mp_program_frames_of(struct mp_program *program, const struct mp_location *location,
												  mp_frame_vec *frames);

/** Interns frames, innermost first, in the program's stacks. */
MP_MUST_USE struct mp_error *mp_program_add_stack(struct mp_program *program, const mp_frame_vec *frames,
												  mp_stack_id *stack);

/** The GUID under which a profile has a function of the program. */
MP_MUST_USE struct mp_error *mp_program_guid(struct mp_program *program, uint32_t function, uint64_t *guid);

/** The GUID that a branch to `target` is recorded as a call of, or 0 if no function is entered there. */
MP_MUST_USE struct mp_error *mp_program_callee(struct mp_program *program, uint64_t target, uint64_t *guid);

/** Decodes the probes of the functions that are marked as sampled, and adds their names to `names`. */
MP_MUST_USE struct mp_error *mp_program_load_probes(struct mp_program *program);

#endif
