#include "match/kinship.h"

#include "base/demangle.h"

struct mp_str mp_without_suffix(struct mp_str symbol)
{
	enum { RUST_HASH = sizeof("17h0123456789abcdefE") - 1 };
	const char *unique = mp_str_find(symbol, ".__uniq.");
	if (unique)
		symbol.size = (size_t)(unique - symbol.data);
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

void mp_put_family_name(struct mp_buffer *out, struct mp_str symbol, enum mp_kinship kinship)
{
	if (kinship == MP_SAME_BUT_FOR_SUFFIX) {
		mp_put_str(out, mp_without_suffix(symbol));
		return;
	}
	const char *unique = mp_str_find(symbol, ".__uniq.");
	mp_put_demangled(out, unique ? (struct mp_str){symbol.data, (size_t)(unique - symbol.data)} : symbol, MP_NAME_ONLY);
	drop_lambda_numbers(out);
	if (kinship == MP_SAME_LAST_NAME)
		keep_last_name(out);
}

bool mp_may_name_lambda(struct mp_str symbol)
{
	return mp_str_starts(symbol, "_Z") && (mp_str_find(symbol, "$_") || mp_str_find(symbol, "Ul"));
}
