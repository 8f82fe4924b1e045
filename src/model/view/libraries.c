#include "model/view/libraries.h"

#include <fnmatch.h>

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

static bool is_in_standard_place(const struct mp_label *label)
{
	static const char *const modules[] = {"libc.so",   "libc-2.",      "libm.so",      "libpthread",  "ld-linux",
										  "libc++.so", "libc++abi.so", "libstdc++.so", "libgcc_s.so", NULL};
	return starts_with_any(label->module, modules) || mp_str_find(label->file, "/include/c++/") ||
		   mp_str_starts(label->file, "/rustc/");
}

bool mp_is_users(const struct mp_function *function)
{
	return function->name.size && !is_cxx_library_symbol(function->name) && !is_runtime_symbol(function->name) &&
		   !is_in_standard_place(&(struct mp_label){.module = function->module, .file = function->file});
}

bool mp_is_in_file(const struct mp_label *label, const char *pattern)
{
	// A profile's paths are mostly relative to the build.
	struct mp_str tail = label->file;
	while (mp_str_starts(tail, "../") || mp_str_starts(tail, "./"))
		mp_str_split(&tail, '/');
	size_t size = strlen(pattern);
	if (pattern[0] == '/' && tail.size && size > tail.size && pattern[size - tail.size - 1] == '/' &&
		mp_str_is(tail, pattern + size - tail.size))
		return true;
	pattern += strncmp(pattern, "./", strlen("./")) == 0 ? strlen("./") : 0;
	for (struct mp_str rest = label->file; rest.size; mp_str_split(&rest, '/'))
		if (fnmatch(pattern, rest.data, 0) == 0)
			return true;
	return false;
}

// Whether the path starts with the folders, or has them after a slash.
static bool is_under(struct mp_str path, struct mp_str folders)
{
	while (folders.size && folders.data[folders.size - 1] == '/')
		folders.size--;
	for (; path.size > folders.size; mp_str_split(&path, '/'))
		if (path.data[folders.size] == '/' && mp_str_equal((struct mp_str){path.data, folders.size}, folders))
			return folders.size > 0;
	return false;
}

static enum mp_owner owner_of_place(const struct mp_label *label, struct mp_library_globs globs)
{
	// Where projects keep other people's code, and where CMake, Cargo and the system put it.
	static const char *const folders[] = {"third_party", "third-party",      "thirdparty", "3rdparty",
										  "vendor",      "external",         "_deps",      ".cargo/registry",
										  "usr/include", "usr/local/include"};
	if (is_in_standard_place(label))
		return MP_STANDARD_LIBRARY;
	for (size_t i = 0; i < MP_COUNT(folders); i++)
		if (is_under(label->file, mp_str(folders[i])))
			return MP_VENDORED;
	MP_EACH(glob, &globs) {
		struct mp_str folder = mp_str(*glob);
		if (mp_str_starts(folder, "./"))
			mp_str_split(&folder, '/');
		if (mp_is_in_file(label, *glob) || is_under(label->file, folder) ||
			(label->module.size && fnmatch(*glob, label->module.data, 0) == 0))
			return MP_VENDORED;
	}
	return MP_OWN_CODE;
}

// The names keep each path once, and few files hold most functions, so a small table of the last ones saves the search.
void mp_find_owners(struct mp_labels *labels, struct mp_library_globs globs)
{
	enum { REMEMBERED = 256 };
	struct {
		const struct mp_label *label;
		enum mp_owner owner;
	} last[REMEMBERED] = {0};
	MP_EACH(label, &labels->list) {
		size_t slot = mp_hash_u64((uintptr_t)label->file.data) % REMEMBERED;
		const struct mp_label *known = last[slot].label;
		if (!known || known->file.data != label->file.data || known->module.data != label->module.data) {
			last[slot].label = label;
			last[slot].owner = owner_of_place(label, globs);
		}
		label->owner = is_cxx_library_symbol(label->symbol) || is_runtime_symbol(label->symbol) ? MP_STANDARD_LIBRARY
																								: last[slot].owner;
	}
}
