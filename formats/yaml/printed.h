// The two sections of a profile, as llvm-profdata prints them.
#ifndef MP_FORMATS_YAML_PRINTED_H
#define MP_FORMATS_YAML_PRINTED_H

#include "formats/yaml/yaml.h"

/** The items of HeapProfileRecords. */
MP_MUST_USE struct mp_error *mp_yaml_put_records(struct mp_buffer *out, const struct mp_profile *profile,
												 struct mp_yaml_options options, const struct mp_log *log);
MP_MUST_USE struct mp_error *mp_yaml_put_data_access(struct mp_buffer *out, const struct mp_profile *profile,
													 struct mp_log *log);

#endif
