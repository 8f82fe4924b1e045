#include "match/kinship.h"

#include "base/demangle.h"
#include "base/hash.h"

// Every symbol of a build is searched. Few have even the mark's first character, which is far quicker to look for.
static bool has_mark(struct mp_str symbol, const char *mark)
{
	return symbol.size && memchr(symbol.data, mark[0], symbol.size) && mp_str_find(symbol, mark);
}

static struct mp_str without_unique_suffix(struct mp_str symbol)
{
	return has_mark(symbol, ".__uniq.") ? mp_str_before(symbol, ".__uniq.") : symbol;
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

// a::b<c::d>::e<f> becomes b<c::d>::e<f>, or e<f> with no scope.
static struct mp_str with_inner_scopes(struct mp_str name, size_t scopes)
{
	size_t depth = 0;
	for (size_t i = name.size; i > 1; i--) {
		char c = name.data[i - 1];
		depth += c == '>' || c == ')';
		depth -= depth && (c == '<' || c == '(');
		if (!depth && c == ':' && name.data[i - 2] == ':' && !scopes--)
			return mp_str_after(name, i);
	}
	return name;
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
	if (has_mark(mp_buffer_str(scratch), "$_") || has_mark(mp_buffer_str(scratch), "#"))
		drop_lambda_numbers(scratch);
	keys[MP_SAME_QUALIFIED_NAME] = key_of(mp_buffer_str(scratch));
	struct mp_str name = mp_buffer_str(scratch), bare = with_inner_scopes(name, 0);
	keys[MP_SAME_INNER_SCOPE] = key_of(with_inner_scopes(name, 1));
	keys[MP_GAINED_OR_LOST_SCOPE] = name.size ? key_of(bare) << 1 | (bare.size < name.size) : 0;
	keep_last_name(scratch);
	keys[MP_SAME_LAST_NAME] = key_of(mp_buffer_str(scratch));
	return mp_buffer_error(scratch);
}

struct mp_error *mp_find_scope_key(struct mp_str symbol, struct mp_buffer *scratch, uint64_t *key)
{
	scratch->size = 0;
	mp_put_demangled(scratch, without_unique_suffix(symbol), MP_NAME_ONLY);
	struct mp_str name = mp_buffer_str(scratch);
	name.size -= with_inner_scopes(name, 0).size;
	*key = key_of(name);
	return mp_buffer_error(scratch);
}

bool mp_may_name_lambda(struct mp_str symbol)
{
	return mp_str_starts(symbol, "_Z") && (has_mark(symbol, "$_") || has_mark(symbol, "Ul"));
}
