// What stays of a function's name when the function is rebuilt, edited or moved.
#ifndef MP_MATCH_KINSHIP_H
#define MP_MATCH_KINSHIP_H

#include "base/buffer.h"

/** From the closest to the loosest. */
enum mp_kinship {
	MP_SAME_BUT_FOR_SUFFIX, // such as .__uniq.123 or Rust's hash, which follow the directory or the compiler
	MP_SAME_QUALIFIED_NAME, // with any parameters, and any number for a lambda
	MP_SAME_LAST_NAME,      // in any scope, and with any template arguments
	MP_KINSHIPS
};

struct mp_str mp_without_suffix(struct mp_str symbol);
/** Puts what is equal for all names that are kin in that way. `out` is an empty buffer in memory. */
void mp_put_family_name(struct mp_buffer *out, struct mp_str symbol, enum mp_kinship kinship);
/** Lambdas are numbered in order, so one that is added takes the name of another. */
bool mp_may_name_lambda(struct mp_str symbol);

#endif
