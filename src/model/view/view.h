// The one view that reports, exports and comparisons work on: stacks with named values, each context once. Heap
// profiles, sample profiles and recordings each fill it in their own way, and nothing above needs to know which.
#ifndef MP_MODEL_VIEW_VIEW_H
#define MP_MODEL_VIEW_VIEW_H

#include "base/json.h"
#include "base/paths.h"
#include "base/table.h"
#include "base/units.h"
#include "model/account.h"
#include "model/heap/heat.h"
#include "model/kind.h"
#include "model/view/libraries.h"

enum { MP_MAX_VALUES = 4 };

/** The first value of every kind is its weight: bytes, samples, or the events that those stand for. */
enum { MP_WEIGHT };
/** The last two are sums over the allocations, in the units of TotalLifetime and TotalLifetimeAccessDensity. */
enum mp_heap_value { MP_VALUE_BYTES, MP_VALUE_ALLOCATIONS, MP_VALUE_LIFETIME, MP_VALUE_DENSITY };

struct mp_value_type {
	const char *name; // as in JSON, pprof and options
	enum mp_measure unit;
};

struct mp_view_kind {
	enum mp_content content;
	const char *name;    // "heap", "sample" or "perf"
	const char *noun;    // for messages
	size_t value_count;  // all of them add up when contexts are joined
	size_t amount_count; // the first so many mean something as sums; the others only as means
	struct mp_value_type values[MP_MAX_VALUES];
	bool has_classes; // cold, not cold and hot
	bool is_sampled;  // the weight is a count with sampling error, and only its share of the total compares
};

extern const struct mp_view_kind mp_heap_kind, mp_sample_kind, mp_recording_kind;
/** Of recordings whose samples stand for unequal numbers of events. See model/view/periods.h. */
extern const struct mp_view_kind mp_period_kind;
enum mp_period_value { MP_VALUE_EVENTS, MP_VALUE_SAMPLES };

/** A context's number is also that of its stack in the view's `stacks`. */
typedef mp_stack_id mp_context_id;

/** To fill one: set `kind`, add to `names`, call mp_view_add for each stack, then mp_view_finish. It owns all that
 * it refers to, so it may outlive its source. */
struct mp_view {
	const struct mp_view_kind *kind;
	bool has_probes;               // a frame's line offset is a probe index
	bool lacks_lifetimes;          // a heap profile in it does not have that counter
	struct mp_sampled_event event; // of a recording
	struct mp_names names;
	struct mp_account account;         // ranked by mp_view_finish
	struct mp_library_globs libraries; // must outlive the view

	struct mp_stacks stacks;          // with no inline flags, which are no part of a context's identity
	MP_VEC(bool) inline_flags;        // beside `stacks.members`, as each context first had them
	mp_u64_vec values[MP_MAX_VALUES]; // by context
	MP_VEC(uint8_t) heats;            // by context; MP_NOT_COLD for a kind without classes
	uint64_t totals[MP_MAX_VALUES];

	// Set by mp_view_finish.
	struct mp_labels functions;
	mp_u32_vec frame_functions; // by frame id: the number in `functions`
	double run_ms; // the mean length of a heap profile's runs; an estimate unless the account has timed ones

	mp_u32_vec scratch;
};

/** Adds the kind's values to the context of these frames, leaf first. A total past 64 bits is refused. */
MP_MUST_USE struct mp_error *mp_view_add(struct mp_view *view, const struct mp_frame *frames, size_t depth,
										 const uint64_t *values);
/** The same for a stack of another pool. `copier` must copy to `view->stacks` and drop inline flags. Where the
 * classes given for one context disagree it is not cold. */
MP_MUST_USE struct mp_error *mp_view_add_copy(struct mp_view *view, struct mp_stack_copier *copier, mp_stack_id stack,
											  const uint64_t *values, enum mp_heat heat);
/** Adds a view of the same kind, `weight` times over. `contexts` gets the number in `sum` of each of its contexts.
 * A total past 64 bits is refused. */
MP_MUST_USE struct mp_error *mp_view_add_view(struct mp_view *sum, const struct mp_view *view, uint64_t weight,
											  mp_u32_vec *contexts);
