#include "base/demangle.h"

#include "config.h"

enum { LONGEST_KEPT_LIST = 16, LONGEST_TAG = 32 };

#ifdef HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1 // or libiberty.h declares its own
#include <libiberty/demangle.h>
#include <setjmp.h>

// The demangler's use of the stack follows the symbol's length. Its output can be exponential in it.
enum { LONGEST_SYMBOL = 4096, LONGEST_DEMANGLED = 64 << 10 };

struct demangler {
	struct mp_buffer *out;
	size_t room; // for the output of all attempts at one symbol
	jmp_buf too_long;
};

static void take_piece(const char *piece, size_t size, void *untyped)
{
	struct demangler *demangler = untyped;
	// The callback forms of the demanglers keep their state on the stack, and offer no other way to stop.
	if (size > demangler->room || demangler->out->failure)
		longjmp(demangler->too_long, 1);
	demangler->room -= size;
	mp_put_bytes(demangler->out, piece, size);
}

// Demangles the first `size` bytes of a symbol with a short `ending` after them, or else puts nothing.
static bool attempt(struct demangler *demangler, struct mp_str symbol, size_t size, const char *ending,
					enum mp_demangling form)
{
	char text[LONGEST_SYMBOL + sizeof("EE")];
	memcpy(text, symbol.data, size);
	memcpy(text + size, ending, strlen(ending) + 1);
	size_t start = demangler->out->size;
	// Rust goes first, because its older symbols are valid C++ symbols too. Those end in a hash.
	if ((text[1] == 'R' || strstr(text, "17h")) && rust_demangle_callback(text, 0, take_piece, demangler))
		return true;
	demangler->out->size = start;
	int options = DMGL_ANSI | DMGL_NO_RECURSE_LIMIT | (form == MP_WITH_PARAMETERS ? DMGL_PARAMS : 0);
	if (cplus_demangle_v3_callback(text, options, take_piece, demangler))
		return true;
	demangler->out->size = start;
	return false;
}

// Since clang 18, a symbol has its function's requires clauses (Q) and some template parameters (Tk, Tn and others).
// An older libiberty knows neither. They cannot be cut out, because later parts refer to earlier ones by number. But
// what comes before them can be trusted, so the functions below demangle a start of the symbol.
static bool is_constraint_at(struct mp_str symbol, size_t at)
{
	return symbol.data[at] == 'Q' ||
		   (symbol.data[at] == 'T' && at + 1 < symbol.size && strchr("knpty", symbol.data[at + 1]));
}

// Finds the first constraint before which the symbol can end in that way.
static bool put_before_constraint(struct demangler *demangler, struct mp_str symbol, size_t from, const char *ending)
{
	for (size_t at = from; at < symbol.size; at++)
		if (is_constraint_at(symbol, at) && attempt(demangler, symbol, at, ending, MP_WITH_PARAMETERS))
			return true;
	return false;
}

// Puts the name up to the list of template arguments that has a constraint in it.
static bool put_template_name(struct demangler *demangler, struct mp_str symbol)
{
	bool is_nested = symbol.data[2] == 'N' || symbol.data[2] == 'Z';
	size_t list = symbol.size - 1;
	for (; list; list--)
		if (symbol.data[list] == 'I' && attempt(demangler, symbol, list, is_nested ? "E" : "", MP_NAME_ONLY))
			break;
	if (!list)
		return false;
	// Only a function has constraints of its own. Otherwise this may be a class, and the name goes on.
	size_t end = demangler->out->size;
	bool is_whole = !is_nested || put_before_constraint(demangler, symbol, list, "EE");
	demangler->out->size = end;
	mp_put_text(demangler->out, is_whole ? "<...>" : "<...>...");
	return true;
}

