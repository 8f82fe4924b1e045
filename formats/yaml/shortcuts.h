// A shortcut is a run of frames or a MemInfoBlock, read in one go. These are nearly all of a profile's text. Threads
// find them ahead without knowing the context, so each notes what it assumed, and is used only where that holds.
#ifndef MP_FORMATS_YAML_SHORTCUTS_H
#define MP_FORMATS_YAML_SHORTCUTS_H

#include "formats/yaml/builder.h"
#include "formats/yaml/spellings.h"
#include "formats/yaml/tokens.h"

enum { MP_YAML_LONGEST_RUN = 4096 }; // frames

/** Where a shortcut starts, and what it takes for granted there. */
struct mp_yaml_premise {
	const char *start; // of its first mapping
	int column;        // of that mapping's keys, or MP_YAML_IN_FLOW
	int list_column;   // of the dashes before frames, or MP_YAML_IN_FLOW
	bool is_frames;
};

struct mp_yaml_shortcut {
	struct mp_yaml_premise premise;
	const struct mp_yaml_shortcuts *owner;
	uint32_t size, line_ends;
	uint32_t first, count;         // in the owner's `frames` or `counters`
	uint32_t first_new, new_count; // in its `new_frames`
	mp_schema schema;
};

/** A frame whose spelling was not known, and that has no id yet. */
struct mp_yaml_new_frame {
	struct mp_frame frame;
	struct mp_str name; // empty if the function is given by its GUID
	struct mp_yaml_spelling spelling;
	const char *text;
	uint32_t number; // in its run
};

/** Those of one text. Set `spellings` first. */
struct mp_yaml_shortcuts {
	struct mp_yaml_spellings *spellings;
	const char *end; // of the text
	MP_VEC(struct mp_yaml_shortcut) list;
	mp_u32_vec frames;
	MP_VEC(struct mp_yaml_new_frame) new_frames;
	mp_u64_vec counters;
	uint8_t metric_after[MP_METRIC_COUNT + 1]; // as in the latest block; the last is the one that it began with
};

/** Empties the list, for a text that ends at `end`. */
void mp_yaml_shortcuts_reset(struct mp_yaml_shortcuts *shortcuts, const char *end);
/** Appends the shortcut with this premise, if there is one. */
MP_MUST_USE struct mp_error *mp_yaml_try_shortcut(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_premise premise);
/** Appends those that seem to start in `text`, which may begin anywhere in a file. */
MP_MUST_USE struct mp_error *mp_yaml_find_shortcuts(struct mp_yaml_shortcuts *shortcuts, struct mp_str text);
/** Adds the frames or the counters to the builder's site. */
MP_MUST_USE struct mp_error *mp_yaml_take_shortcut(struct mp_yaml_builder *builder,
												   const struct mp_yaml_shortcut *shortcut);
void mp_yaml_shortcuts_deinit(struct mp_yaml_shortcuts *shortcuts);

static inline int mp_yaml_mapping_column(const struct mp_yaml_cursor *cursor)
{
	return *cursor->at == '{' ? MP_YAML_IN_FLOW : mp_yaml_column(cursor);
}

#endif
