#include "formats/html/contexts.h"

#include "formats/html/texts.h"

#include <math.h>

static const struct mp_label no_frames = {.brief = {"(no frames)", sizeof("(no frames)") - 1}};
static const struct mp_label smaller_contexts = {.brief = {"(smaller contexts)", sizeof("(smaller contexts)") - 1}};

struct mp_error *mp_page_add_context(struct mp_page_contexts *contexts, struct mp_page_context context)
{
	context.first_step = contexts->used_steps;
	context.depth = contexts->steps.count - contexts->used_steps;
	contexts->used_steps = contexts->steps.count;
	return MP_PUSH(&contexts->list, context);
}

void mp_page_contexts_deinit(struct mp_page_contexts *contexts)
{
	MP_VEC_FREE(&contexts->functions);
	MP_VEC_FREE(&contexts->places);
	MP_VEC_FREE(&contexts->steps);
	MP_VEC_FREE(&contexts->list);
}

// The contexts from `first` on that have no stack get one of a single frame, so that the page can show them.
static struct mp_error *name_the_stackless(struct mp_page_contexts *contexts, size_t first,
										   const struct mp_label *label)
{
	size_t step = contexts->steps.count;
	for (size_t i = first; i < contexts->list.count; i++) {
		struct mp_page_context *context = &contexts->list.items[i];
		if (context->depth)
			continue;
		if (step == contexts->steps.count) {
			MP_TRY(mp_page_add_step(contexts, (uint32_t)contexts->places.count, false));
			MP_TRY(MP_PUSH(&contexts->places, (struct mp_page_place){(uint32_t)contexts->functions.count}));
			MP_TRY(MP_PUSH(&contexts->functions, (struct mp_page_function){label}));
		}
		context->first_step = step;
		context->depth = 1;
	}
	return NULL;
}

static size_t shared_depth(const struct mp_page_context *a, const struct mp_page_context *b, const uint32_t *steps)
{
	size_t depth = 0;
	while (depth < MP_MIN(a->depth, b->depth) && steps[a->first_step + depth] == steps[b->first_step + depth])
		depth++;
	return depth;
}

static int by_stack(const void *first, const void *second, void *untyped_steps)
{
	const struct mp_page_context *a = first, *b = second;
	const uint32_t *steps = untyped_steps;
	size_t depth = shared_depth(a, b, steps);
	if (depth < MP_MIN(a->depth, b->depth))
		return MP_ORDER(steps[a->first_step + depth], steps[b->first_step + depth]);
	return a->depth != b->depth ? MP_ORDER(a->depth, b->depth) : MP_ORDER(a->first_step, b->first_step);
}

static double largest_share(const struct mp_page_context *context, const struct mp_page_context *total)
{
	double largest = 0;
	for (size_t column = 0; column < MP_MOST_PAGE_COLUMNS; column++)
		if (total->values[column] > 0)
			largest = MP_MAX(largest, context->values[column] / total->values[column]);
	return largest;
}

struct ranking {
	const struct mp_page_context *total;
	uint32_t *steps;
};

static int by_falling_share(const void *first, const void *second, void *untyped_ranking)
{
	const struct ranking *ranking = untyped_ranking;
	double a = largest_share(first, ranking->total), b = largest_share(second, ranking->total);
	return a != b ? MP_ORDER(b, a) : by_stack(first, second, ranking->steps);
}

static void add_amounts(struct mp_page_context *sum, const struct mp_page_context *more, size_t amounts)
{
	for (size_t column = 0; column < amounts; column++)
		sum->values[column] += more->values[column];
}

// Keeps the contexts that have most of any measure. The rest become one for each set of marks, so all totals stay.
static struct mp_error *fold_past_the_limits(struct mp_page_contexts *contexts, size_t *kept, size_t *folded)
{
	*kept = contexts->list.count;
	*folded = 0;
	if (contexts->list.count <= MP_MOST_PAGE_CONTEXTS && contexts->used_steps <= MP_MOST_PAGE_FRAMES)
		return NULL;
	struct mp_page_context total = {0}, rests[UINT8_MAX + 1] = {0};
	MP_EACH(context, &contexts->list)
		add_amounts(&total, context, contexts->amounts);
	struct ranking ranking = {&total, contexts->steps.items};
	MP_SORT_WITH(&contexts->list, by_falling_share, &ranking);
	size_t frames = 0;
	for (*kept = 0; *kept < MP_MIN(contexts->list.count, MP_MOST_PAGE_CONTEXTS); ++*kept)
		if ((frames += contexts->list.items[*kept].depth) > MP_MOST_PAGE_FRAMES)
			break;

	*folded = contexts->list.count - *kept;
	for (size_t i = *kept; i < contexts->list.count; i++)
		add_amounts(&rests[contexts->list.items[i].marks], &contexts->list.items[i], contexts->amounts);
	contexts->list.count = *kept;
	for (size_t marks = 0; marks < MP_COUNT(rests); marks++) {
		rests[marks].marks = (uint8_t)marks;
		if (largest_share(&rests[marks], &total) > 0)
			MP_TRY(MP_PUSH(&contexts->list, rests[marks]));
	}
	return name_the_stackless(contexts, *kept, &smaller_contexts);
}

