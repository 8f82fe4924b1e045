// The contexts of a page: every stack with all its values, as the packed data that README.md describes.
#ifndef MP_FORMATS_HTML_CONTEXTS_H
#define MP_FORMATS_HTML_CONTEXTS_H

#include "model/view/view.h"

/** Past either of these, the smaller contexts are added up. A browser must hold them all, and walk them at a click. */
enum { MP_MOST_PAGE_CONTEXTS = 250000, MP_MOST_PAGE_FRAMES = 8000000 };

enum { MP_MOST_PAGE_COLUMNS = 8 };

struct mp_page_function {
	const struct mp_label *label;
	const struct mp_label *former; // NULL unless it was renamed
};

/** A line of a function. */
struct mp_page_place {
	uint32_t function;
	const struct mp_view *view; // NULL if it stands for the whole function
	mp_frame_id frame;
	bool is_gone; // only the earlier side of a diff has it
};

struct mp_page_context {
	double values[MP_MOST_PAGE_COLUMNS];
	uint64_t id;   // clang's, or 0
	uint8_t marks; // the page gives the bits their meaning
	size_t first_step, depth;
};

/** Set the first four fields. Then for each context push its steps, and call mp_page_add_context. */
struct mp_page_contexts {
	size_t columns;
	size_t amounts; // the first so many columns add up
	MP_VEC(struct mp_page_function) functions;
	MP_VEC(struct mp_page_place) places;

	mp_u32_vec steps;
	MP_VEC(struct mp_page_context) list;
	size_t used_steps;
};

/** The next frame of a stack, from the root on. */
MP_MUST_USE static inline struct mp_error *mp_page_add_step(struct mp_page_contexts *contexts, uint32_t place,
															bool is_inline)
{
	return MP_PUSH(&contexts->steps, place << 1 | is_inline);
}

/** Its stack is the steps that were added since the last call. */
MP_MUST_USE struct mp_error *mp_page_add_context(struct mp_page_contexts *contexts, struct mp_page_context context);
/** Call it once, since it reorders the contexts. `folded` gets the number of those that were added up. */
MP_MUST_USE struct mp_error *mp_put_page_contexts(struct mp_buffer *out, struct mp_page_contexts *contexts,
												  size_t *folded);
void mp_page_contexts_deinit(struct mp_page_contexts *contexts);

#endif