struct mp_kind mp_kind_of_view(const struct mp_view *view);
/** Labels the functions from `names`. Call it again after more names or stacks have been added. */
MP_MUST_USE struct mp_error *mp_view_finish(struct mp_view *view);
/** The same for a job that shows few functions, and spells those itself. */
MP_MUST_USE struct mp_error *mp_view_finish_unspelt(struct mp_view *view);
void mp_view_deinit(struct mp_view *view);

static inline size_t mp_context_count(const struct mp_view *view)
{
	return mp_stack_count(&view->stacks);
}

/** A profile that does not say counts as one run. */
static inline uint64_t mp_view_runs(const struct mp_view *view)
{
	return MP_MAX(view->account.runs, 1);
}

/** The total in the unit of the account: bytes, or samples whatever their periods. */
static inline uint64_t mp_view_amount(const struct mp_view *view)
{
	return view->totals[view->kind->is_sampled ? view->kind->amount_count - 1 : MP_WEIGHT];
}

static inline struct mp_stack mp_context_stack(const struct mp_view *view, mp_context_id context)
{
	return mp_stack_of(&view->stacks, context);
}

static inline uint64_t mp_context_value(const struct mp_view *view, mp_context_id context, size_t value)
{
	return view->values[value].items[context];
}

/** Its allocations, or its samples. */
static inline uint64_t mp_context_events(const struct mp_view *view, mp_context_id context)
{
	return mp_context_value(view, context, view->kind->amount_count - 1);
}

static inline enum mp_heat mp_context_heat(const struct mp_view *view, mp_context_id context)
{
	return (enum mp_heat)view->heats.items[context];
}

/** `level` counts from the leaf. */
static inline bool mp_context_is_inline(const struct mp_view *view, mp_context_id context, size_t level)
{
	return view->inline_flags.items[mp_context_stack(view, context).frames - view->stacks.members.items + level];
}

static inline const struct mp_label *mp_frame_label(const struct mp_view *view, mp_frame_id frame)
{
	return &view->functions.list.items[view->frame_functions.items[frame]];
}

/** A line above the function's first has a negative offset, which a sampled frame holds in 16 bits. */
enum { MP_LAST_SAMPLED_LINE = INT16_MAX };

/** Whether it came from line 0 or from above its function, where no compiler looks. */
static inline bool mp_frame_never_matches(const struct mp_view *view, const struct mp_frame *frame)
{
	return !view->has_probes && frame->line_offset > (view->kind->is_sampled ? MP_LAST_SAMPLED_LINE : UINT16_MAX);
}

/** The level of the first frame in the program's own code, or failing that in a library that is not the standard one.
 */
size_t mp_context_head(const struct mp_view *view, mp_context_id context);
/** The number of the value with that name, or MP_NO_ID. */
uint32_t mp_find_value(const struct mp_view_kind *kind, struct mp_str name);
/** The frame's line in its source file; 0 if that is unknown. */
uint32_t mp_frame_line(const struct mp_view *view, mp_frame_id frame);
/** No place if the file is unknown. The function's first line stands in for a probe, and for a frame with no line. */
struct mp_source_place mp_frame_place(const struct mp_view *view, mp_frame_id frame);
/** "parse.cc:120:7", or "+3:7" from the function's start where the line is unknown. Not escaped. */
void mp_put_frame_position(struct mp_buffer *out, const struct mp_view *view, mp_frame_id frame);

/** Its function and position, in the open cell. */
void mp_table_frame(struct mp_table *table, const struct mp_view *view, mp_frame_id frame, enum mp_style style);
/** A row for each caller of the frame at `level`, in the last column. Only SIZE_MAX lists the libraries' frames. */
void mp_table_callers(struct mp_table *table, const struct mp_view *view, mp_context_id context, size_t level,
					  size_t most);
/** The FRAME object of docs/json.md. */
void mp_json_frame(struct mp_json *json, const char *key, const struct mp_view *view, mp_context_id context,
				   size_t level);
/** An array of them, leaf first. */
void mp_json_stack(struct mp_json *json, const char *key, const struct mp_view *view, mp_context_id context);
/** The members "contexts" and one for each amount, into an open object. */
void mp_json_totals(struct mp_json *json, const struct mp_view *view);

#endif
