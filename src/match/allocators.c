#include "match/allocators.h"

#include "base/demangle.h"

// The global forms that the language lets a program replace, with or without a hint. A placement form is no such one.
static bool is_operator_new(struct mp_str symbol)
{
	static const char *const parameters[] = {"St11align_val_t", "RKSt9nothrow_t", "12__hot_cold_t"};
	if (!mp_str_starts(symbol, "_Znwm") && !mp_str_starts(symbol, "_Znam"))
		return mp_str_starts(symbol, "__size_returning_new");
	struct mp_str rest = mp_str_after(symbol, strlen("_Znwm"));
	for (size_t i = 0; i < MP_COUNT(parameters); i++)
		rest = mp_str_after(rest, mp_str_starts(rest, parameters[i]) ? strlen(parameters[i]) : 0);
	return !rest.size;
}

enum mp_allocator mp_allocator_named(struct mp_str symbol)
{
	static const char *const idle[] = {"_Zdl", "_Zda",   "_Unwind_", "__stack_chk", "__assert",
									   "free", "memcpy", "memmove",  "memset"};
	static const char *const allocating[] = {"alloc", "memalign", "strdup", "strndup"};
	if (is_operator_new(symbol))
		return MP_OPERATOR_NEW;
	for (size_t i = 0; i < MP_COUNT(allocating); i++)
		if (!mp_is_mangled(symbol) && mp_str_find(symbol, allocating[i]))
			return MP_OTHER_ALLOCATOR;
	for (size_t i = 0; i < MP_COUNT(idle); i++)
		if (mp_str_starts(symbol, idle[i]))
			return MP_NEVER_ALLOCATES;
	return mp_str_starts(symbol, "_ZNSt") || mp_str_starts(symbol, "_ZNKSt") ? MP_OTHER_ALLOCATOR : MP_MAY_ALLOCATE;
}
