#include "match/kinship.h"

#include "base/demangle.h"
#include "base/hash.h"

static struct mp_str without_unique_suffix(struct mp_str symbol)
{
	return mp_str_before(symbol, ".__uniq.");
}

struct mp_str mp_without_suffix(struct mp_str symbol)
{
	enum { RUST_HASH = sizeof("17h0123456789abcdefE") - 1 };
	symbol = without_unique_suffix(symbol);
	bool has_hash = symbol.size > RUST_HASH && mp_str_starts(mp_str_after(symbol, symbol.size - RUST_HASH), "17h");
	if (has_hash && mp_str_starts(symbol, "_ZN") && mp_str_ends(symbol, "E"))
		symbol.size -= RUST_HASH;
	return symbol;
}

// main::$_2::operator() and f()::{lambda(int)#3}::operator() lose their numbers.
static void drop_lambda_numbers(struct mp_buffer *name)
{
	size_t kept = 0;
	for (size_t i = 0; i < name->size; i++) {
		struct mp_str head = {name->data, kept};
		if (!mp_is_digit(name->data[i]) || !(mp_str_ends(head, "$_") || mp_str_ends(head, "#")))
			name->data[kept++] = name->data[i];
	}
	name->size = kept;
}

// a::b<c::d>::e<f> becomes e.
static void keep_last_name(struct mp_buffer *name)
{
	size_t kept = 0, depth = 0;
	for (size_t i = 0; i < name->size; i++) {
		char c = name->data[i];
		bool is_operator =
			!depth && kept >= strlen("operator") && mp_str_starts((struct mp_str){name->data, kept}, "operator");
		if (!is_operator && (c == '<' || c == '>'))
			depth = c == '<' ? depth + 1 : depth - (depth > 0);
		else if (!depth && c == ':' && !is_operator)
			kept = 0;
		else if (!depth)
			name->data[kept++] = c;
	}
	name->size = kept;
}

static uint64_t key_of(struct mp_str name)
{
	return name.size ? mp_hash_bytes(name.data, name.size) : 0;
}

struct mp_error *mp_find_kin_keys(struct mp_str symbol, struct mp_buffer *scratch, uint64_t keys[MP_KINSHIPS])
{
	keys[MP_SAME_BUT_FOR_SUFFIX] = key_of(mp_without_suffix(symbol));
	scratch->size = 0;
	mp_put_demangled(scratch, without_unique_suffix(symbol), MP_NAME_ONLY);
	drop_lambda_numbers(scratch);
	keys[MP_SAME_QUALIFIED_NAME] = key_of(mp_buffer_str(scratch));
	keep_last_name(scratch);
	keys[MP_SAME_LAST_NAME] = key_of(mp_buffer_str(scratch));
	return mp_buffer_error(scratch);
}

bool mp_may_name_lambda(struct mp_str symbol)
{
	return mp_str_starts(symbol, "_Z") && (mp_str_find(symbol, "$_") || mp_str_find(symbol, "Ul"));
}
