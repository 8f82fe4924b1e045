// What stays of a function's name when the function is rebuilt, edited or moved.
#ifndef MP_MATCH_KINSHIP_H
#define MP_MATCH_KINSHIP_H

#include "base/buffer.h"

/** From the closest to the loosest. */
enum mp_kinship {
	MP_SAME_BUT_FOR_SUFFIX,  // such as .__uniq.123 or Rust's hash, which follow the directory or the compiler
	MP_SAME_QUALIFIED_NAME,  // with any parameters, and any number for a lambda
	MP_SAME_INNER_SCOPE,     // a::Class::f and b::Class::f
	MP_GAINED_OR_LOST_SCOPE, // f and a::f
	MP_SAME_LAST_NAME,       // in any scope, and with any template arguments
	MP_KINSHIPS
};

struct mp_str mp_without_suffix(struct mp_str symbol);
/** Sets a key for each kinship, which is equal for all names that are kin in that way, and 0 for no name. `scratch` is
 * a buffer in memory. */
MP_MUST_USE struct mp_error *mp_find_kin_keys(struct mp_str symbol, struct mp_buffer *scratch,
											  uint64_t keys[MP_KINSHIPS]);
/** The key under which a name's kin are found. It is its own, but for names that are kin by being unlike. */
static inline uint64_t mp_key_of_kin(enum mp_kinship kinship, uint64_t own_key)
{
	return kinship == MP_GAINED_OR_LOST_SCOPE ? own_key ^ 1 : own_key;
}

/** The same for the class or namespace that a function is in, with its template arguments; 0 if it is in none. */
MP_MUST_USE struct mp_error *mp_find_scope_key(struct mp_str symbol, struct mp_buffer *scratch, uint64_t *key);

/** Lambdas are numbered in order, so one that is added takes the name of another. */
bool mp_may_name_lambda(struct mp_str symbol);

#endif
