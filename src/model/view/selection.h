// The contexts that a person means by an id, a file or a part of a function's name.
#ifndef MP_MODEL_VIEW_SELECTION_H
#define MP_MODEL_VIEW_SELECTION_H

#include "model/view/view.h"

/** All zeros selects nothing. */
struct mp_selection {
	struct mp_keys functions; // GUIDs: any stack with a frame in one of them
	struct mp_keys contexts;  // and these contexts of the view
	MP_VEC(bool) frames;      // of the view: whether it is in one of the functions
};

/** Adds what `what` stands for: a context's id as `show` prints it, "file:GLOB", or text in a function's name.
 * `selects_any` tells whether that is anything. Errors speak of `option`. */
MP_MUST_USE struct mp_error *mp_select_if_any(struct mp_selection *selection, const struct mp_view *view,
											  const char *option, const char *what, bool *selects_any);
/** The same, with an error that says why if it stands for nothing. */
MP_MUST_USE struct mp_error *mp_select(struct mp_selection *selection, const struct mp_view *view, const char *option,
									   const char *what);
/** "no function has that in its name", or the like. */
const char *mp_why_nothing_is_selected(const char *what);
/** How many functions `what` cannot be tried on, for want of their names or files. */
size_t mp_count_unsearchable(const struct mp_view *view, const char *what);
bool mp_is_selected(const struct mp_selection *selection, const struct mp_view *view, mp_context_id context);
void mp_selection_deinit(struct mp_selection *selection);

#endif
