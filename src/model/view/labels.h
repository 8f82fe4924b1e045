// Functions as people read them. The text is still the user's, and must be escaped for display.
#ifndef MP_MODEL_VIEW_LABELS_H
#define MP_MODEL_VIEW_LABELS_H

#include "base/buffer.h"
#include "model/names.h"

/** From the code that a user can change most easily to that which they cannot. */
enum mp_owner { MP_OWN_CODE, MP_VENDORED, MP_STANDARD_LIBRARY };

struct mp_label {
	uint64_t guid;
	struct mp_str symbol; // as the linker has it; empty if the name is unknown
	struct mp_str full;   // demangled, with parameters; "0x…" if the name is unknown
	struct mp_str brief;  // with no return type, parameters or long template arguments, but see mp_tell_labels_apart
	bool is_spelt;        // until then those two are empty
	struct mp_str module, file;
	uint32_t line;       // of the function's start
	enum mp_owner owner; // set by mp_view_finish
};

struct mp_labels {
	MP_VEC(struct mp_label) list;
	struct mp_keys guids; // beside `list`
	size_t unnamed;
	struct mp_strings strings;
	struct mp_buffer demangled, shortened;
};

/** Finds or makes the function's label, which points into `names`. `number` is its place in the list. */
MP_MUST_USE struct mp_error *mp_labels_add(struct mp_labels *labels, const struct mp_names *names, uint64_t guid,
										   uint32_t *number);
/** The same without its full and its brief name, since demangling is slow. */
MP_MUST_USE struct mp_error *mp_labels_add_unspelt(struct mp_labels *labels, const struct mp_names *names,
												   uint64_t guid, uint32_t *number);
/** Gives a label those two, unless it has them. */
MP_MUST_USE struct mp_error *mp_spell_label(struct mp_labels *labels, size_t number);
/** Call once, when all that will be shown are spelt. Where those have one brief name, it gains what they differ in. */
MP_MUST_USE struct mp_error *mp_tell_labels_apart(struct mp_labels *labels);
/** Both steps, for all. */
MP_MUST_USE struct mp_error *mp_spell_all_labels(struct mp_labels *labels);
void mp_labels_deinit(struct mp_labels *labels);

/** Whether any spelling of the name holds the text. */
static inline bool mp_label_has(const struct mp_label *label, const char *text)
{
	return mp_str_find(label->full, text) || mp_str_find(label->brief, text) || mp_str_find(label->symbol, text);
}

#endif