// The contexts are sorted, so each stack starts much like the one before.
static void put_stacks(struct mp_json *json, const struct mp_page_contexts *contexts)
{
	size_t frames = 0;
	mp_json_begin_array(json, "stacks");
	MP_EACH(context, &contexts->list) {
		size_t shared = context == contexts->list.items ? 0 : shared_depth(context - 1, context, contexts->steps.items);
		mp_json_u64(json, NULL, shared);
		mp_json_u64(json, NULL, context->depth - shared);
		for (size_t level = shared; level < context->depth; level++)
			mp_json_u64(json, NULL, contexts->steps.items[context->first_step + level]);
		frames += context->depth;
	}
	mp_json_end_array(json);
	mp_json_u64(json, "frames", frames);
}

static void put_values(struct mp_json *json, const struct mp_page_contexts *contexts)
{
	mp_json_begin_array(json, "columns");
	for (size_t column = 0; column < contexts->columns; column++) {
		mp_json_begin_array(json, NULL);
		MP_EACH(context, &contexts->list) {
			double value = context->values[column];
			if (value == floor(value))
				mp_json_u64(json, NULL, value < 0x1p64 ? (uint64_t)value : UINT64_MAX);
			else
				mp_json_real(json, NULL, value);
		}
		mp_json_end_array(json);
	}
	mp_json_end_array(json);
	mp_json_begin_array(json, "marks");
	MP_EACH(context, &contexts->list)
		mp_json_u64(json, NULL, context->marks);
	mp_json_end_array(json);
	mp_json_begin_array(json, "ids");
	MP_EACH(context, &contexts->list) {
		if (context->id)
			mp_json_id(json, NULL, context->id);
		else
			mp_json_text(json, NULL, "");
	}
	mp_json_end_array(json);
}

// Where only the parameters have changed, it takes the full name to show that.
static struct mp_str former_name(struct mp_page_function function)
{
	if (!function.former)
		return mp_str("");
	return mp_str_equal(function.former->brief, function.label->brief) ? function.former->full : function.former->brief;
}

static void put_function(struct mp_page_texts *texts, struct mp_page_function function)
{
	const struct mp_label *label = function.label;
	mp_json_begin_array(&texts->json, NULL);
	mp_page_name(texts, NULL, label->brief);
	mp_page_name(texts, NULL, mp_str_equal(label->full, label->brief) ? mp_str("") : label->full);
	mp_page_name(texts, NULL, former_name(function));
	mp_page_name(texts, NULL, label->file);
	mp_page_name(texts, NULL, label->module);
	mp_json_u64(&texts->json, NULL, label->line);
	mp_json_u64(&texts->json, NULL, label->owner);
	mp_page_name(texts, NULL, mp_str_equal(label->symbol, label->full) ? mp_str("") : label->symbol);
	mp_json_end_array(&texts->json);
}

static void put_place(struct mp_page_texts *texts, const struct mp_page_place *place)
{
	mp_json_begin_array(&texts->json, NULL);
	mp_json_u64(&texts->json, NULL, place->function);
	if (place->view)
		mp_put_frame_position(&texts->pending, place->view, place->frame);
	mp_put_text(&texts->pending, place->is_gone ? " (before)" : "");
	mp_page_text(texts, NULL);
	mp_json_end_array(&texts->json);
}

// What no stack has is null, and keeps its number. A whole page names all functions, so that a search can say why one
// has no figures.
static struct mp_error *put_names(struct mp_page_texts *texts, const struct mp_page_contexts *contexts, bool is_whole)
{
	MP_AUTO_FREE bool *has_place = NULL;
	MP_AUTO_FREE bool *has_function = NULL;
	MP_TRY(MP_ALLOCATE(&has_place, contexts->places.count));
	MP_TRY(MP_ALLOCATE(&has_function, contexts->functions.count));
	MP_EACH(context, &contexts->list)
		for (size_t level = 0; level < context->depth; level++)
			has_place[contexts->steps.items[context->first_step + level] >> 1] = true;

	mp_json_begin_array(&texts->json, "places");
	for (size_t i = 0; i < contexts->places.count; i++) {
		has_function[contexts->places.items[i].function] |= has_place[i];
		if (has_place[i])
			put_place(texts, &contexts->places.items[i]);
		else
			mp_json_text(&texts->json, NULL, NULL);
	}
	mp_json_end_array(&texts->json);
	mp_json_begin_array(&texts->json, "functions");
	for (size_t i = 0; i < contexts->functions.count; i++) {
		if (is_whole || has_function[i])
			put_function(texts, contexts->functions.items[i]);
		else
			mp_json_text(&texts->json, NULL, NULL);
	}
	mp_json_end_array(&texts->json);
	return mp_page_texts_error(texts);
}

struct mp_error *mp_put_page_contexts(struct mp_buffer *out, struct mp_page_contexts *contexts, size_t *folded)
{
	size_t kept;
	MP_TRY(name_the_stackless(contexts, 0, &no_frames));
	MP_TRY(fold_past_the_limits(contexts, &kept, folded));
	mp_sort_with(contexts->list.items, kept, sizeof(*contexts->list.items), by_stack, contexts->steps.items);

	MP_AUTO(mp_page_texts) texts = {{.out = out}};
	mp_json_begin_object(&texts.json, NULL);
	MP_TRY(put_names(&texts, contexts, !*folded));
	put_stacks(&texts.json, contexts);
	put_values(&texts.json, contexts);
	mp_json_u64(&texts.json, "kept", kept);
	mp_json_end_object(&texts.json);
	return mp_buffer_error(out);
}
