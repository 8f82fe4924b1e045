// What a build has: its functions, and the places in each where there is code or a call. It is taken from the binaries
// once, however many profiles are then held against it.
#ifndef MP_MATCH_INVENTORY_H
#define MP_MATCH_INVENTORY_H

#include "binary/binaries.h"
#include "model/profile.h"

/** The compiler keeps 16 bits of a line offset, and of a column. */
struct mp_code_place {
	uint16_t line_offset, column;
	bool may_call;
	uint32_t previous_plus_one; // the function's place before this one
};

struct mp_inventory_function {
	bool has_frames, has_symbol, has_probes;
	uint32_t last_place_plus_one;
	uint64_t checksum; // of its control flow, with probes
};

struct mp_inventory {
	const struct mp_binary *binary;
	struct mp_keys guids;
	MP_VEC(struct mp_inventory_function) functions; // beside `guids.list`
	MP_VEC(struct mp_code_place) places;
	struct mp_names names;
	bool has_dwarf, has_columns, has_probes;
	bool is_terse;  // most of its debug information lacks linkage names and start lines
	bool is_by_gcc; // all of it
	struct mp_log warnings;
};

struct mp_inventories {
	/** Set this for several profiles. Otherwise only what the one profile needs is kept. */
	bool serves_many;
	MP_VEC(struct mp_inventory) list; // beside the binaries
};

/** Reads the binaries, unless an earlier call has. `log` gets their warnings each time. */
MP_MUST_USE struct mp_error *mp_take_inventories(struct mp_inventories *inventories, struct mp_binaries *binaries,
												 const struct mp_profile *profile, struct mp_log *log);
/** As mp_name_functions, for the functions that the profile does not yet place in a module. */
MP_MUST_USE struct mp_error *mp_name_from_inventories(struct mp_profile *profile,
													  const struct mp_inventories *inventories);
void mp_inventories_deinit(struct mp_inventories *inventories);

static inline uint64_t mp_place_key(uint32_t function, uint32_t line_offset, uint32_t column)
{
	return (uint64_t)function << 32 | (uint32_t)(uint16_t)line_offset << 16 | (uint16_t)column;
}

#endif
