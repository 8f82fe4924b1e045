// What is known about GUIDs and modules. LLVM's heap formats keep none of it; the annex does.
#ifndef MP_MODEL_NAMES_H
#define MP_MODEL_NAMES_H

#include "base/strings.h"

/** Empty and 0 mean unknown. */
struct mp_function {
	struct mp_str name;   // mangled
	struct mp_str module; // a file name with no directory
	struct mp_str file;
	uint32_t line; // of the function's start
};

struct mp_module {
	struct mp_str name;     // a file name with no directory
	struct mp_str build_id; // bytes, not hex
};

struct mp_names {
	struct mp_strings strings; // owns the text of the two lists
	struct mp_keys guids;
	MP_VEC(struct mp_function) functions; // beside `guids.list`
	struct mp_keys module_keys;
	MP_VEC(struct mp_module) modules;
	mp_u64_vec guid_of_string; // for mp_sample_guid; 0 until asked for
};

/** Drops the suffixes that ThinLTO and partial inlining add, as MemProf does before it hashes a name. */
struct mp_str mp_shorten_function_name(struct mp_str name);
/** LLVM's GUID of a name as it stands, as sample profiles have it. */
uint64_t mp_guid(struct mp_str name);
/** The GUID of a function in a heap profile, whose name is shortened first. */
uint64_t mp_heap_guid(struct mp_str name);

/** Copies the text. Of two descriptions of one GUID the fuller stays, whichever came first. Names are
 * passed on with a profile, so a home directory in the file's path becomes "~". */
MP_MUST_USE struct mp_error *mp_names_add(struct mp_names *names, uint64_t guid, const struct mp_function *function);
/** The same, but this description stays. */
MP_MUST_USE struct mp_error *mp_names_replace(struct mp_names *names, uint64_t guid,
											  const struct mp_function *function);
/** The GUID of a function in a sample profile, which is then known. Each distinct name is hashed once. */
MP_MUST_USE struct mp_error *mp_sample_guid(struct mp_names *names, struct mp_str name, uint64_t *guid);
/** NULL if unknown. Valid until the next addition; the text it points at lives as long as `names`. */
const struct mp_function *mp_names_find(const struct mp_names *names, uint64_t guid);
/** Copies the text, and ignores a repeat. */
MP_MUST_USE struct mp_error *mp_names_add_module(struct mp_names *names, struct mp_module module);
MP_MUST_USE struct mp_error *mp_names_add_all(struct mp_names *names, const struct mp_names *other);
void mp_names_deinit(struct mp_names *names);

#endif