static bool put_constrained(struct demangler *demangler, struct mp_str symbol, enum mp_demangling form)
{
	if (form == MP_WITH_PARAMETERS && put_before_constraint(demangler, symbol, 0, ""))
		return true;
	if (attempt(demangler, symbol, symbol.size, "", MP_NAME_ONLY) || put_template_name(demangler, symbol))
		return true;
	// What is left is local to a constrained function, as a lambda is. Its symbol has a Z for each level.
	size_t levels = 0;
	while (levels + 2 < symbol.size && symbol.data[levels + 2] == 'Z')
		levels++;
	char text[LONGEST_SYMBOL];
	struct mp_str outer = {text, symbol.size - levels};
	memcpy(text, symbol.data + levels, outer.size);
	text[0] = '_';
	if (!levels || !(attempt(demangler, outer, outer.size, "", MP_NAME_ONLY) || put_template_name(demangler, outer)))
		return false;
	mp_put_text(demangler->out, "::{...}");
	return true;
}

static bool has_constraint(struct mp_str symbol)
{
	for (size_t at = 0; at < symbol.size; at++)
		if (is_constraint_at(symbol, at))
			return mp_str_starts(symbol, "_Z");
	return false;
}

// After a failure, `out` may hold a part of the name.
static bool demangle(struct mp_buffer *out, struct mp_str symbol, enum mp_demangling form)
{
	if (!mp_is_mangled(symbol) || symbol.size > LONGEST_SYMBOL || memchr(symbol.data, 0, symbol.size))
		return false;
	struct demangler demangler = {out, LONGEST_DEMANGLED};
	if (setjmp(demangler.too_long))
		return false;
	return attempt(&demangler, symbol, symbol.size, "", form) ||
		   (has_constraint(symbol) && put_constrained(&demangler, symbol, form));
}
#else
static bool demangle(MP_UNUSED struct mp_buffer *out, MP_UNUSED struct mp_str symbol, MP_UNUSED enum mp_demangling form)
{
	return false;
}
#endif

void mp_put_demangled(struct mp_buffer *out, struct mp_str symbol, enum mp_demangling form)
{
	size_t start = out->size;
	if (demangle(out, symbol, form))
		return;
	out->size = start;
	mp_put_str(out, symbol);
}

// The length of a leading word whose brackets open no list, or 0.
static size_t bracketed_word(struct mp_str text)
{
	static const char *const words[] = {"operator<=>", "operator<<", "operator>>",           "operator<",
										"operator>",   "->",         "(anonymous namespace)"};
	if (text.data[0] != 'o' && text.data[0] != '-' && text.data[0] != '(')
		return 0;
	for (size_t i = 0; i < MP_COUNT(words); i++)
		if (mp_str_starts(text, words[i]))
			return strlen(words[i]);
	return 0;
}

// The length of the list that `text` opens, with both brackets; 0 if it is never closed.
static size_t list_length(struct mp_str text)
{
	size_t depth = 0;
	for (size_t at = 0; at < text.size; at++) {
		size_t word = bracketed_word(mp_str_after(text, at));
		if (word)
			at += word - 1;
		else if (text.data[at] == '<' || text.data[at] == '(')
			depth++;
		else if ((text.data[at] == '>' || text.data[at] == ')') && --depth == 0)
			return at + 1;
	}
	return 0;
}

void mp_put_shortened(struct mp_buffer *out, struct mp_str name)
{
	for (size_t at = 0; at < name.size;) {
		struct mp_str rest = mp_str_after(name, at);
		// A tag such as [abi:cxx11] is on every function that returns a string, and tells a reader nothing.
		const char *tag_end =
			mp_str_starts(rest, "[abi:") ? memchr(rest.data, ']', MP_MIN(rest.size, LONGEST_TAG)) : NULL;
		if (tag_end) {
			at += (size_t)(tag_end - rest.data) + 1;
			continue;
		}
		size_t length = bracketed_word(rest);
		// A leading "<Type as Trait>" is the best part of a Rust name.
		bool opens_list = !length && at && (rest.data[0] == '<' || rest.data[0] == '(');
		length = opens_list ? list_length(rest) : MP_MAX(length, 1);
		if (!length) {
			mp_put_str(out, rest);
			return;
		}
		if (opens_list && length > LONGEST_KEPT_LIST)
			mp_put_text(out, rest.data[0] == '<' ? "<...>" : "(...)");
		else
			mp_put_bytes(out, rest.data, length);
		at += length;
	}
}
