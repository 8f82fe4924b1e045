// Whether recorded addresses are those of this build. In another build they fall inside instructions, and branches
// leave from instructions that cannot branch. Each entry is judged by itself, so the entries that hardware drops or
// repeats do not count against a build.
#ifndef MP_BINARY_CODE_FIT_H
#define MP_BINARY_CODE_FIT_H

#include "binary/code/code.h"

struct mp_fit {
	uint64_t checked, missed;
};

/** In both, MP_EXTERNAL stands for an address in another binary, which fits. */
bool mp_address_fits(const struct mp_code *code, uint64_t address);
bool mp_branch_fits(const struct mp_code *code, uint64_t from, uint64_t to);

static inline void mp_count_fit(struct mp_fit *fit, bool fits, uint64_t count)
{
	fit->checked = mp_saturating_add(fit->checked, count);
	fit->missed = mp_saturating_add(fit->missed, fits ? 0 : count);
}

/** Whether more addresses miss than faulty entries can explain. */
static inline bool mp_is_other_code(struct mp_fit fit)
{
	return fit.missed > fit.checked / 20;
}

#endif
