// What a build has: its functions, the calls in each with their callees, and the places where there is code. It is
// taken from binaries, or from a profile, which knows a part of the build that it was made with.
#ifndef MP_MATCH_INVENTORY_H
#define MP_MATCH_INVENTORY_H

#include "binary/binaries.h"
#include "binary/dwarf/survey.h"
#include "match/allocators.h"
#include "model/profile.h"
#include "model/view/view.h"

/** A line offset and a column in one number, which sorts as they do. The compiler keeps 16 bits of each. */
typedef uint32_t mp_position;

/** Of a call from line 0, as when the optimiser has joined two. */
#define MP_NO_POSITION UINT32_MAX

static inline mp_position mp_position_at(uint32_t line_offset, uint32_t column)
{
	return line_offset << 16 | (uint16_t)column;
}

static inline uint32_t mp_line_of(mp_position position)
{
	return position >> 16;
}

static inline uint32_t mp_column_of(mp_position position)
{
	return (uint16_t)position;
}

// The callees that are no function of the inventory.
#define MP_INDIRECT_CALLEE (MP_NO_ID - 1)
#define MP_UNKNOWN_CALLEE (MP_NO_ID - 2) // the instructions cannot be read, or lead to code with no name
#define MP_SOME_ALLOCATOR (MP_NO_ID - 3) // whatever the innermost frame of a heap context called

static inline bool mp_is_function(uint32_t callee)
{
	return callee < MP_SOME_ALLOCATOR;
}

struct mp_call {
	uint32_t function;
	mp_position position;
	uint32_t callee;
	bool is_tail, is_inlined; // somewhere
	bool leaves_module;
	uint16_t earliest_line; // of one with no position
};

/** Several may share a position, and differ in the other fields. A profile knows only the first two. */
struct mp_code_place {
	uint32_t function;
	mp_position position;
	bool is_in_other_file; // than the function's start, as after #include or #line
	bool is_call;
	uint32_t callee;        // of a call, inlined or not
	int32_t line_offset;    // of which the position has 16 bits
	uint32_t discriminator; // as clang stores it
};

/** What ran through a call, over all of a profile's runs. */
struct mp_traffic {
	double weight; // bytes or samples
	double events; // allocations or samples
};

typedef MP_VEC(struct mp_call) mp_calls;
typedef MP_VEC(struct mp_code_place) mp_code_places;

struct mp_inventory_function {
	const struct mp_binary *binary;  // that has it; NULL if it is only called, or comes from a profile
	enum mp_description description; // the best that it has
	enum mp_allocator allocator;
	uint32_t twin_plus_one; // the described function that has its address: a constructor's, or after folding
	// Its copies, inlined or not, and what they have together besides the code that is inlined into them.
	uint32_t copies, call_instructions;
	uint64_t code_bytes;
	uint32_t callers; // the calls that lead to it directly
	bool is_readable; // its instructions were there to tell its callees
	bool has_probes;
	uint8_t gcc_release; // that compiled it; 0 for another compiler
	uint64_t short_guid; // by which its inlined copies go, if GCC gives those no linkage name; else 0
	uint64_t checksum;   // of its control flow, with probes
	// Only with the places: where it starts. The path is empty if several static functions share the name.
	struct mp_str source;
	uint32_t line;
	// Its parts of the inventory's lists, each in order of position. They are set by mp_inventory_finish.
	mp_calls calls;
	mp_code_places places;
};

struct mp_inventory {
	struct mp_keys guids;
	MP_VEC(struct mp_inventory_function) functions; // beside `guids.list`
	struct mp_names names;
	mp_calls calls;
	mp_code_places places;
	struct mp_index call_index, place_index; // while it is filled

	// Of one that is taken from a view.
	MP_VEC(struct mp_traffic) traffic; // beside `calls`
	bool is_sampled;

	// Of one that is taken from binaries.
	const struct mp_binaries *binaries;
	struct mp_strings paths;
	bool has_dwarf, has_columns, has_probes, has_discriminators, is_flow_sensitive;
	struct mp_log warnings;
};

/** Reads the binaries, which must outlive the inventory, unless an earlier call has. Only sample profiles need the
 * places. */
MP_MUST_USE struct mp_error *mp_inventory_of_binaries(struct mp_inventory *inventory, struct mp_binaries *binaries,
													  bool wants_places);
/** `view` is finished, and its functions keep their numbers. `profile` is its source. */
MP_MUST_USE struct mp_error *mp_inventory_of_profile(struct mp_inventory *inventory, const struct mp_profile *profile,
													 const struct mp_view *view);
/** For pairing two profiles. The view's functions go by `guids`, under which several may be one, and `numbers` gets
 * each one's number. Both are beside the view's labels. */
MP_MUST_USE struct mp_error *mp_inventory_of_view(struct mp_inventory *inventory, const struct mp_view *view,
												  const uint64_t *guids, mp_u32_vec *numbers);
/** As mp_name_functions, for the functions that the profile does not yet place in a module. */
MP_MUST_USE struct mp_error *mp_name_from_inventory(struct mp_profile *profile, const struct mp_inventory *inventory);
void mp_inventory_deinit(struct mp_inventory *inventory);

// For filling one. Repeats are passed over.
MP_MUST_USE struct mp_error *mp_inventory_add_function(struct mp_inventory *inventory, uint64_t guid, uint32_t *number);
MP_MUST_USE struct mp_error *mp_inventory_add_call(struct mp_inventory *inventory, struct mp_call call);
MP_MUST_USE struct mp_error *mp_inventory_add_place(struct mp_inventory *inventory, struct mp_code_place place);
MP_MUST_USE struct mp_error *mp_inventory_finish(struct mp_inventory *inventory);

/** The calls at a position. A column of 0, on either side, stands for any. */
struct mp_calls_at {
	const struct mp_call *next, *end;
	mp_position position;
};

struct mp_calls_at mp_calls_at(const struct mp_inventory_function *function, mp_position position);
/** NULL after the last. */
const struct mp_call *mp_next_call_at(struct mp_calls_at *search);

#define MP_EACH_CALL_AT(call, function, position) \
	for (struct mp_calls_at call##_search = mp_calls_at((function), (position)); call##_search.next; \
		 call##_search.next = NULL) \
		for (const struct mp_call *call; (call = mp_next_call_at(&call##_search));)

bool mp_has_line(const struct mp_inventory_function *function, uint32_t line_offset);
/** Its name is empty if it is unknown. */
struct mp_function mp_inventory_name(const struct mp_inventory *inventory, uint32_t function);

static inline bool mp_calls_new(const struct mp_inventory *inventory, const struct mp_call *call)
{
	return mp_is_function(call->callee) && inventory->functions.items[call->callee].allocator == MP_OPERATOR_NEW;
}

static inline bool mp_has_frames(const struct mp_inventory_function *function)
{
	return function->description > MP_TERSE;
}

#endif
