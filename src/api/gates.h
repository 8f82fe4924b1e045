// What crosses the boundary for the gates and for a rebase: thresholds, libraries, places and budgets.
#ifndef MP_API_GATES_H
#define MP_API_GATES_H

#include "api/boundary.h"
#include "base/repository.h"
#include "budgets/spending.h"

/** 0 leaves the default that `*number` holds, and a negative one stands for 0. */
MP_MUST_USE struct mp_error *mp_adopt_number(double *number, double given);
/** NULL gives clang's. */
MP_MUST_USE struct mp_error *mp_adopt_thresholds(struct mp_thresholds *thresholds,
												 const struct mpconv_thresholds *given);
/** `globs` may be NULL. */
struct mp_library_globs mp_adopt_libraries(const char *const *globs);

/** The path is made relative to the repository if that is open. It lives as long as the view and the repository. */
MP_MUST_USE struct mp_error *mp_publish_place(struct mp_repository *repository, struct mp_source_place place,
											  struct mpconv_place *told);
/** `see` may be NULL. */
void mp_tell_spending(void (*see)(void *context, const struct mpconv_budget *budget), void *context,
					  const mp_spending *spending);

#endif
