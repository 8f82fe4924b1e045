// The cases of switches, from the tables of jumps that clang and GCC make.
#ifndef MP_BINARY_CODE_SWITCHES_H
#define MP_BINARY_CODE_SWITCHES_H

#include "binary/code/code.h"

struct mp_case {
	uint64_t jump, target;
};

typedef MP_VEC(struct mp_case) mp_case_vec;

/** Appends those of the jumps in the code of `symbol`, with repeats. Nothing marks the end of a table, so a few may be
 * no cases. A table is missed if its address comes from the stack. */
MP_MUST_USE struct mp_error *mp_list_cases(const struct mp_code *code, size_t symbol, mp_case_vec *cases);

#endif
