// What the text of a scalar means, and how a string is spelt so that it reads back.
#ifndef MP_FORMATS_YAML_SCALARS_H
#define MP_FORMATS_YAML_SCALARS_H

#include "model/names.h"

bool mp_yaml_spells_null(struct mp_str text);
/** False if the text is no boolean. */
bool mp_yaml_parse_bool(struct mp_str text, bool *value);
/** Decimal, 0x, 0o, 0b, or octal after a leading 0; a plus sign and underscores are allowed. */
enum mp_number_status mp_yaml_parse_number(struct mp_str text, uint64_t *value);
/** Whether a leading 0 makes the number octal, which its writer may not have meant. */
bool mp_yaml_is_bare_octal(struct mp_str text);
/** Whether text in a function's place is a number, well formed or not, and so not a name. */
bool mp_yaml_starts_like_number(struct mp_str text);
bool mp_yaml_looks_demangled(struct mp_str name);

/** With the quotes that llvm-profdata would choose. Returns false if bytes that are not UTF-8 had to be replaced. */
bool mp_yaml_put_string(struct mp_buffer *out, struct mp_str text, bool is_in_brackets);
/** By name if `names`, which may be NULL, have one that reads back as this GUID. */
void mp_yaml_put_function(struct mp_buffer *out, const struct mp_names *names, uint64_t guid);
/** Text that stays within a comment. */
void mp_yaml_put_comment(struct mp_buffer *out, struct mp_str text);

#endif
