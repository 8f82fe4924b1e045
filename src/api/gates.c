#include "api/gates.h"

#include <float.h>
#include <math.h>

struct mp_error *mp_adopt_number(double *number, double given)
{
	if (isnan(given))
		return mp_refuse("a threshold is not a number; give 0 for its default");
	if (given != 0)
		*number = MP_MAX(given, 0);
	return NULL;
}

static struct mp_error *adopt_count(uint32_t *count, int64_t given)
{
	if (given > UINT32_MAX)
		return mp_refuse("a threshold is too large; clang takes at most %u", UINT32_MAX);
	if (given)
		*count = (uint32_t)MP_MAX(given, 0);
	return NULL;
}

struct mp_error *mp_adopt_thresholds(struct mp_thresholds *thresholds, const struct mpconv_thresholds *given)
{
	struct mpconv_thresholds own;
	double density = mp_clang_thresholds.cold_density;
	*thresholds = mp_clang_thresholds;
	MP_TRY(mp_adopt_options(&own, sizeof(own), given));
	MP_TRY(mp_adopt_number(&density, own.cold_density));
	thresholds->cold_density = (float)MP_MIN(density, FLT_MAX);
	thresholds->uses_hot_hints = own.uses_hot_hints;
	MP_TRY(adopt_count(&thresholds->cold_lifetime_seconds, own.cold_lifetime_seconds));
	return adopt_count(&thresholds->hot_density, own.hot_density);
}

struct mp_library_globs mp_adopt_libraries(const char *const *globs)
{
	struct mp_library_globs libraries = {globs};
	while (globs && globs[libraries.count])
		libraries.count++;
	return libraries;
}

struct mp_error *mp_publish_place(struct mp_repository *repository, struct mp_source_place place,
								  struct mpconv_place *told)
{
	struct mp_str file = place.file;
	if (repository->top)
		MP_TRY(mp_find_source_file(repository, &place, &file));
	*told = file.size ? (struct mpconv_place){file.data, place.line, place.column} : (struct mpconv_place){0};
	return NULL;
}

void mp_tell_spending(void (*see)(void *context, const struct mpconv_budget *budget), void *context,
					  const mp_spending *spending)
{
	for (size_t i = 0; see && i < spending->count; i++) {
		const struct mp_spent *spent = &spending->items[i];
		const struct mp_budget *budget = spent->budget;
		see(context, &(struct mpconv_budget){budget->what, budget->line, budget->limit, spent->amount, budget->is_share,
											 spent->is_ok});
	}
}
