#include "base/demangle.h"

#include "config.h"

enum { LONGEST_KEPT_LIST = 16, LONGEST_TAG = 32 };

#ifdef HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1 // or libiberty.h declares its own
#include <libiberty/demangle.h>
#include <setjmp.h>

// The demangler's use of the stack follows the symbol's length. Its output can be exponential in it.
enum { LONGEST_SYMBOL = 4096, LONGEST_DEMANGLED = 64 << 10 };

struct sink {
	struct mp_buffer *out;
	size_t limit;
	jmp_buf too_long;
};

static void take_piece(const char *piece, size_t size, void *untyped)
{
	struct sink *sink = untyped;
	mp_put_bytes(sink->out, piece, size);
	// The callback forms of the demanglers keep their state on the stack, and offer no other way to stop.
	if (sink->out->size > sink->limit || sink->out->failure)
		longjmp(sink->too_long, 1);
}

// After a failure, `out` may hold a part of the name.
static bool demangle(struct mp_buffer *out, struct mp_str symbol, enum mp_demangling form)
{
	bool is_mangled = mp_str_starts(symbol, "_Z") || mp_str_starts(symbol, "_R");
	if (!is_mangled || symbol.size > LONGEST_SYMBOL || memchr(symbol.data, 0, symbol.size))
		return false;
	char text[LONGEST_SYMBOL + 1];
	memcpy(text, symbol.data, symbol.size);
	text[symbol.size] = 0;

	const size_t start = out->size;
	struct sink sink = {.out = out, .limit = start + LONGEST_DEMANGLED};
	if (setjmp(sink.too_long))
		return false;
	// Rust goes first, because its older symbols are valid C++ symbols too.
	if (rust_demangle_callback(text, 0, take_piece, &sink))
		return true;
	out->size = start;
	int options = DMGL_ANSI | DMGL_NO_RECURSE_LIMIT | (form == MP_WITH_PARAMETERS ? DMGL_PARAMS : 0);
	return cplus_demangle_v3_callback(text, options, take_piece, &sink);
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
