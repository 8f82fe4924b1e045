#include "model/view/labels.h"

#include "base/demangle.h"

static bool starts_with_any(struct mp_str text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (mp_str_starts(text, *prefixes))
			return true;
	return false;
}

// Judged on the mangled name, so that the answer is the same in a build with no demangler.
static bool is_cxx_library_symbol(struct mp_str symbol)
{
	// std:: and its abbreviations, the libraries' private namespaces, and the global operators new and delete.
	static const char *const scopes[] = {"St", "Sa", "Sb", "Ss", "Si",         "So",           "Sd",
										 "nw", "na", "dl", "da", "9__gnu_cxx", "10__cxxabiv1", NULL};
	if (!mp_str_starts(symbol, "_Z"))
		return false;
	size_t scope = strlen("_Z");
	while (scope < symbol.size && symbol.data[scope] && strchr("ZNKVROL", symbol.data[scope]))
		scope++; // the marks of a local or nested name, and its qualifiers
	return starts_with_any(mp_str_after(symbol, scope), scopes);
}

static bool is_runtime_symbol(struct mp_str symbol)
{
	static const char *const prefixes[] = {"__libc_", "__cxa_", "__interceptor_", "__memprof_", "__rust_", NULL};
	static const char *const names[] = {"malloc", "calloc",  "realloc", "aligned_alloc", "posix_memalign",
										"strdup", "strndup", "_start",  "start_thread"};
	for (size_t i = 0; i < MP_COUNT(names); i++)
		if (mp_str_is(symbol, names[i]))
			return true;
	return starts_with_any(symbol, prefixes);
}

static bool is_library(const struct mp_function *function)
{
	static const char *const modules[] = {"libc.so",   "libc-2.",      "libm.so",      "libpthread",  "ld-linux",
										  "libc++.so", "libc++abi.so", "libstdc++.so", "libgcc_s.so", NULL};
	return is_cxx_library_symbol(function->name) || is_runtime_symbol(function->name) ||
		   starts_with_any(function->module, modules) || mp_str_find(function->file, "/include/c++/") ||
		   mp_str_starts(function->file, "/rustc/");
}

static struct mp_error *spell(struct mp_labels *labels, struct mp_label *label)
{
	if (!label->symbol.size) {
		labels->unnamed++;
		mp_put_text(&labels->demangled, "0x");
		mp_put_hex(&labels->demangled, label->guid);
		MP_TRY(mp_strings_take(&labels->strings, &labels->demangled, &label->full));
		label->brief = label->full;
		return NULL;
	}
	mp_put_demangled(&labels->demangled, label->symbol, MP_WITH_PARAMETERS);
	MP_TRY(mp_strings_take(&labels->strings, &labels->demangled, &label->full));
	// In other languages the brackets are no list that a reader can do without: Go has the receiver there.
	if (!mp_is_mangled(label->symbol)) {
		label->brief = label->full;
		return NULL;
	}
	mp_put_demangled(&labels->demangled, label->symbol, MP_NAME_ONLY);
	MP_TRY(mp_buffer_error(&labels->demangled));
	mp_put_shortened(&labels->shortened, mp_buffer_str(&labels->demangled));
	labels->demangled.size = 0;
	return mp_strings_take(&labels->strings, &labels->shortened, &label->brief);
}

struct mp_error *mp_labels_add(struct mp_labels *labels, const struct mp_names *names, uint64_t guid, uint32_t *number)
{
	*number = mp_keys_find(&labels->guids, guid);
	if (*number != MP_NO_ID)
		return NULL;

	const struct mp_function *known = mp_names_find(names, guid);
	struct mp_function function = known ? *known : (struct mp_function){0};
	struct mp_label label = {.guid = guid,
							 .symbol = function.name,
							 .module = function.module,
							 .file = function.file,
							 .line = function.line,
							 .is_library = is_library(&function)};
	MP_TRY(spell(labels, &label));
	MP_TRY(MP_RESERVE(&labels->list, labels->list.count + 1));
	MP_TRY(mp_keys_add(&labels->guids, guid, number));
	return MP_PUSH(&labels->list, label);
}

void mp_labels_deinit(struct mp_labels *labels)
{
	MP_VEC_FREE(&labels->list);
	mp_keys_deinit(&labels->guids);
	mp_strings_deinit(&labels->strings);
	mp_buffer_deinit(&labels->demangled);
	mp_buffer_deinit(&labels->shortened);
	*labels = (struct mp_labels){0};
}
