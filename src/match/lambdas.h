// Lambdas are numbered in the order of the source, so one that is added or removed gives the later ones each other's
// names, and with them every template that is instantiated for them. This finds the new numbers.
#ifndef MP_MATCH_LAMBDAS_H
#define MP_MATCH_LAMBDAS_H

#include "match/pairing.h"

struct mp_renumbered {
	uint32_t function, candidate;
};

typedef MP_VEC(struct mp_renumbered) mp_renumbered_list;

/** Lists each function without a partner whose name has a renumbered lambda, with those that have its new name. They
 * are several if they differ only in their parameters. */
MP_MUST_USE struct mp_error *mp_find_renumbered(const struct mp_pairing *pairing, mp_renumbered_list *found);

#endif
