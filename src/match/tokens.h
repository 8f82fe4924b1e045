// Source text in C and its relatives as a row of tokens, so that no change of layout or comment shows.
#ifndef MP_MATCH_TOKENS_H
#define MP_MATCH_TOKENS_H

#include "base/str.h"
#include "base/vec.h"

/** A word, a literal or a sign. */
struct mp_token {
	uint32_t hash, line;
	uint32_t column; // in bytes, from 1
};

typedef MP_VEC(struct mp_token) mp_tokens;

MP_MUST_USE struct mp_error *mp_tokenize(struct mp_str text, mp_tokens *tokens);
/** Whether a compiler can have given this column of the line to some code. Columns count bytes, from 1. */
bool mp_may_start_token(struct mp_str line, uint32_t column);

#endif
