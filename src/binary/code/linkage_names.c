#include "binary/code/linkage_names.h"

#include "base/demangle.h"
#include "binary/code/code.h"

// A marker that ends in a dot has a number.
struct mp_str mp_source_name_of(struct mp_str symbol)
{
	static const char *const markers[] = {".cleanup", ".destroy", ".resume", ".cold",       ".warm",
										  ".llvm.",   ".part.",   ".isra.",  ".constprop.", ".lto_priv."};
	for (size_t i = 0; i < MP_COUNT(markers); i++) {
		const char *last_dot = memrchr(symbol.data, '.', symbol.size);
		if (!last_dot)
			break;
		struct mp_str to_last_dot = {symbol.data, (size_t)(last_dot + 1 - symbol.data)};
		if (mp_str_ends(to_last_dot, markers[i]))
			symbol.size = to_last_dot.size - strlen(markers[i]);
		else if (mp_str_starts(mp_str_after(symbol, to_last_dot.size - 1), markers[i]))
			symbol.size = to_last_dot.size - 1;
	}
	return symbol;
}

// Several symbols may stand at one address. Where code was folded, the function's own holds its short name. Of a
// constructor's or destructor's, the one that the compiler defines sorts last.
struct mp_str mp_linkage_name_at(const mp_symbol_vec *symbols, uint64_t address, struct mp_str short_name)
{
	if (mp_is_mangled(short_name))
		return short_name;
	const char *arguments = memchr(short_name.data, '<', short_name.size);
	size_t stem_size = arguments ? (size_t)(arguments - short_name.data) : short_name.size;
	struct mp_str best = short_name;
	int best_likeness = 0;
	for (size_t i = mp_first_symbol_from(symbols, address); i < symbols->count && symbols->items[i].address == address;
		 i++) {
		struct mp_str name = mp_source_name_of(mp_str(symbols->items[i].name));
		if (mp_str_equal(name, short_name))
			return short_name;
		if (!mp_is_mangled(name))
			continue;
		int likeness = memmem(name.data, name.size, short_name.data, stem_size) ? 2 : 1;
		if (likeness > best_likeness || (likeness == best_likeness && mp_str_compare(name, best) > 0)) {
			best = name;
			best_likeness = likeness;
		}
	}
	return best;
}
