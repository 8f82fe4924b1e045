// The order in which LLVM writes the parts of a sample profile, in text and in binary alike.
#ifndef MP_MODEL_SAMPLE_ORDER_H
#define MP_MODEL_SAMPLE_ORDER_H

#include "model/profile.h"

typedef MP_VEC(struct mp_sample_entry) mp_sample_entries;

/** Empty if only the GUID is known. */
struct mp_str mp_sample_name(const struct mp_names *names, uint64_t guid);
/** The name, or else the GUID in decimal. */
void mp_put_sample_name(struct mp_buffer *out, const struct mp_names *names, uint64_t guid);
/** Bytewise. Functions without a name come first, by GUID. */
int mp_compare_sample_names(const struct mp_names *names, uint64_t a, uint64_t b);
/** Frame by frame from the outermost, by name and then by location. A prefix comes first. */
int mp_compare_sample_contexts(const struct mp_profile *profile, mp_stack_id a, mp_stack_id b);

/** The top-level nodes by falling total, and then by context. */
MP_MUST_USE struct mp_error *mp_list_sample_roots(const struct mp_profile *profile, mp_sample_nodes *roots);
/** Appends a table's entries by location and then by name. */
MP_MUST_USE struct mp_error *mp_list_by_name(const struct mp_names *names, const struct mp_sample_table *table,
											 mp_sample_entries *list);
/** Appends a table's entries by location, then by falling count, and then by name. */
MP_MUST_USE struct mp_error *mp_list_by_count(const struct mp_names *names, const struct mp_sample_table *table,
											  mp_sample_entries *list);
/** How many entries of a list, from `start` on, are at the location. */
size_t mp_count_at_location(const mp_sample_entries *list, size_t start, struct mp_sample_location at);

#endif
