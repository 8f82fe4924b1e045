// A shortcut is a run of sites, a run of frames or a MemInfoBlock, read in one go and given as one event. Threads find
// them ahead without knowing the context, so each notes what it assumed, and is used only where that holds.
#ifndef MP_FORMATS_YAML_SHORTCUTS_H
#define MP_FORMATS_YAML_SHORTCUTS_H

#include "formats/yaml/builder.h"
#include "formats/yaml/spellings.h"
#include "formats/yaml/tokens.h"

enum { MP_YAML_MOST_FRAMES_IN_RUN = 4096, MP_YAML_MOST_SITES_IN_RUN = 64 };

enum mp_yaml_content { MP_YAML_OTHER, MP_YAML_ALLOC_SITES, MP_YAML_CALL_SITES, MP_YAML_FRAMES, MP_YAML_COUNTERS };

/** Where a shortcut starts, and what it takes for granted there. */
struct mp_yaml_premise {
	const char *start; // of its first mapping
	int column;        // of that mapping's keys, or MP_YAML_IN_FLOW
	int list_column;   // of the dashes of a run; otherwise MP_YAML_IN_FLOW
	enum mp_yaml_content content;
};

/** Numbers of items in each vector of mp_yaml_shortcuts. */
struct mp_yaml_amounts {
	uint32_t parts, frames, numbers, newcomers;
};

struct mp_yaml_shortcut {
	struct mp_yaml_premise premise;
	const struct mp_yaml_shortcuts *owner;
	struct mp_yaml_amounts first, end;
	uint32_t size, line_ends;
	uint32_t events; // that it stands for
};

/** A site, or the part of one that a shortcut holds. */
struct mp_yaml_part {
	struct mp_yaml_amounts end;
	uint32_t line_ends; // before it in its shortcut
	mp_schema schema;   // if 0, its numbers are callees
};

/** A frame whose spelling is not known or a callee by name, which only the thread that builds the profile can add. */
struct mp_yaml_newcomer {
	uint32_t place;     // in `frames`, or for a callee in `numbers`
	struct mp_str name; // empty if the function is given by its GUID
	const char *text;   // of a frame; NULL for a callee
	struct mp_frame frame;
	struct mp_yaml_spelling spelling;
	bool is_worth_keeping; // a search would find the spelling
};

/** The text from the end of a counter, or from the start of their block, to the value of the next. */
struct mp_yaml_counter_lead {
	char text[MP_YAML_PADDING - 16];
	uint8_t size; // 0 if none is known
	uint8_t metric, line_ends;
	uint8_t last_line_size;
	int column; // of the keys, or MP_YAML_IN_FLOW
};

/** Those of one text. Set `spellings` first. */
struct mp_yaml_shortcuts {
	struct mp_yaml_spellings *spellings;
	unsigned thread; // that is finding them; 0 is the one that builds the profile
	const char *end; // of the text
	MP_VEC(struct mp_yaml_shortcut) list;
	MP_VEC(struct mp_yaml_part) parts;
	mp_u32_vec frames;
	mp_u64_vec numbers;
	MP_VEC(struct mp_yaml_newcomer) newcomers;
	struct mp_yaml_counter_lead after[MP_METRIC_COUNT + 1]; // each metric in the latest block, and after its start
	struct mp_yaml_premise refused; // of the latest site that was no shortcut, mostly since the text ends within it
	struct mp_error *error;         // which ends the attempt at hand
	uint32_t events;                // of that attempt
};

/** Empties the list, for a text that ends at `end`. */
void mp_yaml_shortcuts_reset(struct mp_yaml_shortcuts *shortcuts, const char *end);
/** Appends the shortcut with this premise, if there is one. A run takes no more items once it has reached `stop`. */
MP_MUST_USE struct mp_error *mp_yaml_try_shortcut(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_premise premise,
												  const char *stop);
/** Appends the runs that seem to start in `text`, which may begin anywhere in a file. */
MP_MUST_USE struct mp_error *mp_yaml_find_shortcuts(struct mp_yaml_shortcuts *shortcuts, struct mp_str text);
/** Adds the sites to the builder's record, or the frames or the counters to its site. */
MP_MUST_USE struct mp_error *mp_yaml_take_shortcut(struct mp_yaml_builder *builder,
												   const struct mp_yaml_shortcut *shortcut, uint64_t line);
void mp_yaml_shortcuts_deinit(struct mp_yaml_shortcuts *shortcuts);

static inline bool mp_yaml_same_premise(const struct mp_yaml_premise *a, const struct mp_yaml_premise *b)
{
	return a->start == b->start && a->column == b->column && a->list_column == b->list_column &&
		   a->content == b->content;
}

static inline int mp_yaml_mapping_column(const struct mp_yaml_cursor *cursor)
{
	return *cursor->at == '{' ? MP_YAML_IN_FLOW : mp_yaml_column(cursor);
}

#endif
